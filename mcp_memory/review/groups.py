"""Several wordings of one lesson, which a person sees together and decides on once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from mcp_memory.errors import Refusal
from mcp_memory.index.entries import NoteEntry
from mcp_memory.intake.similarity import gist, overlap
from mcp_memory.notes.record import Privacy, Review
from mcp_memory.review import decisions, records
from mcp_memory.review.clusters import is_a_lesson
from mcp_memory.review.results import Decided, Done
from mcp_memory.review.rivals import stands_for
from mcp_memory.workspace import Workspace

_LEAST_OVERLAP = 0.4


def groups(entries: Sequence[NoteEntry], clustered: Iterable[Sequence[NoteEntry]]) -> dict[str, list[NoteEntry]]:
    """For each note that has other wordings, its whole group. `clustered` are found to be alike by their words."""
    waiting = {entry.id: entry for entry in entries if _may_be_grouped(entry)}
    alike = [(entry.id, other) for entry in waiting.values() for other in entry.note.likes + entry.note.conflicts]
    for cluster in clustered:
        by_reach = defaultdict(list)
        for entry in cluster:
            if entry.id in waiting:
                by_reach[_reach(entry)].append(entry)
        for first, *others in by_reach.values():
            alike += [(first.id, other.id) for other in others if _say_much_the_same(first, other)]
    found = {note_id: [entry] for note_id, entry in waiting.items()}
    for one, other in alike:
        if other in waiting and found[one] is not found[other] and _reach(waiting[one]) == _reach(waiting[other]):
            joined = found[one] + found[other]
            found |= {member.id: joined for member in joined}
    return {note_id: group for note_id, group in found.items() if len(group) > 1}


def _may_be_grouped(entry: NoteEntry) -> bool:
    note = entry.note
    return entry.review == Review.UNREVIEWED and note.status.is_live and not note.retires and is_a_lesson(entry)


def _say_much_the_same(one: NoteEntry, other: NoteEntry) -> bool:
    """One error can have two causes, so it does not count."""
    return overlap(gist(f"{one.note.title} {one.body}"), gist(f"{other.note.title} {other.body}")) >= _LEAST_OVERLAP


def _reach(entry: NoteEntry) -> tuple[frozenset[str], Privacy]:
    """One note can stand for another only if the same agents get it."""
    return frozenset(entry.note.scope), entry.note.privacy


def settle(workspace: Workspace, decided: Decided, others: Mapping[str, str]) -> Decided:
    """Archive a note's other wordings, given as the version that was seen of each.

    They are never rejected, since one may be a correction, which an agent must be free to propose again.
    """
    if decided.outcome not in (Done.APPROVED, Done.PROMOTED, Done.REJECTED, Done.ARCHIVED) or not others:
        return decided
    lead = records.by_id(workspace, decided.id).entry
    along_with = max((made.name for made in workspace.store.decisions.recorded(lead.id, lead.place)), default=None)
    settled = []
    remarks = []
    for note_id, seen in others.items():
        try:
            _check_stands_for(lead, records.by_id(workspace, note_id).entry, decided.outcome)
            reason = f"{decided.id}, of the same group, was {decided.outcome}"
            decisions.archive(workspace, note_id, reason, seen, along_with)
        except Refusal as refusal:
            remarks.append(str(refusal))
            continue
        settled.append(note_id)
        remarks.append(f"{note_id}, of the same group, is archived.")
    return decided._replace(remarks=[*decided.remarks, *remarks], settled=settled)


def _check_stands_for(lead: NoteEntry, other: NoteEntry, outcome: Done) -> None:
    is_kept = outcome in (Done.APPROVED, Done.PROMOTED)
    if is_kept and not stands_for(lead, other):
        raise Refusal(f"{other.id} now reaches other agents than {lead.id}, so it still waits.")
    if not is_kept and lead.note.is_marked_as_conflicting(other.note):
        raise Refusal(f"{other.id} may be a correction of {lead.id}, so it still waits.")
