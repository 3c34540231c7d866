"""What one tool call runs, reads and writes, as paths in the repository."""

import os
from functools import cached_property

from mcp_memory.clients.events import Event
from mcp_memory.errors import WrongCall
from mcp_memory.repo import paths, trouble_log
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target, holds
from mcp_memory.shell import touches
from mcp_memory.shell.calls import Script
from mcp_memory.text.fingerprints import fingerprint


class ToolCall:
    def __init__(self, repo: Repo, event: Event) -> None:
        self.event = event
        self._repo = repo
        self._located: dict[str, Target | None] = {}

    @cached_property
    def script(self) -> Script:
        if not self.event.command:
            return Script([], frozenset())
        parsed = {} if self.event.parsed is None else self.event.parsed
        key = (self.event.cwd, self._repo.root)
        if key not in parsed:
            parsed[key] = self._parse()
        return parsed[key]

    def _parse(self) -> Script:
        try:
            from mcp_memory.shell.parser import parse

            return parse(self.event.command, self.event.cwd, self._repo.root, self.event.shell)
        except Exception as error:
            trouble_log.report_hook_fault(self._repo, error)
            return Script([], frozenset(), unread="met a fault that `mcp-memory doctor` shows")

    @cached_property
    def written_paths(self) -> list[str]:
        """Absolute, and perhaps outside the repository."""
        found = [os.path.join(self.event.cwd, path) for path in self.event.writes]
        for call in self.script.calls:
            found += touches.written_by(call)
        return found

    @cached_property
    def written(self) -> list[Target]:
        return self.targets(self.written_paths)

    @cached_property
    def touched(self) -> list[Target]:
        found = self.written_paths + [os.path.join(self.event.cwd, path) for path in self.event.reads]
        for call in self.script.calls:
            found += touches.read_by(call)
        return self.targets(found)

    @property
    def command_key(self) -> str:
        """The same before and after. One client gives a call's id only afterwards."""
        return fingerprint(f"{self.event.agent} {self.event.command}")

    def targets(self, names: list[str]) -> list[Target]:
        located = filter(None, map(self.locate, names))
        return list(dict.fromkeys(target for target in located if not holds(".git", target.path)))

    def locate(self, path: str) -> Target | None:
        """None outside the repository. Each guard, and then delivery, asks about the same paths."""
        if path not in self._located:
            try:
                worktree = paths.worktree_of(self._repo, path)
                self._located[path] = paths.resolve(Repo(worktree) if worktree else self._repo, path)
            except WrongCall:
                self._located[path] = None
        return self._located[path]


def call_key(event: Event) -> str:
    """Unlike `command_key`, it tells two runs of one command apart."""
    return fingerprint(f"{event.agent} {event.call} {event.command}")
