"""The live notes that may conflict with a note or say much the same, whichever of the two came first."""

from collections.abc import Sequence
from functools import lru_cache

from mcp_memory.index.entries import NoteEntry
from mcp_memory.intake.similarity import Likeness, compare, gist, shared_terms, terms_in
from mcp_memory.repo.scope import Scope, covers
from mcp_memory.review import records, revisions
from mcp_memory.review.clusters import is_a_lesson
from mcp_memory.review.dossier import versioned
from mcp_memory.review.results import Contender, Decided, Dossier, Relation
from mcp_memory.text.characters import one_line, spelled_out
from mcp_memory.workspace import Workspace

_LEAST_OVERLAP = 0.5  # only to spare the full comparison, which asks for more


def contenders(workspace: Workspace, dossier: Dossier, group: Sequence[str]) -> list[Contender]:
    """The note and then its rivals, or nothing if it has none. `group` has the ids of its other wordings."""
    own = Contender(dossier.record, dossier.version)
    related = _related(workspace, dossier.record.entry, group)
    if not related:
        return []
    found = [own]
    for entry, relation in related:
        record, version = versioned(workspace, entry.id)
        differences = revisions.of_text(own.record.entry.note, record.entry.note)
        found.append(Contender(record, version, relation, differences))
    members = {own.record.entry.id, *group}
    return [_with_outcome(each, found, members) for each in found]


def _with_outcome(winner: Contender, everyone: list[Contender], group: set[str]) -> Contender:
    """Two rivals of one note need not be each other's."""
    kept = winner.record.entry
    archives, leaves = [], []
    for contender in everyone:
        other = contender.record.entry
        if other.id == kept.id or not contender.record.is_current:
            continue
        if not ({kept.id, other.id} <= group or _relation(kept, other)):
            continue
        if stands_for(kept, other):
            archives.append(other.id)
        else:
            leaves.append(other.id)
    return winner._replace(archives=archives, leaves=leaves)


def stands_for(kept: NoteEntry, other: NoteEntry) -> bool:
    """Whether every agent that gets `other` gets `kept` too."""
    reaches_as_far = all(covers(kept.scope, pattern) for pattern in other.scope)
    return reaches_as_far and kept.note.privacy.strictness <= other.note.privacy.strictness


def _related(workspace: Workspace, own: NoteEntry, group: Sequence[str] = ()) -> list[tuple[NoteEntry, Relation]]:
    """Conflicts come first."""
    found = []
    for record in workspace.index.notes().records(workspace.today):
        other = record.entry
        if other.id == own.id or not record.is_current:
            continue
        if relation := _relation(own, other):
            found.append((other, relation))
        elif other.id in group:
            found.append((other, Relation.GROUP))
    return sorted(found, key=lambda pair: (pair[1] != Relation.CONFLICT, pair[0].note.day, pair[0].id))


def _relation(one: NoteEntry, other: NoteEntry) -> Relation | None:
    """Notes from two branches record nothing of each other, so their words are compared too."""
    if other.id in one.note.retires or one.id in other.note.retires:
        return None
    if one.note.is_marked_as_conflicting(other.note):
        return Relation.CONFLICT
    if likeness := _likeness_of_words(one, other):
        return Relation(likeness)
    if other.id in one.note.likes or one.id in other.note.likes:
        return Relation.SIMILAR
    return None


def _likeness_of_words(one: NoteEntry, other: NoteEntry) -> Likeness | None:
    if not (_scopes_meet(one.scope, other.scope) and is_a_lesson(one) and is_a_lesson(other)):
        return None
    own_terms = frozenset(terms_in(one.note.title, one.body))
    if shared_terms(own_terms, terms_in(other.note.title, other.body)) < _LEAST_OVERLAP:
        return None
    # In a fixed order, so that both notes get the same answer.
    first, second = sorted(f"{entry.note.title}\n{entry.body}" for entry in (one, other))
    return compare(gist(first), gist(second))


@lru_cache(maxsize=4096)  # a store has far fewer scopes than notes
def _scopes_meet(one: Scope, other: Scope) -> bool:
    return any(covers(one, pattern) for pattern in other) or any(covers(other, pattern) for pattern in one)


def with_warnings(workspace: Workspace, approved: Decided) -> Decided:
    own = records.by_id(workspace, approved.id)
    if not own.is_current:
        return approved
    conflicting = [other for other, relation in _related(workspace, own.entry) if relation == Relation.CONFLICT]
    return approved._replace(remarks=[*approved.remarks, *map(_warning, conflicting)])


def without_settled_warnings(workspace: Workspace, decided: Decided) -> Decided:
    outdated = {_warning(records.by_id(workspace, note_id).entry) for note_id in decided.settled}
    return decided._replace(remarks=[remark for remark in decided.remarks if remark not in outdated])


def _warning(other: NoteEntry) -> str:
    title = spelled_out(one_line(other.note.title))
    return f'"{title}" may conflict with it and is still live. If it is wrong, run `archive {other.id}`.'
