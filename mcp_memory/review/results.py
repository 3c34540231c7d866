"""What reviewing yields. It is plain data: text is made from it without git or a cache."""

from collections.abc import Sequence
from enum import StrEnum

from mcp_memory.disk.patches import Patch
from mcp_memory.errors import Problem
from mcp_memory.index.entries import NoteEntry
from mcp_memory.index.selection import Record
from mcp_memory.notes.decision import DecisionRecord, Verb
from mcp_memory.notes.record import Note, Place, Status
from mcp_memory.search.results import Citation, CitationState, CodeChange
from mcp_memory.text.differences import Row
from mcp_memory.tuples import NamedTuple


class Done(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"
    RENEWED = "renewed"
    ARCHIVED = "archived"
    RESTORED = "restored"
    EDITED = "edited"
    PROMOTED = "promoted"
    FORGOT = "forgot"
    UNDONE = "undone"


DONE_BY = {
    Verb.APPROVE: Done.APPROVED,
    Verb.REJECT: Done.REJECTED,
    Verb.ARCHIVE: Done.ARCHIVED,
    Verb.RESTORE: Done.RESTORED,
    Verb.RENEW: Done.RENEWED,
    Verb.EDIT: Done.EDITED,
    Verb.PROMOTE: Done.PROMOTED,
    Verb.UNDO: Done.UNDONE,
}


class Decided(NamedTuple):
    id: str
    outcome: Done
    path: str
    remarks: Sequence[str] = ()
    settled: Sequence[str] = ()  # the other notes of its group, if the decision was for them too


class Changes(NamedTuple):
    """What a person may edit. None leaves a field as it is."""

    title: str | None = None
    body: str | None = None
    symptom: str | None = None
    kind: str | None = None
    scope: Sequence[str] | None = None
    priority: str | None = None
    privacy: str | None = None
    evidence: Sequence[str] | None = None


class Blocked(NamedTuple):
    """What a guard is about: a command, perhaps with one that must pass first, or files, or what is added to them."""

    command: str | None = None
    edit: str | None = None
    requires: str | None = None
    adds: str | None = None
    adds_code: str | None = None


class StatedGuard(NamedTuple):
    """A guard for something that a rule forbids outright."""

    id: str
    kind: str  # command, edit or code
    what: str  # as the rule names it
    source: str  # the rule's file and line
    toml: str


class Promotion(NamedTuple):
    """A promotion that is yet to be agreed to."""

    id: str
    version: str
    patch: Patch
    destination: str  # for people
    remarks: Sequence[str] = ()
    also_settles: Sequence[str] = ()


class NoteList(NamedTuple):
    records: list[Record]  # newest first
    problems: list[Problem]


class Wording(NamedTuple):
    """Another note of the same group."""

    entry: NoteEntry
    version: str


class QueueItem(NamedTuple):
    entry: NoteEntry
    score: float
    reasons: list[str]
    rescope: tuple[str, ...] | None = None  # the scope to offer: after a rename, or widened
    repeats_violation: bool = False
    sources: Sequence[NoteEntry] = ()  # the journal entries that bear it out
    group: Sequence[Wording] = ()
    merits: Sequence[str] = ()  # those of the reasons that alone would not put it in the queue

    @property
    def versions_of_group(self) -> dict[str, str]:
        return {other.entry.id: other.version for other in self.group}


class Choice(StrEnum):
    APPROVE = "approve"
    RELEASE = "release"  # approving a quarantined note, which takes a confirmation
    RENEW = "renew"
    EDIT = "edit"
    REJECT = "reject"
    ARCHIVE = "archive"
    RESTORE = "restore"
    PROMOTE = "promote"
    UNDO = "undo"


class Offer(NamedTuple):
    actions: Sequence[Choice]  # the likeliest first
    needs: Sequence[str]  # why it is in the queue, if it is
    obstacles: Sequence[str]  # why an action that one would look for is missing, and what to do instead
    code_version: str
    rescope: tuple[str, ...] | None
    undoable: Done | None


class CitedCode(NamedTuple):
    place: str
    state: CitationState
    first_line: int
    lines: list[str]
    is_placed: bool = True
    change: CodeChange | None = None


class Dossier(NamedTuple):
    """All that a person needs to decide on one note."""

    record: Record
    decisions: list[DecisionRecord]  # oldest first
    version: str
    path: str
    code: list[CitedCode]
    citations: Sequence[Citation]


class Listing(NamedTuple):
    """All the lines of one citation: old against new, if they have changed. Hidden characters are spelled out."""

    cited: CitedCode
    path: str
    rows: list[Row]
    old_file: Sequence[str]  # the lines of the whole file, for the sake of highlighting
    new_file: Sequence[str]


class Difference(NamedTuple):
    field: str
    rows: list[Row]


class Transition(StrEnum):
    """What leads from an old text to a new one."""

    EDITED = "edited"
    REPLACES = "replaces"
    REPLACED_BY = "replaced by"
    CLOSES = "closes"
    CLOSED_BY = "closed by"


class Revision(NamedTuple):
    step: Transition
    other: Note | None  # None if it cannot be found
    differences: Sequence[Difference] = ()


class Relation(StrEnum):
    CONFLICT = "conflict"
    SIMILAR = "similar"
    GROUP = "group"


class Contender(NamedTuple):
    """One of several notes that stand side by side, of which a person may keep one."""

    record: Record
    version: str
    relation: Relation | None = None  # to the note under review; None for that note itself
    differences: Sequence[Difference] = ()  # of its text from that of the note under review
    archives: Sequence[str] = ()  # the ids of those that keeping it would archive
    leaves: Sequence[str] = ()  # and of its rivals that would stay, since they reach agents that it does not


class Comparisons(NamedTuple):
    """What a note is read against."""

    listings: list[Listing]
    revisions: list[Revision]
    contenders: list[Contender]  # the note itself comes first; empty if it has no rival


class StatusChange(NamedTuple):
    id: str
    status: Status
    reason: str | None
    place: Place
    written: bool


class Advice(StrEnum):
    LESSON = "lesson"
    MERGE = "merge"
    PROMOTE = "promote"


class Suggestion(NamedTuple):
    action: Advice
    id: str | None  # None for a lesson that a dry run did not write
    title: str
    sources: list[str]
    why: str


class Tidied(NamedTuple):
    changes: list[StatusChange]
    suggestions: list[Suggestion]
    queue: list[QueueItem]
