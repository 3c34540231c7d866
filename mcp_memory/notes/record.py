"""A note, as the product holds it. Dates are ISO strings, which sort as dates do."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

from mcp_memory.text.dates import add_days
from mcp_memory.tuples import NamedTuple

E = TypeVar("E", bound=StrEnum)
FORMAT = 1
MAX_BODY_CHARS = 8000
ID_PATTERN = r"n-[a-z0-9]{10}"
ID_LENGTH = 12


class Kind(StrEnum):
    DEBUGGING = "debugging"
    FACT = "fact"
    PROCEDURE = "procedure"
    DECISION = "decision"
    BOUNDARY = "boundary"
    PREFERENCE = "preference"
    TASK = "task"
    LOG = "log"
    VIOLATION = "violation"


class Status(StrEnum):
    CANDIDATE = "candidate"
    ACTIVE = "active"
    STALE = "stale"
    ARCHIVED = "archived"
    REJECTED = "rejected"
    QUARANTINED = "quarantined"

    @property
    def is_live(self) -> bool:
        return self in ("candidate", "active", "stale")

    @property
    def is_barred(self) -> bool:
        """No agent gets such a note, even by asking."""
        return self in ("rejected", "quarantined")


class Privacy(StrEnum):
    """From most to least open."""

    PUBLIC = "public"
    TEAM = "team"
    PERSONAL = "personal"
    PRIVATE = "private"
    SENSITIVE = "sensitive"

    @property
    def strictness(self) -> int:
        return _STRICTNESS[self]

    @property
    def is_shareable(self) -> bool:
        """Whether such a note may enter git."""
        return self in ("public", "team")


class Priority(StrEnum):
    P0 = "P0"
    P1 = "P1"
    P2 = "P2"

    def next_review(self, day: str) -> str | None:
        if self not in _DAYS_TO_REVIEW:
            return None
        return add_days(day, _DAYS_TO_REVIEW[self])


class Origin(StrEnum):
    """From most to least trusted."""

    PERSON = "person"
    USER_STATED = "user_stated"
    AGENT = "agent"
    IMPORT = "import"


class Review(StrEnum):
    REVIEWED = "reviewed"
    UNREVIEWED = "unreviewed"
    EDITED = "edited since review"


class Place(StrEnum):
    """Where a note is kept."""

    TRACKED = "tracked"  # in the working tree
    LOCAL = "local"  # beside git's data, shared by all worktrees
    JOURNAL = "journal"


class Setter(StrEnum):
    """What gave a note its status, where that may later take it back."""

    TIDY = "tidy"
    SUCCESSOR = "successor"


class Scoper(StrEnum):
    """Who chose the scope of an imported note, in place of the import's guess."""

    AGENT = "agent"
    PERSON = "person"


_STRICTNESS = {privacy: level for level, privacy in enumerate(Privacy)}
_DAYS_TO_REVIEW = {Priority.P1: 90, Priority.P2: 30}
_STATUS_OF = {Setter.TIDY: Status.STALE, Setter.SUCCESSOR: Status.ARCHIVED}
# Notes without `status_by` tell it only by how their reason starts. These words are part of format 1.
_STORED_REASONS = {
    (Status.STALE, "evidence "): Setter.TIDY,
    (Status.STALE, "review overdue"): Setter.TIDY,
    (Status.ARCHIVED, "superseded by "): Setter.SUCCESSOR,
}


def member_of(members: type[E]) -> Callable[[str], E]:
    """Each hook rebuilds many notes, and a dictionary finds a member sooner than its enum does."""
    return {str(member): member for member in members}.__getitem__


class Source(NamedTuple):
    origin: Origin = Origin.PERSON
    client: str | None = None
    branch: str | None = None
    commit: str | None = None
    imported_from: str | None = None
    file: str | None = None  # the one that its author was working on


class Evidence(NamedTuple):
    """A cited file, or some of its lines, as it was when the note was written."""

    path: str
    lines: str | None = None  # "14-19"
    digest: str | None = None
    shape: str | None = None  # by which the code is found again once moved or reformatted
    marks: str | None = None  # short hashes of its lines, by which a change is graded without git
    blob: str | None = None  # git's name for the whole file as it was, by which the old text is found

    def __str__(self) -> str:
        return f"{self.path}:{self.lines}" if self.lines else self.path


