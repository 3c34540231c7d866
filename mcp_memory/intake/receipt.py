"""A proposal, and what came of it."""

from collections.abc import Sequence
from enum import StrEnum

from mcp_memory.notes.record import Kind, Place, Privacy
from mcp_memory.tuples import NamedTuple


class Proposal(NamedTuple):
    title: str
    body: str
    kind: str = Kind.DEBUGGING
    symptom: str | None = None
    scope: Sequence[str] | None = None
    evidence: Sequence[str] = ()
    supersedes: str | None = None
    closes: str | None = None
    violates: str | None = None
    expires: str | None = None
    privacy: str = Privacy.TEAM
    confidence: float | None = None
    stated_by_user: bool = False
    client: str | None = None
    cwd: str | None = None  # where its author works, from which evidence may be cited
    rescopes: Sequence[str] = ()


class Outcome(StrEnum):
    SAVED = "saved"
    LOGGED = "logged"
    DUPLICATE = "duplicate"
    QUARANTINED = "quarantined"
    CLOSED = "closed"
    DISPUTED = "disputed"


class Admission(NamedTuple):
    """How the note that is kept differs from what was proposed."""

    suspicion: str | None = None
    redacted: tuple[str, ...] = ()
    has_dates_written_out: bool = False


class Like(NamedTuple):
    """A note that the new one resembles."""

    id: str
    day: str
    conflicts: bool


class WholeFile(NamedTuple):
    """What became of the citation of a whole file."""

    path: str
    lines: tuple[str, ...] = ()  # the runs that are cited instead; none if it stays whole
    names: tuple[str, ...] = ()  # what the note names in them

    @property
    def narrowing(self) -> str:
        return f"Evidence narrowed to {self.path}:{', '.join(self.lines)}, for {', '.join(self.names)}."


class Receipt(NamedTuple):
    id: str
    outcome: Outcome
    scope: tuple[str, ...]
    kept: str  # the file
    place: Place
    replaced: str | None = None  # the id of a note that it has retired
    disputed: str | None = None  # or of one that it asks to
    likes: Sequence[Like] = ()
    admission: Admission = Admission()
    hidden_as: Privacy | None = None  # set if its author's own searches will not show it
    whole_files: Sequence[WholeFile] = ()


class Rescoped(NamedTuple):
    moved: list[str]  # ids
    confirmed: list[str]  # of those that had this scope already
    scope: tuple[str, ...]


class ImportKind(StrEnum):
    CONVERSATIONS = "conversations"
    CLAUDE = "claude"
    OPENCLAW = "openclaw"
    HERMES = "hermes"
    SERENA = "serena"
    JSONL = "jsonl"
    MARKDOWN = "markdown"


class ImportOutcome(StrEnum):
    NEW = "new"
    KNOWN = "known"
    SKIPPED = "skipped"
    LOGGED = "logged"  # put in the journal
    OMITTED = "omitted"  # left out on purpose, which is no fault


class ImportUnit(StrEnum):
    """What one result is about."""

    NOTE = "note"
    ENTRY = "journal entry"
    CONVERSATION = "conversation"
    FILE = "file"
    PART = "part of a file"


class Imported(NamedTuple):
    outcome: ImportOutcome
    source: str
    id: str | None = None
    title: str | None = None
    scope: tuple[str, ...] = ()
    reason: str | None = None
    unit: ImportUnit = ImportUnit.NOTE
