"""What one agent has had, looked up by memory."""

from collections.abc import Iterable, Sequence

from mcp_memory.conversation.state import Mark, Told
from mcp_memory.errors import Problem
from mcp_memory.repo.scope import Target
from mcp_memory.search.shown import Shown, View
from mcp_memory.text.fingerprints import fingerprint


def keys_of(memories: Iterable[Shown]) -> list[str]:
    return [shown.entry.content_key for shown in memories]


class Ledger:
    def __init__(self, told: Told) -> None:
        self.told = told

    def has(self, mark: Mark, shown: Shown) -> bool:
        return self.told.has(mark, shown.entry.content_key)

    def add(self, mark: Mark, memories: Iterable[Shown]) -> None:
        self.told.add(mark, keys_of(memories))

    def has_touched(self, targets: Sequence[Target]) -> bool:
        return all(self.told.has(Mark.TOUCHED, str(target)) for target in targets)

    def untold_problems(self, view: View) -> list[Problem]:
        return [problem for problem in view.problems if not self.told.has(Mark.SENT, fingerprint(str(problem)))]
