"""Which of the visible memories answer a query, best first. docs/search.md explains the weights."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter

from mcp_memory.index.entries import whole_text
from mcp_memory.search import exact, signals
from mcp_memory.search.companions import with_instructions, with_rivals, without_repeats
from mcp_memory.search.grading import Grade, grade, is_like_an_error, speaks_of_the_error
from mcp_memory.search.overview import distinct_rules, distrust, is_doubtful
from mcp_memory.search.results import Hit, Score
from mcp_memory.search.shown import Shown, ShownNote, View
from mcp_memory.search.signals import WordSignals
from mcp_memory.tuples import NamedTuple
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


class _FixedParts(NamedTuple):
    """Of a memory's score: those that no query changes."""

    shown: Shown
    closeness: float
    written_here: float
    standing: float
    doubt: float  # the share of the score that it takes


class _Candidates:
    """A view's memories, with the parts of their scores that are the same for every query."""

    def __init__(self, view: View) -> None:
        everything: list[Shown] = [*distinct_rules(view.rules), *view.notes]
        self.by_row = {shown.entry.row: shown for shown in everything}
        self.rows_by_id = [shown.entry.row for shown in sorted(everything, key=attrgetter("entry.id"))]
        self.symptoms = {shown.entry.row: shown.entry.note.symptom for shown in view.notes}
        self._closeness = _closeness(everything)
        self._fixed_parts: dict[int, _FixedParts] = {}

    def fixed_parts(self, row: int, today: str) -> _FixedParts:
        """A view lasts a day at most, so `today` is the same each time."""
        if row not in self._fixed_parts:
            shown = self.by_row[row]
            written_here = doubt = 0.0
            if isinstance(shown, ShownNote) and shown.entry.note.source.file == shown.applies_to[0].path:
                written_here = _WRITTEN_HERE
            if isinstance(shown, ShownNote) and is_doubtful(shown, today):
                doubt = _DOUBT
            closeness = self._closeness[shown.nearness]
            self._fixed_parts[row] = _FixedParts(shown, closeness, written_here, _standing(shown, today), doubt)
        return self._fixed_parts[row]


def rank(workspace: Workspace, query: str, view: View, least_coverage: float = 0) -> Ranked:
    candidates = view.once(_Candidates)
    by_row = candidates.by_row
    if not by_row:
        return Ranked([])
    text = workspace.index.text
    path = view.targets[0].path
    is_an_error = is_like_an_error(query)
    words = view.source.measure(lambda keywords: signals.measure(keywords, query, path, by_row, is_an_error))
    exacts = _exact_matches(query, candidates, words)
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


def _exact_matches(query: str, candidates: _Candidates, words: WordSignals) -> dict[int, float]:
    found = dict.fromkeys(words.bm25, 0.0)
    if names := exact.identifiers(query):
        for row in words.bm25:
            text = whole_text(candidates.by_row[row].entry)
            present = sum(name in text for name in names)
            found[row] = _IDENTIFIERS * min(1, present / min(len(names), _ENOUGH_IDENTIFIERS))
    symptoms = {row: symptom for row in words.bm25 if (symptom := candidates.symptoms.get(row))}
    for row in exact.same_errors(symptoms, exact.normalised(query)):
        found[row] += _SAME_ERROR
    return found


def _scored(
    candidates: _Candidates, words: WordSignals, exacts: dict[int, float], cosines: list[float] | None, today: str
) -> list[Hit]:
    """Best first, then by id."""
    bm25, about_path = words.bm25, words.path
    if cosines:
        rows = candidates.rows_by_id
        per_bm25 = _PER_BM25
    else:
        rows = [row for row in candidates.rows_by_id if row in bm25]
        per_bm25 = _BEST_BY_WORDS / (max(bm25.values(), default=0) or 1)
    cosine_of = dict(zip(candidates.by_row, cosines, strict=True)) if cosines else {}
    hits = []
    for row in rows:
        by_words = per_bm25 * bm25.get(row, 0)
        cosine = cosine_of.get(row, 0.0)
        exactly = exacts.get(row, 0)
        match = by_words + cosine + exactly
        if match <= 0:
            continue
        shown, closeness, written_here, standing, doubt = candidates.fixed_parts(row, today)
        near = closeness + _PATH * about_path.get(row, 0) + written_here
        if not cosines and match < _MATCH_FOR_FULL_NEARNESS:
            near *= match / _MATCH_FOR_FULL_NEARNESS
        standing -= doubt * match
        hits.append(Hit(shown, Score(match + near + standing, by_words, cosine, exactly, near, standing), ()))
    return sorted(hits, key=attrgetter("score.total"), reverse=True)


def _closeness(candidates: list[Shown]) -> dict[int, float]:
    """What each level of nearness is worth: nothing for the widest, and all for the nearest."""
    levels = sorted({shown.nearness for shown in candidates})
    steps = max(1, len(levels) - 1)
    return {level: _NEARNESS * n / steps for n, level in enumerate(levels)}


def _standing(shown: Shown, today: str) -> float:
    shortest, longest = _LENGTHS_COUNTED
    standing = -_PER_LENGTH * math.log(min(longest, max(shortest, len(shown.entry.body))) / shortest)
    if isinstance(shown, ShownNote):
        standing -= _PER_TRUST_STEP * (1 + distrust(shown.entry) + _age(shown.entry.note.day, today))
    return standing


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
