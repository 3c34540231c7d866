"""What a caller narrows a search to."""

from enum import StrEnum

from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes.record import Kind
from mcp_memory.tuples import NamedTuple


class Where(StrEnum):
    """The `source` of a search."""

    ALL = "all"
    RULES = "rules"
    NOTES = "notes"
    JOURNAL = "journal"
    IMPORTED = "imported"  # the notes whose scopes import has guessed, and nobody has checked


class Filter(NamedTuple):
    """Rules have no kind and no date, so those ask for notes."""

    source: Where = Where.ALL
    kind: Kind | None = None
    since: str | None = None
    until: str | None = None

    @property
    def is_narrow(self) -> bool:
        return self != Filter()

    @property
    def keeps_rules(self) -> bool:
        return self.source in (Where.ALL, Where.RULES) and not (self.kind or self.since or self.until)

    @property
    def asks_for_journal(self) -> bool:
        if self.source == Where.ALL:
            return self.kind == Kind.LOG or bool(self.since or self.until)
        return self.source == Where.JOURNAL

    def keeps(self, entry: NoteEntry) -> bool:
        if not self._is_from_the_source(entry) or self.kind not in (None, entry.note.kind):
            return False
        day = entry.note.day
        return (self.since or day) <= day <= (self.until or day)

    def _is_from_the_source(self, entry: NoteEntry) -> bool:
        if self.source == Where.IMPORTED:
            return entry.has_a_guessed_scope
        own_source = Where.JOURNAL if entry.is_logged else Where.NOTES
        return self.source in (Where.ALL, own_source)
