"""Which of the visible memories answer a query, best first. docs/search.md explains the weights."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from mcp_memory.index.entries import whole_text
from mcp_memory.search import exact, signals
from mcp_memory.search.companions import with_instructions, with_rivals, without_repeats
from mcp_memory.search.grading import Grade, grade, is_like_an_error, speaks_of_the_error
from mcp_memory.search.overview import distinct_rules, distrust, is_doubtful
from mcp_memory.search.results import Hit, Score
from mcp_memory.search.shown import Shown, ShownNote, View
from mcp_memory.search.signals import WordSignals
from mcp_memory.workspace import Workspace

# The parts of a score. All are on the scale of a cosine.
_PER_BM25 = 0.02
_BEST_BY_WORDS = 0.3  # without cosines, the best keyword score stands in for a good one
_IDENTIFIERS = 0.08
_ENOUGH_IDENTIFIERS = 3
_SAME_ERROR = 0.5
_NEARNESS = 0.08
_PATH = 0.04
_MATCH_FOR_FULL_NEARNESS = 0.2  # without cosines, a weaker match gains less from being near
_PER_TRUST_STEP = 0.005
_MAX_AGE_YEARS = 5
_DOUBT = 0.15  # the share of its score that an overdue, stale, disputed or retired note loses

_PER_LENGTH = 0.03  # for each factor of e: a short text leaves room for another
_LENGTHS_COUNTED = (150, 900)
_WRITTEN_HERE = 0.04
_SURE_COVERAGE = 0.75  # with which a server need not wait for the model

# The share of the best score below which other hits are dropped.
_FALLOFF_WITH_MEANING = 0.45
_FALLOFF_BY_WORDS = 0.3
_FALLOFF_FOR_AN_ERROR = 0.6
_CLOSEST = 3


class Ranked(NamedTuple):
    hits: list[Hit]
    closest: Sequence[Hit] = ()  # where there is no hit


class _Candidates:
    """A view's memories, with the parts of their scores that are the same for every query."""

    def __init__(self, view: View) -> None:
        everything: list[Shown] = [*distinct_rules(view.rules), *view.notes]
        self.by_row = {shown.entry.row: shown for shown in everything}
        self.closeness = _closeness(everything)
        self.standings: dict[int, tuple[float, float]] = {}  # by row, as `_standing` gives them


def rank(workspace: Workspace, query: str, view: View, least_coverage: float = 0) -> Ranked:
    candidates = view.once(_Candidates)
    by_row = candidates.by_row
    if not by_row:
        return Ranked([])
    text = workspace.index.text
    path = view.targets[0].path
    is_an_error = is_like_an_error(query)
    words = view.source.measure(lambda keywords: signals.measure(keywords, query, path, by_row, is_an_error))
    exacts = _exact_matches(query, by_row, words)
    is_seen_before = max(exacts.values(), default=0) >= _SAME_ERROR
    best_coverage = max(words.coverage.values(), default=0)
    needs_meaning = not is_seen_before and best_coverage < _SURE_COVERAGE
    cosines = text.similarities(query, [shown.entry for shown in by_row.values()], needs_meaning)
    scored = _scored(candidates, words, exacts, cosines, workspace.today)
    its_grade = grade(query, scored, words, has_meanings=bool(cosines))
    if is_seen_before or (its_grade == Grade.ANSWER and (cosines or best_coverage >= least_coverage)):
        hits = without_repeats(_above_the_falloff(scored, is_an_error, has_meanings=bool(cosines)))
        if is_an_error:
            hits = _without_filler(hits, words)
        return Ranked(with_rivals(with_instructions(hits, view.rules, query), view))
    if hits := _literal_matches(query, by_row.values()):
        return Ranked(with_rivals(hits, view))
    if its_grade == Grade.NOTHING:
        return Ranked([])
    return Ranked([], without_repeats(scored)[:_CLOSEST])


def _above_the_falloff(scored: list[Hit], is_an_error: bool, has_meanings: bool) -> list[Hit]:
    """Doubt lowers a note's rank, and does not drop it."""
    falloff = _FALLOFF_WITH_MEANING if has_meanings else _FALLOFF_BY_WORDS
    if is_an_error:
        falloff = _FALLOFF_FOR_AN_ERROR
    matches = [hit.score.total - hit.score.standing for hit in scored if hit.score]
    least = falloff * max(matches, default=0)
    return [hit for hit, match in zip(scored, matches, strict=True) if match >= least]


