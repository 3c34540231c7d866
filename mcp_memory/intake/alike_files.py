"""The source files that read most like a text, for one that names no path and too few names from the code."""

import heapq
import math
from collections import Counter, defaultdict
from functools import cached_property

from mcp_memory.index.keywords import rarity_of
from mcp_memory.index.terms import STOP_WORDS, terms, word_terms, words
from mcp_memory.intake.layout import RepoLayout

_MAX_FILES = 10_000
_TITLE_WEIGHT = 4
_PATH_WEIGHT = 1.5
_LENGTH_DAMPING = 0.9
_VOTERS = 8
_MAJORITY = 7  # with fewer, more notes are hidden from where they are needed


class AlikeFiles:
    def __init__(self, layout: RepoLayout) -> None:
        self._layout = layout

    def home_of(self, title: str, body: str) -> str:
        """The package or top folder that holds nearly all of those files. Without one, it is the root."""
        votes = Counter(map(self._layout.part_of, self._most_like(title, body)))
        for part, count in votes.most_common(1):
            if count >= _MAJORITY and not self._layout.is_nearly_everything(part):
                return part
        return ""

    def _most_like(self, title: str, body: str) -> list[str]:
        weights = {term: 1 + math.log(count) for term, count in Counter(_telling_terms(body)).items()}
        for term in dict.fromkeys(_telling_terms(title)):
            weights[term] = weights.get(term, 0) + _TITLE_WEIGHT
        scores = self._index.scores(weights)
        return heapq.nlargest(_VOTERS, scores, key=scores.__getitem__)

    @cached_property
    def _index(self) -> "_FileTerms":
        index = _FileTerms()
        if len(self._layout.code) <= _MAX_FILES:
            for path in self._layout.code:
                index.add(path, self._layout.words_in(path))
        return index


def _telling_terms(text: str) -> list[str]:
    return [term for word in words(text) if word.lower() not in STOP_WORDS for term in word_terms(word)]


class _FileTerms:
    def __init__(self) -> None:
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        self._named: defaultdict[str, list[str]] = defaultdict(list)  # the files with the term in their path
        self._lengths: dict[str, int] = {}

    def add(self, path: str, its_words: set[bytes]) -> None:
        if not its_words:
            return
        in_path = set(terms(path))
        in_text = {term for word in its_words for term in word_terms(word.decode())}
        self._lengths[path] = len(in_text)
        for term in in_path:
            self._named[term].append(path)
        for term in in_path | in_text:
            self._holders[term].append(path)

    def scores(self, weights: dict[str, float]) -> dict[str, float]:
        """A long file has many words by chance, so there each counts for less."""
        by_text: defaultdict[str, float] = defaultdict(float)
        by_path: defaultdict[str, float] = defaultdict(float)
        for term, weight in weights.items():
            holders = self._holders.get(term, [])
            if 2 * len(holders) > len(self._lengths):
                continue  # such a word would only rank the files by their length
            gain = weight * rarity_of(len(holders), len(self._lengths))
            for path in holders:
                by_text[path] += gain
            for path in self._named.get(term, []):
                by_path[path] += gain
        usual = sum(self._lengths.values()) / max(1, len(self._lengths)) or 1
        scores = {}
        for path, score in by_text.items():
            damping = math.sqrt(1 - _LENGTH_DAMPING + _LENGTH_DAMPING * self._lengths[path] / usual)
            scores[path] = score / damping + _PATH_WEIGHT * by_path[path]
        return scores
