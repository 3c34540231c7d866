"""The repository's guards, as every hook reads them. `parsing` reads the file."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from mcp_memory.disk import stamps
from mcp_memory.errors import Problem
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.repo.scope import Scope, Target, match, scope_from_rows
from mcp_memory.tuples import NamedTuple

GUARDS_FILE = f"{MEMORY_FOLDER}/guards.toml"


class Action(StrEnum):
    """What a guard does about a call. None ever allows one: that is the client's business."""

    DENY = "deny"
    ASK = "ask"


class Guard(NamedTuple):
    id: str
    line: int
    scope: Scope
    edit: Scope
    command: list[str]
    requires: list[str]
    action: Action
    reason: str
    adds: str = ""  # with `edit`: a regular expression for the lines that a change may not add
    adds_code: str = ""  # the same as an ast-grep pattern
    in_diff: bool = False  # `check` applies this plain `edit` guard to a change
    stops: Sequence[str] = ()  # examples for `lint`: commands, paths or added text, by the guard's kind
    passes: Sequence[str] = ()

    @property
    def judges_content(self) -> bool:
        return bool(self.adds or self.adds_code)

    def covers(self, target: Target) -> bool:
        return bool(match(self.edit, target) and match(self.scope, target))

    @classmethod
    def from_row(cls, row: list[Any]) -> "Guard":
        guard = cls(*row)
        return guard._replace(
            scope=scope_from_rows(guard.scope), edit=scope_from_rows(guard.edit), action=Action(guard.action)
        )


class Guards(NamedTuple):
    guards: list[Guard]
    problems: list[Problem]

    @classmethod
    def from_row(cls, row: list[Any]) -> "Guards":
        guards, problems = row
        return cls(list(map(Guard.from_row, guards)), list(map(Problem.from_row, problems)))


def current(repo: Repo) -> Guards:
    """Parses the file only when it has changed."""
    if not repo.has_file(GUARDS_FILE):
        return Guards([], [])
    path = repo.readable(GUARDS_FILE)
    parsed = repo.derived("guards", Guards.from_row)
    if (known := parsed.get(path)) is not None:
        return known
    from mcp_memory.guards import parsing

    sources = stamps.stamps_of([path])
    return parsed.put(parsing.load(repo), sources, path)
