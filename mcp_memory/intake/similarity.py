"""Whether two texts are alike, seem to contradict each other, or are unrelated.

It is a guess from words, so it only decides what a note is shown beside. Nothing is dropped for it.
"""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cache, lru_cache

from mcp_memory.index.terms import STOP_WORDS, word_terms, words
from mcp_memory.search.exact import identifiers
from mcp_memory.tuples import NamedTuple

_NEGATIONS = frozenset(
    {"not", "no", "never", "avoid", "without", "cannot", "instead", "skip", "stop", "except", "unless"}
)
_FILLERS = frozenset({"must", "always", "please", "also", "own", "all", "very", "because", "need", "needs"})
_SYNONYMS = (
    "each every per",
    "use set configure",
    "run execute",
    "fix solve resolve",
    "open create",
    "fail break",
    "remove delete",
)
_CONTRACTED_NOT = re.compile(r"(?i)(?:\bca|\bwo)?n['’]t\b")
_CHINESE_NEGATION = re.compile("[不别勿禁]")
_OPPOSING_PREFIXES = ("un", "non", "dis", "in")
_ORDER_TERMS = frozenset({"befor", "after"})  # as stemmed
_FIRST_UNSPACED = "\u0e00"  # Thai, the first script in Unicode that puts no space between words
# An assignment, a number with its unit, a one-letter flag, a comparison, or a word that works as a setting.
_VALUE = re.compile(
    r"""(?x) \w+[ ]?=[ ]?[\w.]*\w | \d+(?:\.\d+)*(?:[ ]?(?:[kmgt]i?b\b|ms\b|sec|min|hour|day|%))?
    | (?<!\S)-\w\b | (?<=\s)[<>]=?
    | \b(?:true|false|enabled?|disabled?|before|after|first|last|allow|deny|off|least|most|two|three|four|five|ten)\b"""
)

# The share of terms that two texts have in common, and the cosine that makes up for a smaller one.
_RELATED_OVERLAP = 0.55
_RELATED_COSINE = 0.8
_MIN_OVERLAP_WITH_COSINE = 0.3

# Within these limits, two texts are one sentence with words swapped.
_MAX_SWAPS = 2
_MAX_TERMS_IN_A_SWAP = 2
_MAX_DIFFERING_TERMS = 4


class Likeness(StrEnum):
    CONFLICT = "conflict"
    SIMILAR = "similar"


class Gist(NamedTuple):
    sequence: tuple[str, ...]
    terms: frozenset[str]
    values: frozenset[str]  # numbers, switches and names spelled like code
    negated: frozenset[str]


@lru_cache(maxsize=4096)
def gist(text: str) -> Gist:
    sequence: list[str] = []
    negated = set()
    follows_negation = False
    for word in words(_without_contractions(text)):
        if word.lower() in _NEGATIONS:
            follows_negation = True
            continue
        terms = _telling_terms(word)
        if not terms:
            continue
        sequence += terms
        if follows_negation:
            negated.add(terms[0])
            follows_negation = False
    if _CHINESE_NEGATION.search(text):
        negated.add("不")
    return Gist(tuple(sequence), frozenset(sequence), _values(text), frozenset(negated))


@lru_cache(maxsize=20_000)
def terms_in(title: str, body: str) -> tuple[str, ...]:
    """The terms of a note's gist, at a fraction of the time and memory: a proposal needs them of a whole scope."""
    terms: set[str] = set()
    for word in words(_without_contractions(f"{title}\n{body}")):
        terms.update(_telling_terms(word))
    return tuple(terms)


def _without_contractions(text: str) -> str:
    if "'" not in text and "’" not in text:
        return text
    return _CONTRACTED_NOT.sub(" not", text)


@lru_cache(maxsize=20_000)
def _telling_terms(word: str) -> tuple[str, ...]:
    if word.lower() in STOP_WORDS or word.lower() in _FILLERS or word.lower() in _NEGATIONS:
        return ()
    terms = word_terms(word)
    if not terms:
        return ()
    if word[0] >= _FIRST_UNSPACED:
        # Its pairs of characters come first; the single characters after them say little.
        pair_count = max(1, len(word) - 1)
        return terms[:pair_count]
    stem = terms[0]
    return (_synonyms_by_stem().get(stem, stem),)


