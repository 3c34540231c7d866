"""What the index answers with: entries, and for each note the other files that bear on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum

from mcp_memory.errors import Problem, ProblemCode
from mcp_memory.index.entries import BrokenNote, NoteEntry, ProblemEntry, RuleEntry
from mcp_memory.notes.record import Place, Privacy, Status
from mcp_memory.repo.scope import parent
from mcp_memory.tuples import NamedTuple


class State(StrEnum):
    """Why agents no longer get a note unasked. Unlike a status, it is worked out on each read."""

    ARCHIVED = "archived"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    CLOSED = "closed"
    DELETED = "deleted"  # by the default branch; only a person sees its local copy


class Relatives(NamedTuple):
    copies: tuple[NoteEntry, ...] = ()  # every file with the note's id, if there are several
    broken_copies: tuple[BrokenNote, ...] = ()
    retirers: tuple[NoteEntry, ...] = ()  # the notes that supersede or close it, or ask to


NO_RELATIVES = Relatives()


class Record(NamedTuple):
    """One note, however many files hold it."""

    entry: NoteEntry  # the copy that prevails
    state: State | None
    relatives: Relatives

    @property
    def copies(self) -> tuple[NoteEntry, ...]:
        return self.relatives.copies or (self.entry,)

    @property
    def privacy(self) -> Privacy:
        """The strictest that any copy states."""
        strictest = self.entry.note.privacy
        if self.relatives is NO_RELATIVES:
            return strictest
        stated = [copy.note.privacy for copy in self.relatives.copies]
        stated += [broken.privacy for broken in self.relatives.broken_copies]
        return max([strictest, *stated], key=lambda privacy: privacy.strictness)

    @property
    def standing(self) -> str:
        """The one word that says most about it."""
        if self.state:
            return self.state
        if self.entry.note.status in (Status.CANDIDATE, Status.ACTIVE):
            return self.entry.review
        return self.entry.note.status

    @property
    def is_current(self) -> bool:
        return self.state is None and self.entry.note.status.is_live

    @property
    def is_in_quarantine(self) -> bool:
        return self.state is None and self.entry.note.status == Status.QUARANTINED


class Selection(NamedTuple):
    rules: Sequence[RuleEntry] = ()
    notes: Sequence[NoteEntry] = ()  # every file, so a note may be here twice
    problems: Sequence[ProblemEntry] = ()
    relatives: Mapping[str, Relatives] = {}  # by id, for the notes that have any
    homes: Sequence[str] = ()  # where it was looked for, if it is for some files
    size: int = 0  # how many entries those homes hold in all
    edition: int = 0  # of the cache that numbered its rows
    deleted: frozenset[str] = frozenset()  # ids

    def records(self, today: str) -> list[Record]:
        found = []
        for entry in self.notes:
            relatives = self.relatives.get(entry.note.id, NO_RELATIVES)
            if relatives is NO_RELATIVES or _prevails(entry, relatives):
                state = State.DELETED if entry.note.id in self.deleted else _state(entry, relatives, today)
                found.append(Record(entry, state, relatives))
        return found

    def twins(self) -> list[NoteEntry]:
        """The files whose id another file in the same place has taken, as a copied template does."""
        if not self.relatives:
            return []
        found = []
        for entry in self.notes:
            copies = self.relatives.get(entry.note.id, NO_RELATIVES).copies
            neighbours = [copy for copy in copies if copy.place == entry.place]
            if neighbours and prevailing(neighbours).row != entry.row:
                found.append(entry)
        return found

    def keeping(self, is_kept: Callable[[NoteEntry], bool]) -> "Selection":
        """As if the other note files did not exist."""
        relatives = {}
        for note_id, (copies, broken_copies, retirers) in self.relatives.items():
            relatives[note_id] = Relatives(
                tuple(filter(is_kept, copies)), broken_copies, tuple(filter(is_kept, retirers))
            )
        return self._replace(notes=list(filter(is_kept, self.notes)), relatives=relatives)


def joined(selections: Iterable[Selection]) -> Selection:
    rules: list[RuleEntry] = []
    notes: list[NoteEntry] = []
    problems: list[ProblemEntry] = []
    relatives: dict[str, Relatives] = {}
    for selection in selections:
        rules += selection.rules
        notes += selection.notes
        problems += selection.problems
        relatives.update(selection.relatives)
    return Selection(rules, notes, problems, relatives, size=len(rules) + len(notes))


def folders_of(selection: Selection) -> set[tuple[Place, str]]:
    """Where the selection's notes, and those that bear on them, are filed."""
    files = {(entry.place, entry.path) for entry in selection.notes}
    files.update((problem.note.place, problem.note.path) for problem in selection.problems if problem.note)
    for relatives in selection.relatives.values():
        files.update((entry.place, entry.path) for entry in relatives.copies + relatives.retirers)
        files.update((broken.place, broken.path) for broken in relatives.broken_copies)
    return {(place, parent(path)) for place, path in files if place != Place.JOURNAL}


def relatives_among(same_id: Selection, retiring: Selection) -> dict[str, Relatives]:
    found: defaultdict[str, Relatives] = defaultdict(Relatives)
    for note_id, copies in _by_id(same_id.notes).items():
        found[note_id] = Relatives(copies=tuple(copies))
    for problem in same_id.problems:
        if problem.note and problem.note.id:
            known = found[problem.note.id]
            found[problem.note.id] = known._replace(broken_copies=(*known.broken_copies, problem.note))
    for retirer in map(prevailing, _by_id(retiring.notes).values()):
        for target in retirer.note.retires:
            found[target] = found[target]._replace(retirers=(*found[target].retirers, retirer))
    return dict(found)


def _by_id(notes: Iterable[NoteEntry]) -> dict[str, list[NoteEntry]]:
    groups = defaultdict(list)
    for entry in notes:
        groups[entry.id].append(entry)
    return groups


def prevailing(copies: Iterable[NoteEntry]) -> NoteEntry:
    """Of several files with one id, the working tree's wins, unless another has been taken out of git's reach.

    So a note that was made private stays private on a branch that still has its old text.
    """

    def claim(entry: NoteEntry) -> tuple[int, bool, str, str]:
        privacy = entry.note.privacy
        secrecy = 0 if privacy.is_shareable else privacy.strictness
        return secrecy, entry.place == Place.TRACKED, entry.note.day, entry.path

    return max(copies, key=claim)


def twin_problem(entry: NoteEntry, path: str) -> Problem:
    cause = f"is hidden by another file with the id {entry.id}"
    return Problem(path, 1, cause, "remove the id from one of them", ProblemCode.DUPLICATE_ID)


def _prevails(entry: NoteEntry, relatives: Relatives) -> bool:
    # A local copy must not stand in for a file that somebody has changed and broken.
    if relatives.broken_copies and entry.place != Place.TRACKED:
        return False
    return not relatives.copies or prevailing(relatives.copies).row == entry.row


def _state(entry: NoteEntry, relatives: Relatives, today: str) -> State | None:
    """Only a person's approval lets one note retire another from afar."""
    for other in relatives.retirers:
        if other.is_reviewed and not other.note.status.is_barred and other.id != entry.id:
            return State.CLOSED if other.note.closes == entry.id else State.SUPERSEDED
    if entry.note.status == Status.ARCHIVED:
        return State.ARCHIVED
    if entry.note.is_expired(today):
        return State.EXPIRED
    return None
