"""Rules and notes that have passed the visibility filter. Only `visibility` makes them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from mcp_memory.errors import Problem
from mcp_memory.index.entries import NoteEntry, RuleEntry
from mcp_memory.index.selection import State
from mcp_memory.repo.scope import Target
from mcp_memory.tuples import NamedTuple

if TYPE_CHECKING:
    from mcp_memory.index.keywords import Keywords

T = TypeVar("T")


class Sealed(Protocol):
    """What a view was filtered from. No entry comes out of it except through the filter."""

    homes: Sequence[str]  # where the index looked
    size: int  # how many entries it found there

    def view_for(self, targets: Sequence[Target]) -> "View": ...

    def rejected(self, targets: Sequence[Target]) -> list[NoteEntry]: ...

    def measure(self, measure: "Callable[[Keywords], T]") -> T:
        """Calls `measure` with a keyword index that holds it all."""


class ShownRule(NamedTuple):
    entry: RuleEntry
    nearness: int
    applies_to: tuple[Target, ...]


class ShownNote(NamedTuple):
    entry: NoteEntry
    nearness: int
    applies_to: tuple[Target, ...]
    state: State | None = None
    retirers: tuple[NoteEntry, ...] = ()  # live notes that replace or close it, or ask to; they may apply elsewhere


Shown = ShownRule | ShownNote


class Elsewhere(NamedTuple):
    """A note outside the scope. Only its scope may be told."""

    id: str
    scope: str


class ByScope(NamedTuple):
    here: list[NoteEntry]  # newest first
    elsewhere: Counter[str]  # of the others, only how many each scope has


class View(NamedTuple):
    """All that one audience may see for some files."""

    targets: Sequence[Target]
    rules: list[ShownRule]
    notes: list[ShownNote]
    problems: list[Problem]
    source: Sealed
    worked_out: dict[object, Any]  # by `once`

    def once(self, work: "Callable[[View], T]") -> T:
        """What `work` makes of this view. A view may serve many calls, so no caller may change it."""
        if work not in self.worked_out:
            self.worked_out[work] = work(self)
        result: T = self.worked_out[work]
        return result

    def narrowed_to(self, rules: list[ShownRule], notes: list[ShownNote]) -> "View":
        return self._replace(rules=rules, notes=notes, worked_out={})

    def rejected(self) -> list[NoteEntry]:
        """Rejected notes that would otherwise be in view. Only the reason for rejecting one may be told."""
        return self.source.rejected(self.targets)

    def note(self, note_id: str) -> ShownNote | None:
        for shown in self.notes:
            if shown.entry.id == note_id:
                return shown
        return None

    def among(self, ids: Iterable[str]) -> list[NoteEntry]:
        """Those that are in view. No other note may be named."""
        return [shown.entry for shown in map(self.note, ids) if shown]

    def rivals(self) -> dict[str, list[str]]:
        """For each note, the notes in view that it may conflict with, whichever of them says so."""
        return self.once(View._rivals)

    def _rivals(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for shown in self.notes:
            own = shown.entry.note.id
            for other in shown.entry.note.conflicts:
                if other not in found.get(own, ()) and self.note(other):
                    found.setdefault(own, []).append(other)
                    found.setdefault(other, []).append(own)
        return found


def rule_order(shown: ShownRule) -> tuple[object, ...]:
    """Nearest first, then by path. Imported text follows its importer, and a link follows its target."""
    file = shown.entry.file
    is_link = file.path != file.real
    return -shown.nearness, file.importer or file.real, is_link, bool(file.importer), file.path, shown.entry.position
