"""Sentences of different rule files that seem to tell an agent opposite things.

Most alike sentences in two files are paraphrases, so being alike and different is not enough here.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from mcp_memory.guards.prohibitions import SPAN, Sentence, is_prohibition
from mcp_memory.intake.similarity import Gist, gist, overlap
from mcp_memory.tuples import NamedTuple

_REFUSED = re.compile(
    rf"(?i)\b(?:never|not|don['’]t|avoid|instead of) (?:(?:use|run|call|using) )?{SPAN}"
    r"(?! (?:with\w*|for|to|in|on|as)\b)"
)
_ADVISED = re.compile(rf"(?i)\b(?:use|run|call|prefer) {SPAN}")
_INSTRUCTION = re.compile(
    r"(?i)\b(?:use|run|always|must|should|prefer|keep|write|indent|limit|max\w*|at (?:most|least))\b"
)
_NUMBER = re.compile(r"(?<![\w.#])\d+(?:\.\d+)*")
_MAX_SENTENCES = 5000
_MAX_USES_OF_A_TERM = 100  # one that is in more sentences pairs none of them
_MIN_OVERLAP = 0.7
_MIN_OVERLAP_OF_A_SWAP = 0.5
_MAX_SWAPPED_TERMS = 3


class _Claim(NamedTuple):
    sentence: Sentence
    gist: Gist
    refused: set[str]
    advised: set[str]
    is_instruction: bool


def disagreements(sentences: Sequence[Sentence]) -> list[tuple[Sentence, Sentence]]:
    """The most alike first. Each sentence is in one pair at most."""
    files_saying = defaultdict(set)
    for sentence in sentences:
        files_saying[sentence.text].add(sentence.rule.file.real)
    claims = list(map(_claim, sentences[:_MAX_SENTENCES]))
    found = []
    for one, other in _sharing_terms(claims):
        # Where one file says both things, as a copy of the other does, they are meant to stand together.
        is_in_one_file = files_saying[one.sentence.text] & files_saying[other.sentence.text]
        if not is_in_one_file and _disagree(one, other):
            found.append((one, other))
    pairs = []
    used: set[str] = set()
    for one, other in sorted(found, key=lambda pair: -overlap(pair[0].gist, pair[1].gist)):
        texts = one.sentence.text, other.sentence.text
        if used.isdisjoint(texts):
            used.update(texts)
            pairs.append((one.sentence, other.sentence))
    return pairs


def _claim(sentence: Sentence) -> _Claim:
    text = sentence.text
    advised = {found[1] for found in _ADVISED.finditer(text) if not _is_negated(text[: found.start()])}
    is_instruction = is_prohibition(sentence) or bool(_INSTRUCTION.search(re.sub(SPAN, "", text)))
    return _Claim(sentence, gist(text), set(_REFUSED.findall(text)), advised, is_instruction)


def _is_negated(lead: str) -> bool:
    clause = re.split(r"[,;:—|]", lead)[-1]
    return bool(re.search(r"(?i)\b(?:never|not|avoid)\b|n['’]t\b", clause))


def _disagree(one: _Claim, other: _Claim) -> bool:
    if _advises_the_refused(one, other) or _advises_the_refused(other, one):
        return True
    if not (one.is_instruction and other.is_instruction):
        return False
    if bool(one.gist.negated) == bool(other.gist.negated):
        return _differ_in_one_choice(one, other)
    negated = one.gist.negated | other.gist.negated
    return overlap(one.gist, other.gist) >= _MIN_OVERLAP and negated <= one.gist.terms & other.gist.terms


def _advises_the_refused(one: _Claim, other: _Claim) -> bool:
    """To refuse `npm` is to refuse `npm install` too."""
    return any(f"{advised} ".startswith(f"{refused} ") for advised in one.advised for refused in other.refused)


def _differ_in_one_choice(one: _Claim, other: _Claim) -> bool:
    """The same instruction with another number, or with another word in one place."""
    shared = overlap(one.gist, other.gist)
    numbers, other_numbers = (set(_NUMBER.findall(claim.sentence.text)) for claim in (one, other))
    if shared >= _MIN_OVERLAP and numbers - other_numbers and other_numbers - numbers:
        return True
    if len(one.gist.terms ^ other.gist.terms) > _MAX_SWAPPED_TERMS:
        return False
    matcher = SequenceMatcher(a=one.gist.sequence, b=other.gist.sequence, autojunk=False)
    edits = [edit for edit, *_ in matcher.get_opcodes() if edit != "equal"]
    return edits == ["replace"] and shared >= _MIN_OVERLAP_OF_A_SWAP


def _sharing_terms(claims: Sequence[_Claim]) -> Iterator[tuple[_Claim, _Claim]]:
    users: defaultdict[str, list[int]] = defaultdict(list)
    for position, claim in enumerate(claims):
        if not (claim.is_instruction or claim.advised or claim.refused):
            continue
        earlier: set[int] = set()
        for term in claim.gist.terms:
            if len(users[term]) < _MAX_USES_OF_A_TERM:
                earlier.update(users[term])
                users[term].append(position)
        yield from ((claims[each], claim) for each in sorted(earlier - {position}))
