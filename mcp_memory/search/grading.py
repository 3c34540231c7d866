"""Whether the best matches answer a query, or are only the closest that there is. docs/search.md explains it."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from mcp_memory.search.results import Hit
from mcp_memory.search.signals import WordSignals

# Most errors are bugs, which no rule answers, and a long one shares some words with everything.
_LIKE_AN_ERROR = re.compile(
    r"""(?mx) (?:Error|Exception)\b | \bFAIL
    | (?i:\b(?:error|fatal|panic|panicked|warning|failed)\b(?:\[\w+\]|[ ]\w*\d)?: | \btraceback\b)
    | (?i:\bexpected\b.{0,80}\b(?:got|but|received|actual|to[ ](?:be|equal))\b)
    | \w\.[a-z]{1,5}[:(]\d | ,[ ]line[ ]\d | ^[ \t]+at[ ]\S
    | \w:[ ][^:\n]{1,200}\S:[ ]\S  # a chain of causes, as Go and Rust wrap them"""
)
_SHARE_OF_AN_ERROR = 0.19
_HITS_JUDGED = 5
_SHORT_QUERY_WORDS = 3
_KEY_WORD_COVERAGE = 0.5
_CLOSE_IN_MEANING = 0.33
_ENOUGH_WITH_MEANING = 0.27
_WORDS_BESIDE_MEANING = 0.2
_ENOUGH_BY_WORDS = 0.45
_LEAST_MEANING = 0.15


class Grade(Enum):
    ANSWER = auto()
    WEAK = auto()
    NOTHING = auto()


def is_like_an_error(query: str) -> bool:
    return _LIKE_AN_ERROR.search(query) is not None


def speaks_of_the_error(hit: Hit, words: WordSignals) -> bool:
    return words.distinctive.get(hit.shown.entry.row, 0) >= _SHARE_OF_AN_ERROR


def grade(query: str, hits: Sequence[Hit], words: WordSignals, has_meanings: bool) -> Grade:
    """`hits` are scored, best first."""
    best = hits[:_HITS_JUDGED]
    if _answers(query, best, words, has_meanings):
        return Grade.ANSWER
    if any(words.coverage.get(hit.shown.entry.row) or _cosine(hit) >= _LEAST_MEANING for hit in best):
        return Grade.WEAK
    return Grade.NOTHING


def _answers(query: str, best: Sequence[Hit], words: WordSignals, has_meanings: bool) -> bool:
    if not best:
        return False
    if is_like_an_error(query):
        return any(speaks_of_the_error(hit, words) for hit in best)
    coverage = max(words.coverage.values(), default=0)
    if words.length <= _SHORT_QUERY_WORDS and coverage >= _KEY_WORD_COVERAGE:
        return True
    if not has_meanings:
        return coverage + words.familiarity >= _ENOUGH_BY_WORDS
    if max(map(_cosine, best)) >= _CLOSE_IN_MEANING:
        return True
    support = max(_cosine(hit) + _WORDS_BESIDE_MEANING * words.coverage.get(hit.shown.entry.row, 0) for hit in best)
    return support + _WORDS_BESIDE_MEANING * words.familiarity >= _ENOUGH_WITH_MEANING


def _cosine(hit: Hit) -> float:
    return hit.score.semantic if hit.score else 0
