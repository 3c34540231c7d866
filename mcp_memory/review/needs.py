"""Why a note needs a person."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes.record import Kind, Review, Status
from mcp_memory.repo.scope import Target, followed, match
from mcp_memory.review import records
from mcp_memory.search.evidence_check import check_notes
from mcp_memory.text.dates import add_days
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

FRESH_DAYS = 30
_ASKS_TO_WIDEN = 3


class Reason(NamedTuple):
    weight: float
    words: str


def open_entries(workspace: Workspace) -> list[NoteEntry]:
    """The notes that nothing has retired."""
    known = records.everything(workspace).records
    return [record.entry for record in known if record.is_current or record.is_in_quarantine]


class Needs:
    """Answers for the given notes, whose evidence it checks together."""

    def __init__(self, workspace: Workspace, entries: list[NoteEntry]) -> None:
        self._workspace = workspace
        self._today = workspace.today
        self._renames = workspace.index.renames()
        self.uses = workspace.activity.read()
        self.checks = dict(zip((entry.id for entry in entries), check_notes(workspace, entries), strict=True))

    @cached_property
    def _violations(self) -> Counter[str | None]:
        notes = [entry.note for entry in open_entries(self._workspace)]
        return Counter(note.violates for note in notes if note.kind == Kind.VIOLATION)

    def breaches(self, entry: NoteEntry) -> int:
        """How often the rule that it reports on has been broken."""
        if entry.note.kind != Kind.VIOLATION or not entry.note.violates:
            return 0
        return self._violations[entry.note.violates]

    def rescope(self, entry: NoteEntry) -> tuple[str, ...] | None:
        """The scope to offer: after a rename, or widened."""
        return self._renamed(entry) or self._widened(entry)

    def _renamed(self, entry: NoteEntry) -> tuple[str, ...] | None:
        renamed = followed(entry.scope, self._renames)
        if renamed == entry.scope:
            return None
        return tuple(dict.fromkeys(pattern.text for pattern in renamed))

    def askers(self, entry: NoteEntry) -> dict[str, int]:
        """The folders outside its scope that have lately asked for it again and again, and how often."""
        use = self.uses[entry.id]
        since = max(use.kept_narrow_on, add_days(self._today, -FRESH_DAYS))
        asks = Counter(folder for day, folder in use.asks if day > since)
        outside = [folder for folder in asks if not match(entry.scope, Target(folder, is_folder=True))]
        return {folder: asks[folder] for folder in outside if asks[folder] >= _ASKS_TO_WIDEN}

    def _widened(self, entry: NoteEntry) -> tuple[str, ...] | None:
        askers = self.askers(entry)
        return (*entry.note.scope, *askers) if askers else None

    def reasons(self, entry: NoteEntry) -> Iterator[Reason]:
        """Why it is in the queue at all."""
        note = entry.note
        is_unreviewed = entry.review == Review.UNREVIEWED
        if note.status == Status.QUARANTINED:
            yield Reason(4, f"quarantined: {note.reason}")
        if self.breaches(entry) > 1:
            yield Reason(4, f"broken {self.breaches(entry)} times: a guard is drafted")
        if entry.review == Review.EDITED:
            yield Reason(3, Review.EDITED)
        if note.retires and is_unreviewed:
            verb = "close" if note.closes else "replace"
            yield Reason(2, f"asks to {verb} {', '.join(note.retires)}")
        if fault := self.checks[entry.id].fault:
            yield Reason(2, fault)
        if rescope := self._renamed(entry):
            yield Reason(2, f"scope renamed to {', '.join(rescope)}")
        for folder, count in self.askers(entry).items():
            yield Reason(2, f"asked for {count} times from {folder}: widen its scope, or renew it as it is")
        if note.is_overdue(self._today):
            yield Reason(1, "review overdue")
        if note.status == Status.STALE:
            yield Reason(1, "stale")
        if is_unreviewed and note.kind != Kind.TASK:
            yield Reason(1, Review.UNREVIEWED)
