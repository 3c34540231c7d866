"""Where some old lines are in today's text, and how much of them is left. It reads no file and runs no git."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mcp_memory.notes.code_lines import EDGE, MAX_MARKS, Line, Marks, code_lines, within, words
from mcp_memory.notes.line_runs import Span
from mcp_memory.repo.hunks import Hunk
from mcp_memory.tuples import NamedTuple

_MOST = 0.55  # with no more than this left, about half is gone
_ALIKE = 0.5  # the share of words by which one line passes for a rewording of another
_RELATED = 0.34  # the share of their words that rewritten lines must keep, to be the same code
_ROOM_TO_GROW = 10
_MAX_GAP = 3


class Match(NamedTuple):
    span: Span | None  # None for a whole file
    kept: float  # the share of the old lines of code that it has

    @property
    def has_most(self) -> bool:
        return self.kept > _MOST


def share_kept(wanted: Sequence[str], lines: Iterable[Line]) -> float:
    if not wanted:
        return 1
    common = Counter(wanted) & Counter(line.mark for line in lines)
    return common.total() / len(wanted)


def through_diff(path: str, old: str, span: Span, new: str, hunks: Sequence[Hunk]) -> Match | None:
    """What git's diff puts in the place of `span`, unless that is other code altogether."""
    old_lines = old.split("\n")[span[0] - 1 : span[1]]
    new_lines = new.split("\n")
    first, is_start_shared = _start_now(span[0], hunks)
    last, is_end_shared = _end_now(span[1], hunks)
    last = min(last, len(new_lines))
    # A hunk that reaches beyond the citation brings in what replaced its neighbours too.
    old_words = [words(line) for line in old_lines]
    while is_start_shared and first <= last and not _is_like_any(new_lines[first - 1], old_words):
        first += 1
    while is_end_shared and first <= last and not _is_like_any(new_lines[last - 1], old_words):
        last -= 1
    if first > last:
        return None

    wanted = [line.mark for line in within(code_lines(path, old), span)]
    match = Match((first, last), share_kept(wanted, within(code_lines(path, new), (first, last))))
    if match.has_most:
        return match
    # In a rewrite, a diff pairs up stray lines that are far apart.
    reach = 2 * len(old_lines)
    if last - first > reach + _ROOM_TO_GROW:
        alike = [number for number in range(first, last + 1) if _is_like_any(new_lines[number - 1], old_words)]
        runs = [[number for number in alike if start <= number < start + reach] for start in alike]
        if not runs:
            return None
        fullest = max(runs, key=len)
        first, last = fullest[0], fullest[-1]
    if _is_related("\n".join(old_lines), "\n".join(new_lines[first - 1 : last])):
        return Match((first, last), match.kept)
    return None


def _start_now(line: int, hunks: Sequence[Hunk]) -> tuple[int, bool]:
    """Also says whether the hunk that holds the line starts before it."""
    shift = 0
    for old, new in hunks:
        if line in old:
            return new.start, old.start < line
        if old.stop <= line:
            shift = new.stop - old.stop
    return line + shift, False


def _end_now(line: int, hunks: Sequence[Hunk]) -> tuple[int, bool]:
    """Also says whether the hunk that holds the line may go on to other things."""
    shift = 0
    for old, new in hunks:
        if line in old:
            return new.stop - 1, line < old.stop - 1 or len(new) > len(old) + _ROOM_TO_GROW
        if old.stop <= line:
            shift = new.stop - old.stop
    return line + shift, False


def _is_like_any(line: str, others: list[set[str]]) -> bool:
    own = words(line)
    return bool(own) and any(len(own & other) >= _ALIKE * max(len(own), len(other)) for other in others)


def _is_related(old: str, new: str) -> bool:
    old_words, new_words = words(old), words(new)
    return len(old_words & new_words) >= _RELATED * max(len(old_words), len(new_words) / 3)


def densest(marks: Marks, lines: list[Line], was_at: Span) -> Match | None:
    """The run of `lines` that has most of the marked ones; of several, the shortest and then the nearest."""
    wanted = set(marks.inside)
    hits = [line for line in lines if line.mark in wanted]
    reach = 2 * (was_at[1] - was_at[0]) + _ROOM_TO_GROW
    best: tuple[float, int, int] = (0, 0, 0)
    chosen: list[Line] = []
    for start in range(0, len(hits), 1 + len(hits) // 200):
        run = _shortest_run(hits[start:], marks.inside, reach)
        first, last = run[0].number, run[-1].number
        merit = (share_kept(marks.inside, run), first - last, -abs(first - was_at[0]))
        if merit > best:
            best, chosen = merit, run
    if not chosen:
        return None
    if best[0] <= _MOST:
        return Match((chosen[0].number, chosen[-1].number), best[0])
    return Match(_with_changed_ends(marks, chosen, lines), best[0])


def _shortest_run(hits: list[Line], wanted: Sequence[str], reach: int) -> list[Line]:
    missing = Counter(wanted)
    run = []
    for line in hits:
        if line.number > hits[0].number + reach:
            break
        if missing[line.mark]:
            missing[line.mark] -= 1
            run.append(line)
    return run


def _with_changed_ends(marks: Marks, run: list[Line], lines: list[Line]) -> Span:
    """If the first or last lines changed, as many take their place, short of the old neighbours."""
    found = {line.mark for line in run}
    places = [place for place, mark in enumerate(marks.inside) if mark in found]
    start, end = lines.index(run[0]), lines.index(run[-1])
    for _ in range(places[0]):
        if start > 0 and lines[start - 1].mark != marks.before and _are_close(lines[start - 1], lines[start]):
            start -= 1
    for _ in range(len(marks.inside) - 1 - places[-1]):
        if end + 1 < len(lines) and lines[end + 1].mark != marks.after and _are_close(lines[end], lines[end + 1]):
            end += 1
    return lines[start].number, lines[end].number


def _are_close(line: Line, following: Line) -> bool:
    return following.number - line.number <= _MAX_GAP


def edited_in_place(marks: Marks, lines: list[Line], was_at: Span) -> Match | None:
    """As many lines as were cited, between the same neighbours. A citation of comments alone has none."""
    count = len(marks.inside)
    if count >= MAX_MARKS:
        return None
    padded = [Line(0, EDGE, ""), *lines, Line(lines[-1].number + 1 if lines else 1, EDGE, "")]
    found = []
    for start, before in enumerate(padded[: -count - 1]):
        after = padded[start + count + 1]
        if before.mark != marks.before or after.mark != marks.after:
            continue
        inside = padded[start + 1 : start + count + 1]
        if inside:
            found.append(Match((inside[0].number, inside[-1].number), share_kept(marks.inside, inside)))
        elif before.number + 1 < after.number:
            found.append(Match((before.number + 1, after.number - 1), 1))
    return min(found, key=lambda match: abs((match.span or was_at)[0] - was_at[0]), default=None)
