"""The guards with `edit`, on the files that one tool call writes."""

import os
import re
from collections.abc import Iterable, Iterator

from mcp_memory.errors import Problem
from mcp_memory.guards.changes import FileEdit, How, Writing
from mcp_memory.guards.definitions import Guard
from mcp_memory.guards.passes import Passes
from mcp_memory.guards.rulings import Locate, Ruling, reason_of
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target, holds, match

_UNSETTLED_START = r"^(?:.*(?:\.\.|\$[^/]*)|~)/"


class EditJudge:
    def __init__(self, repo: Repo, guards: list[Guard], locate: Locate) -> None:
        self._repo = repo
        self._guards = [guard for guard in guards if guard.edit]
        self._locate = locate
        self.faults: list[Problem] = []  # in guards, which only judging an edit brings to light

    def rulings(self, written: list[str], writing: Writing | None) -> Iterator[Ruling]:
        targets = list(filter(None, map(self._locate, written)))
        for guard in self._guards:
            if guard.judges_content:
                continue
            reached = [target for target in targets if _reaches(guard, target)]
            if reached and not self._is_lifted(guard):
                yield Ruling(guard.action, reason_of(guard, f"editing {reached[0]}"), guard.id)
        if writing and any(guard.judges_content for guard in self._guards):
            yield from self._on_content(written, writing)

    def _on_content(self, written: list[str], writing: Writing) -> Iterator[Ruling]:
        changes = [change.starting_in(writing.cwd) for change in writing.changes]
        paths = dict.fromkeys([*map(os.path.normpath, written), *(change.path for change in changes)])
        concerned = [(guard, covered) for guard in self._guards if (covered := self._covered(guard, paths))]
        if not concerned:
            return
        from mcp_memory.guards.content import verdicts

        judge = verdicts.ContentJudge([*changes, *_changes_by_shell(writing, list(paths))])
        for guard, covered in concerned:
            if fault := verdicts.fault_of(self._repo, guard, list(covered.values())):
                self.faults.append(fault)
            ruling = judge.ruling(guard, covered)
            if ruling and not self._is_lifted(guard):
                yield ruling._replace(guard=guard.id)

    def _covered(self, guard: Guard, paths: Iterable[str]) -> dict[str, str]:
        covered = {}
        for path in paths if guard.judges_content else ():
            target = self._locate(path)
            if target and not target.is_folder and guard.covers(target):
                covered[path] = target.path
        return covered

    def _is_lifted(self, guard: Guard) -> bool:
        return bool(guard.requires) and Passes(self._repo).is_current(guard)


def _changes_by_shell(writing: Writing, written: list[str]) -> Iterator[FileEdit]:
    if not writing.command:
        return
    from mcp_memory.shell.plain_writes import plain_writes

    for name, text, appends in plain_writes(writing.command):
        # `written` has followed `cd` and variables. A name that fits several files cannot be placed.
        ending = os.sep + os.path.normpath(re.sub(_UNSETTLED_START, "", name)).lstrip(os.sep)
        fitting = [path for path in written if (os.sep + path).endswith(ending)]
        from_here = os.path.normpath(os.path.join(writing.cwd, name))
        if from_here in fitting:
            fitting = [from_here]
        if len(fitting) == 1:
            yield FileEdit(fitting[0], How.APPEND if appends else How.WRITE, text)


def _reaches(guard: Guard, target: Target) -> bool:
    """Removing or moving a folder changes all that it holds."""
    guarded = [pattern.prefix for pattern in guard.edit if pattern.prefix and not pattern.negated]
    if target.is_folder and any(holds(target.path, prefix) for prefix in guarded):
        return True
    is_edited = match(guard.edit, target) or match(guard.edit, target._replace(is_folder=True))
    return bool(is_edited and match(guard.scope, target))
