"""The notes that need a person, the most deserving first."""

from collections.abc import Iterator, Sequence

from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes.activity import Use
from mcp_memory.notes.record import Origin
from mcp_memory.review.clusters import Cluster, days_of, is_a_lesson, with_journal
from mcp_memory.review.groups import groups
from mcp_memory.review.needs import FRESH_DAYS, Needs, Reason, open_entries
from mcp_memory.review.results import QueueItem, Wording
from mcp_memory.text.dates import days_between
from mcp_memory.text.plurals import counted
from mcp_memory.workspace import Workspace

_MOST_DAYS_COUNTED = 5
_MOST_LIKES_COUNTED = 3
_LIKES_NAMED = 5


def ranked(workspace: Workspace) -> list[QueueItem]:
    entries = open_entries(workspace)
    ranking = _Ranking(workspace, entries)
    items = filter(None, map(ranking.item, entries))
    return sorted(items, key=lambda item: (-item.score, item.entry.id))


def folded(items: Sequence[QueueItem], lead: str = "") -> list[QueueItem]:
    """One item for each group, in the place of its first. That is the first itself, unless `lead` is in the group."""
    by_id = {item.entry.id: item for item in items}
    grouped: set[str] = set()
    found = []
    for item in items:
        if item.entry.id in grouped:
            continue
        grouped.update(item.versions_of_group)
        if lead in item.versions_of_group:
            found.append(by_id[lead])
        else:
            found.append(item)
    return found


class _Ranking:
    def __init__(self, workspace: Workspace, entries: list[NoteEntry]) -> None:
        self._workspace = workspace
        self._today = workspace.today
        self._needs = Needs(workspace, entries)
        self._clusters: dict[str, Cluster] = {}
        clusters = with_journal(workspace, list(filter(is_a_lesson, entries)))
        for cluster in clusters:
            self._clusters |= {member.id: cluster for member in cluster.members}
        self._groups = groups(entries, [cluster.notes for cluster in clusters])
        self._wordings = {entry.id: self._wording(entry) for entry in entries if entry.id in self._groups}

    def _wording(self, entry: NoteEntry) -> Wording:
        return Wording(entry, self._workspace.store.version(entry.place, entry.path))

    def item(self, entry: NoteEntry) -> QueueItem | None:
        needs = list(self._needs.reasons(entry))
        if not needs:
            return None
        check = self._needs.checks[entry.id]
        use = self._needs.uses[entry.id]
        cluster = self._clusters.get(entry.id)
        sources = cluster.sources if cluster else []
        likes = [other for other in cluster.notes if other.id != entry.id] if cluster else []
        merits = list(_merits(entry, use, sources, likes))
        # A slight change is told of a note that is here anyway, and does not move it.
        if check.label and not check.fault:
            merits.insert(0, Reason(0, check.label))
        reasons = needs + merits
        age = days_between(max(entry.note.day, use.last_day), self._today)
        score = sum(reason.weight for reason in reasons) + max(0, 1 - age / FRESH_DAYS)
        words = [reason.words for reason in reasons]
        group = [self._wordings[other.id] for other in self._groups.get(entry.id, ()) if other.id != entry.id]
        is_repeated = self._needs.breaches(entry) > 1
        rescope = self._needs.rescope(entry)
        merit_words = [merit.words for merit in merits]
        return QueueItem(entry, round(score, 2), words, rescope, is_repeated, sources, group, merit_words)


def _merits(entry: NoteEntry, use: Use, sources: list[NoteEntry], likes: list[NoteEntry]) -> Iterator[Reason]:
    """What moves it up the queue."""
    if days := len(set(use.confirmations)):
        yield _on_days("confirmed", days, each=2.0)
    if use.distinct_recalls:
        yield _on_days("recalled", use.distinct_recalls, each=0.7)
    if entry.note.conflicts:
        yield Reason(1, f"may conflict with {', '.join(entry.note.conflicts)}")
    if sources:
        yield _on_days("in the journal", days_of(sources), each=2.5)
    if likes:
        words = f"like {', '.join(other.id for other in likes[:_LIKES_NAMED])}"
        # Recurrence speaks for a lesson; that it is already approved speaks against a second copy.
        if any(other.is_reviewed for other in likes):
            yield Reason(-1, words)
        else:
            yield Reason(0.5 * min(_MOST_LIKES_COUNTED, days_of(likes)), words)
    if entry.note.source.origin == Origin.USER_STATED:
        yield Reason(0.5, "stated by the user")


def _on_days(what: str, days: int, each: float) -> Reason:
    return Reason(each * min(_MOST_DAYS_COUNTED, days), f"{what} on {counted(days, 'day')}")
