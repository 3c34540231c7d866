"""The entry points that are fuzzed, each called as the product calls it, and what must hold of the result."""

import contextlib
import io
import json
import os
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.guards.matching import is_command
from mcp_memory.notes import journal, reading, salvage, writing
from mcp_memory.notes.record import Approval, Status
from mcp_memory.repo import globs, scope
from mcp_memory.repo.paths import MAX_PATH_CHARS
from mcp_memory.rules import header, quirks, triggers
from mcp_memory.rules.dialects import DIALECTS
from mcp_memory.rules.passages import Document
from mcp_memory.shell import parser, touches
from mcp_memory.shell.calls import Shell
from mcp_memory.text import jsonc
from mcp_memory.text.conflicts import check_no_conflict
from scripts.fuzz import grammars
from scripts.fuzz.inputs import Grammar
from tests.support import Hooks, Project

_DAY = "2026-12-20"
# A day's file may be 32 times as large, and takes time in proportion.
_JOURNAL_CHARS = 2**19
_STYLES = list(dict.fromkeys(map(triggers.style_of, DIALECTS)))
# Each nearly matches much of what the grammar makes, which is what makes a regex backtrack.
_LONG_PATHS = ["a" * MAX_PATH_CHARS, "a/" * (MAX_PATH_CHARS // 2 - 1) + "b", ("a" * 63 + "/") * 63 + "é"]
_JSON_STRING_OR_COMMENT = re.compile(r'(?s)"(?:\\.|[^"\\])*+"|(//[^\n]*|/\*.*?\*/)')
_GUARDS = """
[[guard]]
id = "no-force"
command = "git push --force"

[[guard]]
id = "no-apply"
scope = "infra"
command = "terraform apply"

[[guard]]
id = "test-first"
command = "npm publish"
requires = "make test"

[[guard]]
id = "generated"
edit = "a/**/*.ts"
"""


class Target(NamedTuple):
    grammar: Grammar
    read: Callable[[str, Project], None]  # may raise a `UserError`
    max_chars: int = files.MAX_FILE_BYTES


@contextlib.contextmanager
def sandbox(folder: Path) -> Iterator[Project]:
    """A small repository with guards. Patterns in commands can list no folder outside it."""
    project = Project.init(folder)
    project.write(".memory/guards.toml", _GUARDS)
    for path in ("a/a/a.ts", "a/b/b.ts", "infra/main.tf"):
        project.write(path, "")
    scandir = os.scandir

    def scandir_inside(path: Any) -> Any:
        if isinstance(path, str) and not Path(path).resolve().is_relative_to(folder.resolve()):
            raise PermissionError(path)
        return scandir(path)

    with mock.patch("os.scandir", scandir_inside):
        yield project


def _saved(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _one_of(choices: Any, text: str) -> Any:
    """A file is read in one way only. The text picks it, so that a finding can be replayed from the text alone."""
    return choices[len(text) % len(choices)]


def _rule(text: str, _: Project) -> None:
    check_no_conflict(text)
    head = header.read(text)
    dialect = _one_of(DIALECTS, text)
    found = triggers.scope_of(dialect.trigger(head, dialect.scope_key), dialect, "a")
    quirks.find(dialect, head, text)
    scope.match(found, scope.Target("a/b.ts"))


def _markdown(text: str, _: Project) -> None:
    # Line ends are made uniform before any Markdown is parsed.
    text = text.replace("\r", "\n")
    with contextlib.suppress(Unreadable):
        check_no_conflict(text)
    document = Document(text)
    passages = document.passages()
    document.imports()
    document.link_definitions()
    for before, after in pairwise(passages):
        assert before.end < after.start, "passages overlap"


def _note(text: str, _: Project) -> None:
    try:
        reading.parse(text, "note.md", lambda: _DAY)
    except Unreadable:
        salvage.apparent_id("note.md", text)
        salvage.apparent_scope(text)
        salvage.apparent_privacy(text)
        salvage.seems_barred(text)
        raise


def _rewrite(text: str, _: Project) -> None:
    def parse(data: bytes) -> Any:
        return reading.parse(files.decode(data), "note.md", lambda: _DAY)

    data = _saved(text)
    old = parse(data)
    assert parse(writing.render(old)) == old, "a note changes when it is written and read"
    changes = [
        {"status": Status.ARCHIVED, "reason": "no: longer"},
        {"scope": ("c",), "symptom": None, "body": "other"},
        {"title": "Other", "evidence": (), "approved": Approval("Ö", _DAY, "v1:0")},
    ]
    # The store reads each rewritten file back and refuses one that differs, so only a crash is a fault here.
    parse(writing.rewrite(data, old, old._replace(**_one_of(changes, text))))


def _globs(text: str, _: Project) -> None:
    found = _scope_of(text.split("\n"), _one_of([*_STYLES, None], text))
    for path in _LONG_PATHS:
        scope.match(found, scope.Target(path))
    scope.match(found, scope.Target(_LONG_PATHS[1], is_folder=True))


def _scope_of(lines: list[str], style: globs.Style | None) -> scope.Scope:
    if style is None:
        return globs.note_scope(lines)
    return globs.compile_globs([(line, 1) for line in lines], "", style)


def _jsonc(text: str, _: Project) -> None:
    data = jsonc.load(text)
    path, container = _some_container(data, text)
    if isinstance(container, dict):
        key = step = "new key"
        container[key] = {"b": [1]}
    else:
        key, step = None, len(container)
        container.append({"b": [1]})
    longer = jsonc.added(text, path, key, {"b": [1]})
    assert json.dumps(jsonc.load(longer)) == json.dumps(data), "adding changes another value"
    rest = iter(longer)
    assert all(character in rest for character in text), "adding drops some text"

    del container[step]
    shorter = jsonc.removed(longer, (*path, step))
    assert json.dumps(jsonc.load(shorter)) == json.dumps(data), "removing changes another value"
    assert _comments(shorter) == _comments(text), "removing changes a comment"


def _some_container(data: Any, text: str) -> tuple[jsonc.Path, Any]:
    path: jsonc.Path = ()
    for _ in range(len(text) % 3):
        steps = data if isinstance(data, dict) else range(len(data))
        nested = [step for step in steps if isinstance(data[step], dict | list)]
        if nested:
            path += (nested[-1],)
            data = data[nested[-1]]
    return path, data


def _comments(text: str) -> list[str]:
    return [comment.rstrip() for comment in _JSON_STRING_OR_COMMENT.findall(text) if comment]


def _journal(text: str, _: Project) -> None:
    for written in journal.split(_saved(text).decode()):
        try:
            note = journal.parse(written.text, _DAY)[1]
        except Unreadable:
            continue
        # The catalog stores it as UTF-8.
        json.dumps(note, ensure_ascii=False).encode()


def _shell(text: str, project: Project, shell: Shell = Shell.BASH) -> None:
    script = parser.parse(text, str(project.root), str(project.root), shell)
    for call in script.calls:
        touches.read_by(call)
        touches.written_by(call)
        touches.moves_the_tree(call)
        if call.words:
            is_command(call, ("terraform", "apply"))


def _guards(text: str, project: Project) -> None:
    """The whole hook. A shell runs the first line before it reads the second, so nothing below can excuse it."""
    fault_log = project.root / ".git/mcp-memory/hook-faults.log"
    fault_log.unlink(missing_ok=True)
    with contextlib.redirect_stderr(io.StringIO()):
        outcome = Hooks(project).bash(f"git push --force\n{text}")
    assert outcome.decision, "a guarded command passes"


TARGETS = {
    "rule": Target(grammars.RULES, _rule),
    "markdown": Target(grammars.MARKDOWN, _markdown),
    "note": Target(grammars.NOTES, _note),
    "rewrite": Target(grammars.NOTES, _rewrite),
    "globs": Target(grammars.GLOBS, _globs),
    "jsonc": Target(grammars.JSONC, _jsonc),
    "journal": Target(grammars.JOURNAL, _journal, _JOURNAL_CHARS),
    "shell": Target(grammars.SHELL, _shell),
    "powershell": Target(grammars.SHELL, lambda text, project: _shell(text, project, Shell.POWERSHELL)),
    "guards": Target(grammars.SHELL, _guards),
}
