"""What searches and look-ups find. It is plain data: a reply is made from it without git or a cache."""

from collections.abc import Sequence
from enum import StrEnum

from mcp_memory.errors import Problem, Trouble
from mcp_memory.index.entries import NoteEntry, RuleEntry
from mcp_memory.notes.record import Evidence
from mcp_memory.repo.scope import Target
from mcp_memory.search.shown import Elsewhere, Shown, ShownNote, ShownRule, View
from mcp_memory.tuples import NamedTuple

_NAMES_IN_A_LABEL = 3


class Score(NamedTuple):
    total: float
    keywords: float = 0
    semantic: float = 0
    exact: float = 0
    nearness: float = 0
    standing: float = 0  # trust, freshness and length


class Hit(NamedTuple):
    shown: Shown
    score: Score | None = None
    labels: Sequence[str] = ()  # worked out only for the hits that may fit on a page


class Found(NamedTuple):
    targets: Sequence[Target]
    query: str
    hits: list[Hit]
    problems: list[Problem]
    is_narrowed: bool = False
    is_from_journal: bool = False  # it was searched unasked, since nothing else matched
    elsewhere: Sequence[Elsewhere] = ()  # notes that may match, best first
    closest: Sequence[Hit] = ()  # weak matches, where there is no hit
    unlisted_notes: int = 0  # that apply too, but are only counted
    unsent_rules: Sequence[RuleEntry] = ()  # whose files are only named
    troubles: Sequence[Trouble] = ()

    @property
    def other_scopes(self) -> list[str]:
        return list(dict.fromkeys(other.scope for other in self.elsewhere))

    @property
    def has_notes(self) -> bool:
        return any(isinstance(hit.shown, ShownNote) for hit in self.hits)


class Recalled(NamedTuple):
    """What an error brings to mind."""

    view: View
    notes: list[ShownNote]
    elsewhere: list[Elsewhere]


class CitationState(StrEnum):
    """The values are public."""

    HOLDS = "holds"
    MOVED = "moved"
    CHANGED_SLIGHTLY = "evidence changed slightly"
    CHANGED = "evidence changed"
    GONE = "evidence gone"

    @property
    def is_broken(self) -> bool:
        return self in (CitationState.CHANGED, CitationState.GONE)


class Citation(NamedTuple):
    state: CitationState
    now: Evidence  # where it is today, as far as that is known
    is_placed: bool = True  # else the lines of `now` are still the old ones


class CodeChange(NamedTuple):
    """Some cited lines, then and now. The names are public."""

    was_at: str
    old: Sequence[str] = ()
    new: Sequence[str] = ()
    diff: Sequence[str] = ()
    withheld: str | None = None  # why there are no lines


class EvidenceCheck(NamedTuple):
    citations: tuple[Citation, ...] = ()
    vanished: tuple[str, ...] = ()  # the note's anchors that have left the code
    is_complete: bool = True  # else time ran out, and the rest is what the cited files show

    @property
    def label(self) -> str | None:
        if self.fault:
            return self.fault
        if any(citation.state == CitationState.CHANGED_SLIGHTLY for citation in self.citations):
            return str(CitationState.CHANGED_SLIGHTLY)
        return None

    @property
    def fault(self) -> str | None:
        """The label, if it is a strong one. Only those ask anything of a person."""
        states = {citation.state for citation in self.citations}
        if CitationState.GONE in states:
            label = str(CitationState.GONE)
        elif CitationState.CHANGED in states or self.vanished:
            label = str(CitationState.CHANGED)
        else:
            return None
        if self.vanished:
            label += f" ({', '.join(self.vanished[:_NAMES_IN_A_LABEL])} left the code)"
        return label


class Section(NamedTuple):
    """Some lines of a rule file."""

    shown: ShownRule  # the first passage in it, under the section's own headings
    start: int
    end: int
    text: str


class NoteDetail(NamedTuple):
    """A note, with those of its neighbours that the reader may see."""

    shown: ShownNote
    labels: Sequence[str]
    evidence: EvidenceCheck
    superseded: list[NoteEntry]
    rivals: list[NoteEntry]
    linked: list[NoteEntry]
    closers: list[NoteEntry]
    changes: Sequence[CodeChange | None] = ()
