"""What the index holds: a rule's passage, a note, or a fault in a file."""

from collections.abc import Iterable, Iterator

from mcp_memory.errors import Problem
from mcp_memory.notes.record import Kind, Note, Origin, Place, Privacy, Review
from mcp_memory.repo.scope import Scope
from mcp_memory.rules.record import Passage, RuleFile
from mcp_memory.tuples import NamedTuple


class RuleEntry(NamedTuple):
    scope: Scope
    file: RuleFile  # without its scope and passages
    position: int  # among the file's passages
    passage: Passage
    mentions: str = ""  # as `text.mentions` gives them; the catalog fills it in
    content_key: str = ""  # changes with its text or scope, but not when it only moves; the catalog fills it in
    row: int = 0

    @property
    def id(self) -> str:
        return rule_reference(self.file.path, self.passage.start, self.passage.end)

    @property
    def heading(self) -> str:
        return " > ".join(self.passage.headings)

    @property
    def body(self) -> str:
        if self.passage.lead:
            return f"{self.passage.lead}\n{self.passage.text}"
        return self.passage.text


class NoteEntry(NamedTuple):
    scope: Scope
    note: Note
    place: Place
    path: str  # of its file, below the place's base folder
    review: Review
    position: int = 0  # for a journal entry: among those of its day
    time: str = ""  # for a journal entry
    mentions: str = ""
    content_key: str = ""
    row: int = 0

    @property
    def id(self) -> str:
        return self.note.id

    @property
    def heading(self) -> str:
        return "\n".join(filter(None, (self.note.title, self.note.symptom, *self.note.aliases)))

    @property
    def body(self) -> str:
        return self.note.body

    @property
    def is_logged(self) -> bool:
        return self.place == Place.JOURNAL

    @property
    def is_reviewed(self) -> bool:
        return self.review == Review.REVIEWED

    @property
    def is_a_local_proposal(self) -> bool:
        """Nobody has approved it, and it is not in the working tree."""
        return self.place == Place.LOCAL and self.review == Review.UNREVIEWED

    @property
    def is_a_waiting_import(self) -> bool:
        return self.is_a_local_proposal and self.note.source.origin == Origin.IMPORT

    @property
    def has_a_guessed_scope(self) -> bool:
        """A taste holds everywhere, which is no guess. And import writes no glob, so that is a person's."""
        is_chosen = self.note.scope_by or any(pattern.regex for pattern in self.scope)
        return self.is_a_waiting_import and not is_chosen and self.note.kind != Kind.PREFERENCE

    @property
    def written_order(self) -> tuple[str, str, int]:
        return self.note.day, self.path, self.position


class BrokenNote(NamedTuple):
    """What a note file that cannot be read seems to say of itself."""

    id: str | None
    place: Place
    path: str
    privacy: Privacy
    is_barred: bool
    has_scope: bool  # else it is reported where it is filed


class ProblemEntry(NamedTuple):
    scope: Scope
    problem: Problem
    note: BrokenNote | None = None
    row: int = 0


RuleOrNote = RuleEntry | NoteEntry
Entry = RuleEntry | NoteEntry | ProblemEntry


def rule_reference(path: str, start: int, end: int) -> str:
    if start == end:
        return f"{path}:{start}"
    return f"{path}:{start}-{end}"


def whole_text(entry: RuleOrNote) -> str:
    """The text whose embedding stands for a memory."""
    return f"{entry.heading}\n{entry.body}"


def rule_entries(files: Iterable[RuleFile]) -> Iterator[RuleEntry]:
    for file in files:
        bare = file._replace(scope=(), passages=())
        for position, passage in enumerate(file.passages):
            yield RuleEntry(file.scope, bare, position, passage)
