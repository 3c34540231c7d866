"""Guards with `requires`: whether the required command has passed, with no change since."""

from collections.abc import Iterator
from functools import cache
from itertools import dropwhile
from typing import TYPE_CHECKING

from mcp_memory.guards.definitions import Guard
from mcp_memory.guards.matching import is_command
from mcp_memory.guards.passes import Passes
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import holds
from mcp_memory.shell import touches
from mcp_memory.shell.calls import Call, Script
from mcp_memory.shell.idle import runs_nothing

if TYPE_CHECKING:
    from mcp_memory.guards.rulings import Locate


class Requirements:
    def __init__(self, repo: Repo, guards: list[Guard], locate: "Locate") -> None:
        self._repo = repo
        self._guards = guards
        self._locate = locate
        self._passes = Passes(repo)
        # It serves one event. Each guarded call in a script asks about all the calls before it.
        self._is_a_change = cache(self._find_a_change)

    def unsatisfied(self, guard: Guard, script: Script, positions: list[int]) -> Iterator[int]:
        """Those before which the required command has not passed, in this script or earlier, with no change since."""
        if not guard.requires or not positions:
            yield from positions
            return
        runs = {n for n, call in enumerate(script.calls) if self._is_required_run(guard, call)}
        passed_earlier = cache(lambda: self._passes.is_current(guard))
        for position in positions:
            last_run = max(script.calls[position].after & runs, default=None)
            if last_run is None:
                is_satisfied = not self._changes_files(script.calls[:position]) and passed_earlier()
            else:
                is_satisfied = not self._changes_files(_without_its_log(script.calls[last_run + 1 : position]))
            if not is_satisfied:
                yield position

    def _changes_files(self, calls: list[Call]) -> bool:
        return any(map(self._is_a_change, calls))

    def _find_a_change(self, call: Call) -> bool:
        if touches.moves_the_tree(call):
            return True
        paths = {target.path for target in map(self._locate, touches.written_by(call)) if target}
        return bool(paths and paths - self._repo.tree.ignored(paths))

    def _is_required_run(self, guard: Guard, call: Call) -> bool:
        """A run from deeper down may have covered only part of the scope."""
        if not call.words or not is_command(call, guard.requires) or runs_nothing(call):
            return False
        folder = self._locate(call.cwd)
        return folder is not None and any(holds(folder.path, pattern.prefix) for pattern in guard.scope)

    def note_result(self, script: Script, succeeded: bool) -> None:
        """Record what a finished script shows about the required commands in it."""
        for guard in self._guards:
            runs = [n for n in script.sure if guard.requires and self._is_required_run(guard, script.calls[n])]
            if not runs:
                continue
            later = script.calls[max(runs) + 1 :]
            if succeeded and not self._changes_files(_without_its_log(later)):
                self._passes.record(guard)
            elif not succeeded and not any(call.words for call in later):
                self._passes.revoke(guard)


def _without_its_log(after_a_run: list[Call]) -> list[Call]:
    """A run's own log, kept by `>` or `tee`, is no change to what it tested."""
    return list(dropwhile(lambda call: call.program in ("", "tee"), after_a_run))
