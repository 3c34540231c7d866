"""Following a page of the manual as a reader would, and comparing what it shows with what really happens."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from tests.support.project import Project

_NOTE_ID = re.compile(r"\bn-[a-z0-9]{10}\b")
_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")


class Block(NamedTuple):
    language: str
    file: str  # from a fence such as ```toml file=a.toml
    text: str


def blocks(page: Path) -> list[Block]:
    found = re.findall(r"(?ms)^```(\w*)(?: file=(\S+))?\n(.*?)^```$", page.read_text(encoding="utf-8"))
    return [Block(*parts) for parts in found]


def steady(text: str) -> str:
    """Without what differs from run to run."""
    return _DAY.sub("DAY", _NOTE_ID.sub("ID", text))


def pattern(shown: str) -> str:
    """A line of `...` stands for any lines, or none."""
    parts = re.split(r"(?m)^\.\.\.\n", steady(shown))
    return r"(?:.*\n)*?".join(map(re.escape, parts))


class Reader:
    """Saves each block that names a file, and runs the commands of each console block."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._note_id = ""

    def follow(self, page: Path) -> int:
        """Returns how many commands were run."""
        count = 0
        for block in blocks(page):
            if block.file:
                self._project.write(block.file, block.text)
            elif block.language == "console":
                for step in re.split(r"(?m)^\$ ", block.text)[1:]:
                    self._check(*step.split("\n", 1))
                    count += 1
        return count

    def _check(self, command: str, shown: str) -> None:
        printed = self._run(_NOTE_ID.sub(self._note_id, command))
        assert re.fullmatch(pattern(shown), steady(printed)), f"$ {command}\n{printed}\nThe page shows:\n{shown}"
        if saved := _NOTE_ID.search(printed):
            self._note_id = saved[0]

    def _run(self, command: str) -> str:
        program, *arguments = shlex.split(command)
        if program == "git":
            return self._project.git(*arguments)
        assert program == "mcp-memory", command
        done = self._project.cli(*arguments)
        assert "Error:" not in done.stderr and "Traceback" not in done.stderr, done.stderr
        return done.stderr + done.stdout
