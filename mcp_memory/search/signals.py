"""What a query's words say about each visible memory."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable

from mcp_memory.index.keywords import Keywords, rarity_of
from mcp_memory.index.terms import query_words, word_terms
from mcp_memory.tuples import NamedTuple

# Rarity is judged within the scope, so memory elsewhere cannot sway the order. A small scope
# is treated as padded with unrelated text, or no word in it would count as rare.
_MIN_POPULATION = 80
_SHORT_QUERY = 6
_MAX_TERMS = 240
_MAX_PATH_TERMS = 12
_MAX_UNHELD = 10
_PATH_OR_POSITION = re.compile(r"[/\\]|\.\w+:\d")


class WordSignals(NamedTuple):
    bm25: dict[int, float]  # by row
    coverage: dict[int, float]  # the share of the query's words that a row holds
    distinctive: dict[int, float]  # for an error: the same by rarity, without paths, positions and the file's words
    path: dict[int, float]  # how much a row speaks of the active file's name, from 0 to 1
    familiarity: float  # the share of the query's words that any visible row holds
    length: int  # of the query, in words


def measure(keywords: Keywords, query: str, path: str, rows: Collection[int], is_an_error: bool) -> WordSignals:
    """`rows` are the visible ones. A set of terms is a mask, with one bit for each."""
    words = query_words(query)
    wanted = list(dict.fromkeys(_terms_of(words)))
    if len(wanted) > _MAX_TERMS:
        wanted = keywords.known(wanted)[-_MAX_TERMS:]
    file_and_folder = " ".join(path.split("/")[-2:])
    from_path = _terms_of(query_words(file_and_folder))[:_MAX_PATH_TERMS]
    terms = list(dict.fromkeys(wanted + from_path))
    bits = {term: 1 << n for n, term in enumerate(terms)}
    held = {row: mask for row, mask in keywords.holders(terms).items() if row in rows}
    masks = Counter(held.values())
    population = max(len(rows), _MIN_POPULATION)
    rarity = _rarities(bits, masks, population)
    bm25 = keywords.scores({term: rarity[term] for term in wanted if term in rarity})

    word_bits = [[bits.get(term, 0) for term in word_terms(word)] for word in words]
    distinctive = {}
    if is_an_error:
        distinctive = _shares(_telling_weights(query, path, rarity, population), bits, held)
    coverage = {mask: _coverage(mask, word_bits) for mask in masks}
    path_weights = [(bits[term], rarity[term]) for term in from_path if term in rarity]
    return WordSignals(
        bm25={row: score for row, score in bm25.items() if row in rows},
        coverage={row: coverage[mask] for row, mask in held.items()},
        distinctive=distinctive,
        path=_about_the_path(path_weights, held),
        familiarity=_coverage(sum(bits[term] for term in rarity), word_bits),
        length=len(words),
    )


def _about_the_path(weights: list[tuple[int, float]], held: dict[int, int]) -> dict[int, float]:
    if not weights:
        return {}
    by_mask = {mask: sum(weight for bit, weight in weights if mask & bit) for mask in set(held.values())}
    most = max(by_mask.values())
    return {row: by_mask[mask] / most for row, mask in held.items()}


def _telling_weights(query: str, path: str, rarity: dict[str, float], population: int) -> dict[str, float]:
    """For the words of an error's message. No answer holds all of a long one, so few unknown words count."""
    message = " ".join(word for word in query.split() if not _PATH_OR_POSITION.search(word))
    own = {word_terms(word)[0] for word in query_words(message) if not word.isdigit() or len(word) > 2}
    telling = own.difference(_terms_of(query_words(path))) or own
    unheard_of = rarity_of(0, population)
    weights = {term: rarity.get(term, unheard_of) for term in sorted(telling)}
    for term in [term for term in weights if term not in rarity][_MAX_UNHELD:]:
        del weights[term]
    return weights


def _shares(weights: dict[str, float], bits: dict[str, int], held: dict[int, int]) -> dict[int, float]:
    """How much of all the weight each row holds."""
    all_weight = sum(weights.values()) or 1
    shares = [(bits.get(term, 0), weight / all_weight) for term, weight in weights.items()]
    by_mask = {mask: sum(share for bit, share in shares if mask & bit) for mask in set(held.values())}
    return {row: by_mask[mask] for row, mask in held.items()}


def _terms_of(words: Iterable[str]) -> list[str]:
    terms: list[str] = []
    for word in words:
        terms += word_terms(word)
    return terms


def _rarities(bits: dict[str, int], masks: Counter[int], population: int) -> dict[str, float]:
    """For the terms that any visible row holds."""
    found = {}
    for term, bit in bits.items():
        holders = sum(count for mask, count in masks.items() if mask & bit)
        if holders:
            found[term] = rarity_of(holders, population)
    return found


def _coverage(mask: int, word_bits: list[list[int]]) -> float:
    """An identifier is covered by its whole self, which is its first term, or by degrees through its parts."""
    found = 0.0
    for bits in word_bits:
        if mask & bits[0]:
            found += 1
        elif len(bits) > 1:
            found += sum(bool(mask & bit) for bit in bits) / len(bits)
    # No answer holds every word of a pasted traceback.
    length = len(word_bits)
    enough = min(length, _SHORT_QUERY + math.sqrt(max(0, length - _SHORT_QUERY)))
    return min(1.0, found / (enough or 1))