def _without_filler(hits: list[Hit], words: WordSignals) -> list[Hit]:
    """One hit that shares an error's words does not make answers of all that score nearly as well."""
    return hits[:_CLOSEST] + [hit for hit in hits[_CLOSEST:] if speaks_of_the_error(hit, words) or _is_exact(hit)]


def _is_exact(hit: Hit) -> bool:
    return hit.score is not None and hit.score.exact >= _SAME_ERROR


def _exact_matches(query: str, by_row: dict[int, Shown], words: WordSignals) -> dict[int, float]:
    names = exact.identifiers(query)
    error = exact.normalised(query)
    found = {}
    for row in words.bm25:
        shown = by_row[row]
        score = 0.0
        if names:
            text = whole_text(shown.entry)
            present = sum(name in text for name in names)
            score += _IDENTIFIERS * min(1, present / min(len(names), _ENOUGH_IDENTIFIERS))
        symptom = isinstance(shown, ShownNote) and shown.entry.note.symptom
        if symptom and exact.is_same_error(symptom, error):
            score += _SAME_ERROR
        found[row] = score
    return found


def _scored(
    candidates: _Candidates, words: WordSignals, exacts: dict[int, float], cosines: list[float] | None, today: str
) -> list[Hit]:
    if not words.bm25 and not cosines:
        return []
    per_bm25 = _PER_BM25
    if not cosines:
        per_bm25 = _BEST_BY_WORDS / (max(words.bm25.values(), default=0) or 1)
    if cosines:
        cosine_of = dict(zip(candidates.by_row, cosines, strict=True))
    else:
        cosine_of = {row: 0.0 for row in candidates.by_row if row in words.bm25}
    hits = []
    for row, cosine in cosine_of.items():
        by_words = per_bm25 * words.bm25.get(row, 0)
        exactly = exacts.get(row, 0)
        match = by_words + cosine + exactly
        if match <= 0:
            continue
        shown = candidates.by_row[row]
        near = candidates.closeness[shown.nearness] + _PATH * words.path.get(row, 0)
        if isinstance(shown, ShownNote) and shown.entry.note.source.file == shown.applies_to[0].path:
            near += _WRITTEN_HERE
        if not cosines:
            near *= min(1, match / _MATCH_FOR_FULL_NEARNESS)
        if row not in candidates.standings:
            candidates.standings[row] = _standing(shown, today)
        standing, doubt = candidates.standings[row]
        standing -= doubt * match
        hits.append(Hit(shown, Score(match + near + standing, by_words, cosine, exactly, near, standing)))
    return sorted(hits, key=_order)


def _order(hit: Hit) -> tuple[float, str]:
    assert hit.score is not None
    return -hit.score.total, hit.shown.entry.id


def _closeness(candidates: list[Shown]) -> dict[int, float]:
    """What each level of nearness is worth: nothing for the widest, and all for the nearest."""
    levels = sorted({shown.nearness for shown in candidates})
    steps = max(1, len(levels) - 1)
    return {level: _NEARNESS * n / steps for n, level in enumerate(levels)}


def _standing(shown: Shown, today: str) -> tuple[float, float]:
    """What a memory gains or loses whatever the query, and the share of its match that doubt takes."""
    shortest, longest = _LENGTHS_COUNTED
    standing = -_PER_LENGTH * math.log(min(longest, max(shortest, len(shown.entry.body))) / shortest)
    if isinstance(shown, ShownNote):
        standing -= _PER_TRUST_STEP * (1 + distrust(shown.entry) + _age(shown.entry.note.day, today))
        if is_doubtful(shown, today):
            return standing, _DOUBT
    return standing, 0.0


@lru_cache(maxsize=4096)
def _age(day: str, today: str) -> float:
    return min(_MAX_AGE_YEARS, max(0, _in_years(today) - _in_years(day)))


def _in_years(day: str) -> float:
    """To the month, so that the order of two notes does not change from day to day."""
    return int(day[:4]) + int(day[5:7]) / 12


def _literal_matches(query: str, candidates: Iterable[Shown]) -> list[Hit]:
    """The last resort, for what has no words to index, such as `***`, or is part of a word."""
    wanted = " ".join(query.casefold().split())
    longest_word = max(wanted.split(), key=len)
    hits = []
    for shown in candidates:
        text = whole_text(shown.entry).casefold()
        if longest_word in text and wanted in " ".join(text.split()):
            hits.append(Hit(shown, Score(_IDENTIFIERS, exact=_IDENTIFIERS)))
    return hits