@cache
def _synonyms_by_stem() -> dict[str, str]:
    """The first word of each group stands for all of it."""
    synonyms = {}
    for group in _SYNONYMS:
        members = group.split()
        for word in members:
            stem = word_terms(word)[0]
            synonyms[stem] = members[0]
    return synonyms


def _values(text: str) -> frozenset[str]:
    values = set(identifiers(text))
    for value in _VALUE.findall(text.lower()):
        values.add(value.replace(" ", ""))
    return frozenset(values)


def overlap(one: Gist, other: Gist) -> float:
    """The share of their terms that both have, from 0 to 1."""
    return shared_terms(one.terms, other.terms)


def shared_terms(one: frozenset[str], other: Collection[str]) -> float:
    total = len(one) + len(other)
    if total == 0:
        return 0.0
    return 2 * len(one.intersection(other)) / total


def compare(new: Gist, old: Gist, cosine: float = 0) -> Likeness | None:
    """None if they are unrelated."""
    shared = overlap(new, old)
    is_related_by_meaning = cosine >= _RELATED_COSINE and shared >= _MIN_OVERLAP_WITH_COSINE
    if shared < _RELATED_OVERLAP and not is_related_by_meaning:
        return None
    if _disagree(new, old):
        return Likeness.CONFLICT
    return Likeness.SIMILAR


def _disagree(new: Gist, old: Gist) -> bool:
    return (
        _differ_in_negation(new, old)
        or _have_opposites(new, old)
        or _differ_in_values(new, old)
        or _differ_in_order(new, old)
        or _have_exchanged_roles(new, old)
        or _have_swapped_words(new, old)
    )


def _differ_in_negation(new: Gist, old: Gist) -> bool:
    if bool(new.negated) != bool(old.negated):
        return True
    negated_in_one = new.negated ^ old.negated
    return bool(negated_in_one & new.terms & old.terms)


def _have_opposites(new: Gist, old: Gist) -> bool:
    """As with "safe" and "unsafe". The stemmer drops a final e from some such words and not from others."""
    in_one_only = {term.rstrip("e") for term in new.terms ^ old.terms}
    for term in new.terms | old.terms:
        for prefix in _OPPOSING_PREFIXES:
            if prefix + term.rstrip("e") in in_one_only:
                return True
    return False


def _differ_in_values(new: Gist, old: Gist) -> bool:
    """Each has a value that the other lacks."""
    return bool(new.values - old.values and old.values - new.values)


def _differ_in_order(new: Gist, old: Gist) -> bool:
    """Whether "A before B" has become "B before A"."""
    for pivot in _ORDER_TERMS & new.terms & old.terms:
        new_left, new_right = _sides(new, pivot)
        old_left, old_right = _sides(old, pivot)
        if new_left & old_right and new_right & old_left:
            return True
    return False


def _sides(text: Gist, pivot: str) -> tuple[set[str], set[str]]:
    """The terms that stand only to the left of `pivot`, and those only to its right."""
    position = text.sequence.index(pivot)
    left = set(text.sequence[:position])
    right = set(text.sequence[position + 1 :])
    return left - right, right - left


def _have_exchanged_roles(new: Gist, old: Gist) -> bool:
    """The same sentence with two terms in each other's place, as in "from A to B" and "from B to A"."""
    if len(new.sequence) != len(old.sequence):
        return False
    changes = {pair for pair in zip(new.sequence, old.sequence, strict=True) if pair[0] != pair[1]}
    return bool(changes) and all((second, first) in changes for first, second in changes)


def _have_swapped_words(new: Gist, old: Gist) -> bool:
    """The same sentence with a word or two swapped, as in "use pnpm" and "use yarn"."""
    if len(new.terms ^ old.terms) > _MAX_DIFFERING_TERMS:
        return False

    swaps = set()
    has_other_edits = False
    matcher = SequenceMatcher(a=new.sequence, b=old.sequence, autojunk=False)
    for edit, new_start, new_end, old_start, old_end in matcher.get_opcodes():
        if edit in ("insert", "delete"):
            has_other_edits = True
        elif edit == "replace":
            new_terms = new.sequence[new_start:new_end]
            old_terms = old.sequence[old_start:old_end]
            if max(len(new_terms), len(old_terms)) > _MAX_TERMS_IN_A_SWAP:
                return False
            swaps.add((new_terms, old_terms))

    is_only_rearranged = new.terms == old.terms and has_other_edits
    return 0 < len(swaps) <= _MAX_SWAPS and not is_only_rearranged
