"""Starting git through GitPython, within a time limit. `repo.git` has the questions."""

import os
import subprocess
import time
from collections.abc import Sequence

from mcp_memory.errors import GitFailed, GitUnavailable, OutOfTime
from mcp_memory.repo import git_options
from mcp_memory.repo.scope import nfc

# GitPython refuses to be imported where git is not installed, unless it is told otherwise.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
import git

TIMEOUT_SECONDS = 15


class GitRunner:
    def __init__(self, folder: str) -> None:
        self.deadline: float | None = None  # by `time.monotonic`; past it, each method raises `OutOfTime`
        self._folder = folder
        self._commands = git.Git(folder)
        self._commands.set_persistent_git_options(c=git_options.SETTINGS)

    def _output(
        self,
        command: str,
        *arguments: str,
        stdin: str = "",
        ok: Sequence[int] = (0,),
        seconds: float | None = None,
        index_file: str | None = None,
    ) -> bytes:
        # GitPython can add variables for git, but not take any away.
        for name in git_options.INHERITED:
            os.environ.pop(name, None)
        seconds = seconds or TIMEOUT_SECONDS
        if self.deadline is not None:
            seconds = self.deadline - time.monotonic()
            if seconds <= 0:
                raise OutOfTime
        environment = dict(git_options.ENVIRONMENT)
        if index_file:
            environment["GIT_INDEX_FILE"] = index_file
        start = getattr(self._commands, command.replace("-", "_"))
        try:
            process = start(*arguments, as_process=True, istream=subprocess.PIPE, env=environment)
        except (git.GitError, OSError) as error:
            raise GitUnavailable("git could not be started. Install it and put it on PATH.") from error
        try:
            output, complaint = process.communicate(os.fsencode(stdin), timeout=seconds)
        except subprocess.TimeoutExpired:
            process.kill()
            if self.deadline is not None:
                raise OutOfTime from None
            raise GitUnavailable(f"git {command} took over {seconds:g} seconds. Run it by hand to see why.") from None
        if process.returncode not in ok:
            raise GitFailed(f"git {command} failed: {os.fsdecode(complaint).strip()}")
        return bytes(output)

    def _text(self, command: str, *arguments: str, stdin: str = "", ok: Sequence[int] = (0,)) -> str:
        return os.fsdecode(self._output(command, *arguments, stdin=stdin, ok=ok))

    def _line(self, command: str, *arguments: str) -> str | None:
        """For a question that git answers with status 1 when there is no such thing."""
        return self._text(command, *arguments, ok=(0, 1)).strip() or None

    def _paths(self, command: str, *arguments: str, ok: Sequence[int] = (0,)) -> list[str]:
        return split_paths(self._output(command, *arguments, ok=ok))


def split_paths(output: bytes) -> list[str]:
    """`git log` puts a line break between commits, even with -z."""
    names = (name.lstrip("\n") for name in nfc(os.fsdecode(output)).split("\0"))
    return [name for name in names if name]
