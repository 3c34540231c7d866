"""Adding up the counts. In each list, the line that most deserves a look comes first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from mcp_memory.errors import WrongCall
from mcp_memory.guards.rulings import BUILT_IN, UNCHECKED
from mcp_memory.index.selection import Record
from mcp_memory.notes.counts import Count, Counts, Effect, Topic, first_kept_day
from mcp_memory.notes.record import Kind
from mcp_memory.reports.stat_lines import (
    FiredGuard,
    GuardOrigin,
    HeldFolder,
    OpenQuestion,
    PushedFile,
    RecalledNote,
    Stats,
    UnknownError,
    UnshownNote,
)
from mcp_memory.review import records
from mcp_memory.search.exact import is_same_error, normalised
from mcp_memory.text.dates import add_days, day_argument, days_between
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

_DEFAULT_DAYS = 30
_ORIGINS = {BUILT_IN: GuardOrigin.BUILT_IN, UNCHECKED: GuardOrigin.UNCHECKED}


class _Group(NamedTuple):
    """The counts of one subject."""

    counts: list[Count]
    latest: Count
    last_day: str


_Dated = list[tuple[str, Count]]


def stats(workspace: Workspace, since: str | None) -> Stats:
    today = workspace.today
    first_day = _first_day(since, today)
    counts = Counts(workspace.repo)
    by_topic: defaultdict[str, _Dated] = defaultdict(list)
    for day, count in counts.since(first_day):
        by_topic[count.topic].append((day, count))
    notes = records.everything(workspace).records
    return Stats(
        since=first_day,
        until=today,
        is_counting=workspace.config.stats,
        full_days=counts.full_days(first_day),
        pushed=sorted(_pushed(by_topic[Topic.PUSH]), key=lambda line: -line.characters),
        turned_back=list(_turned_back(by_topic[Topic.HOLD])),
        guards=list(_guards(by_topic[Topic.GUARD])),
        recalls=list(_recalls(by_topic[Topic.RECALL], by_topic[Topic.RERUN], notes)),
        errors=sorted(_errors(workspace, by_topic[Topic.ERROR]), key=lambda line: -line.conversations),
        questions=list(_questions(by_topic[Topic.QUESTION])),
        never_shown=sorted(_never_shown(workspace, notes), key=lambda line: (-line.days, line.title)),
    )


def _first_day(since: str | None, today: str) -> str:
    day = day_argument("since", since, today) or add_days(today, 1 - _DEFAULT_DAYS)
    if day > today:
        raise WrongCall(f"since is in the future. Give {today} or an earlier day.")
    return max(day, first_kept_day(today))


def _grouped(dated: _Dated, key_of: Callable[[str], str] = str) -> list[_Group]:
    """The most frequent first, and of those the latest."""
    groups: dict[str, _Group] = {}
    for day, count in reversed(dated):
        group = groups.setdefault(key_of(count.subject), _Group([], count, day))
        group.counts.append(count)
    return sorted(groups.values(), key=lambda group: -len(group.counts))


def _pushed(dated: _Dated) -> Iterator[PushedFile]:
    for counts, latest, _ in _grouped(dated):
        yield PushedFile(latest.subject, sum(count.characters for count in counts), len(counts), latest.path)


def _turned_back(dated: _Dated) -> Iterator[HeldFolder]:
    for counts, latest, _ in _grouped(dated):
        yield HeldFolder(latest.subject, len(counts), latest.path)


def _guards(dated: _Dated) -> Iterator[FiredGuard]:
    for counts, latest, _ in _grouped(dated):
        times = Counter(count.detail for count in counts)
        yield FiredGuard(
            guard=latest.subject,
            origin=_ORIGINS.get(latest.subject, GuardOrigin.FILE),
            blocked=times[Effect.BLOCKED],
            asked=times[Effect.ASKED],
            warned=times[Effect.WARNED],
            path=latest.path,
        )


def _recalls(recalls: _Dated, reruns: _Dated, notes: list[Record]) -> Iterator[RecalledNote]:
    by_ticket = {count.subject: count.detail for _, count in reruns}
    by_id = {record.entry.id: record for record in notes}
    for counts, latest, _ in _grouped(recalls):
        next_runs = Counter(by_ticket.get(count.detail) for count in counts)
        record = by_id.get(latest.subject)
        yield RecalledNote(
            note=latest.subject,
            title=record.entry.note.title if record else "A note that is not in this checkout",
            is_current=bool(record and record.is_current),
            failures=len(counts),
            next_passed=next_runs[Effect.PASSED],
            next_failed=next_runs[Effect.FAILED],
            next_unknown=next_runs[None],
        )


def _errors(workspace: Workspace, dated: _Dated) -> Iterator[UnknownError]:
    """One that has been given a note since is left out."""
    for counts, latest, last_day in _grouped(dated, normalised):
        if len(counts) < 2 or _has_a_note(workspace, latest.subject):
            continue
        conversations = len({count.conversation for count in counts})
        yield UnknownError(latest.subject, latest.detail, len(counts), conversations, last_day, latest.path)


def _has_a_note(workspace: Workspace, error: str) -> bool:
    plain = normalised(error)
    found = workspace.index.notes_with_symptom(error, lambda symptom: is_same_error(symptom, plain))
    return any(record.is_current for record in found.records(workspace.today))


def _questions(dated: _Dated) -> Iterator[OpenQuestion]:
    for counts, latest, last_day in _grouped(dated, lambda question: question.casefold().rstrip("?. ")):
        yield OpenQuestion(latest.subject, len(counts), last_day, latest.path, latest.detail or None)


def _never_shown(workspace: Workspace, notes: list[Record]) -> Iterator[UnshownNote]:
    """The record of showings is older than the counts and outlasts them, so here never means never."""
    uses = workspace.activity.read()
    for record in notes:
        note = record.entry.note
        is_for_agents = records.is_for_agents(workspace, record)
        if is_for_agents and note.kind != Kind.TASK and uses[note.id].first_turn is None:
            yield UnshownNote(note.id, note.title, max(0, days_between(note.day, workspace.today)))