class Approval(NamedTuple):
    by: str | None = None
    at: str | None = None
    digest: str | None = None


class Note(NamedTuple):
    """Each attribute has a row in `fields.FIELDS`, which says how it is read, written and screened."""

    id: str
    title: str
    body: str
    scope: tuple[str, ...]
    created: str
    kind: Kind = Kind.DEBUGGING
    symptom: str | None = None
    status: Status = Status.ACTIVE
    privacy: Privacy = Privacy.TEAM
    priority: Priority = Priority.P1
    updated: str | None = None
    review_by: str | None = None
    expires: str | None = None
    confidence: float | None = None
    source: Source = Source()
    evidence: tuple[Evidence, ...] = ()
    anchors: tuple[str, ...] = ()
    approved: Approval | None = None
    supersedes: tuple[str, ...] = ()
    closes: str | None = None  # set on a record that only retires another note, and is never shown as one
    conflicts: tuple[str, ...] = ()
    likes: tuple[str, ...] = ()  # the notes that it resembled when it was proposed
    links: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    violates: str | None = None
    reason: str | None = None  # why it has its status: rejected, archived, stale or quarantined
    status_by: str | None = None  # a `Setter`; one that a later version adds must not withhold the note
    scope_by: str | None = None  # a `Scoper`
    scope_reason: str | None = None

    def is_marked_as_conflicting(self, other: "Note") -> bool:
        """Only the later of two proposals records the other."""
        return other.id in self.conflicts or self.id in other.conflicts

    @property
    def retires(self) -> tuple[str, ...]:
        """The notes that this one replaces or closes."""
        if self.closes:
            return (*self.supersedes, self.closes)
        return self.supersedes

    @property
    def day(self) -> str:
        """When it was last written."""
        return self.updated or self.created

    @property
    def due(self) -> str | None:
        """The day after which its review is overdue."""
        if self.priority == Priority.P0 or self.kind == Kind.LOG:
            return None
        approved_at = self.approved and self.approved.at
        return self.review_by or self.priority.next_review(approved_at or self.day)

    @property
    def text(self) -> str:
        """All the prose."""
        return "\n".join(filter(None, (self.title, self.symptom, self.body)))

    def is_overdue(self, today: str) -> bool:
        due = self.due
        return due is not None and due < today

    def is_expired(self, today: str) -> bool:
        return self.expires is not None and self.expires < today

    def with_status(self, status: Status, reason: str | None = None, by: Setter | None = None) -> "Note":
        return self._replace(status=status, reason=reason, status_by=by)

    def has_status_from(self, setter: Setter) -> bool:
        if self.status_by:
            # An editor, or an earlier release, changes the status and leaves this key as it was.
            return self.status_by == setter and self.status == _STATUS_OF[setter]
        for (status, start), known in _STORED_REASONS.items():
            if self.status == status and (self.reason or "").startswith(start):
                return known == setter
        return False

    @classmethod
    def from_row(cls, row: list[Any]) -> "Note":
        """The inverse of `json.dumps`, which writes a note as nested lists."""
        values = [tuple(value) if type(value) is list else value for value in row]
        for position, rebuild in _REBUILT:
            values[position] = rebuild(values[position])
        return cls._make(values)


_origin = member_of(Origin)
# How each field that is more than text or a list of it comes back from a row.
_REBUILDERS: dict[str, Callable[[Any], Any]] = {
    "kind": member_of(Kind),
    "status": member_of(Status),
    "privacy": member_of(Privacy),
    "priority": member_of(Priority),
    "source": lambda row: Source(_origin(row[0]), *row[1:]),
    "evidence": lambda rows: tuple(map(Evidence._make, rows)),
    "approved": lambda row: row and Approval._make(row),
}
_REBUILT = [(Note._fields.index(name), rebuild) for name, rebuild in _REBUILDERS.items()]
