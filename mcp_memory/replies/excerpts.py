"""Shortening a long text to the part that matters."""

import re
from collections import Counter
from itertools import pairwise

from mcp_memory.text.patterns import LazyPattern

_SENTENCE_OR_LINE = LazyPattern(r"[^\n]*?(?:[.!?。](?=\s)|\n|$)\s*")
_FENCE = r"(?m)^\s*```"
_MAX_PIECE_CHARS = 160
_MIN_AVERAGE_PIECE_CHARS = 8  # bounds the work on a text of very short lines
_MAX_WORD_CHARS = 30


def excerpt(text: str, limit: int, query: str = "", heading: str = "") -> str:
    """At most about `limit` characters: the start, or the first sentence and the stretch with most of the query."""
    if len(text) <= limit:
        return text
    opening = ""
    start = _best_start(text, limit, query, heading) if query else 0
    if start:
        opening = _opening(text, limit // 3)
        start = _best_start(text, limit - len(opening), query, heading)
    if start <= len(opening):
        opening, start = "", 0
    end = _end(text, start, limit - len(opening))

    shown = text[start:end].rstrip()
    if start > 0:
        shown = "…" + shown
    if end < len(text):
        shown += "…"
    # An excerpt of a code block stays a closed code block.
    if _is_inside_fence(text, start):
        shown = "```\n" + shown
    if _is_inside_fence(text, end):
        shown += "\n```"
    return opening + shown


def _opening(text: str, room: int) -> str:
    """The first sentence, which often says what all the rest is, as "Never run these:" does."""
    first = _SENTENCE_OR_LINE.match(text)
    if not first or len(first[0]) > room or re.match(_FENCE, text):
        return ""
    return first[0].rstrip() + "\n"


def _end(text: str, start: int, limit: int) -> int:
    """At a line break or else a space, if the last quarter of the excerpt has one."""
    end = start + max(limit, 1)
    if end >= len(text):
        return end
    last_quarter = start + limit * 3 // 4
    for separator in ("\n", " "):
        position = text.rfind(separator, last_quarter, end)
        if position > start:
            return position
    return end


def _is_inside_fence(text: str, position: int) -> bool:
    fences = re.findall(_FENCE, text[:position])
    return len(fences) % 2 == 1


def _best_start(text: str, limit: int, query: str, heading: str) -> int:
    starts = _piece_starts(text)
    *pieces, in_heading = _query_terms_by_piece(f"{text}{heading}", [*starts, len(text)], query)
    # The text is then no better a match than its heading, under which the instruction comes first.
    if in_heading and all(piece <= in_heading for piece in pieces):
        return 0
    focus = _richest_stretch(starts, pieces, limit)
    if focus is None:
        focus = max(0, text.lower().find(query.lower()))

    # Some of what leads up to it is shown too, and more where the text ends early. A lead-in needs what follows.
    lead_in = 0 if _is_a_lead_in(text, focus) else limit // 5
    earliest = min(focus - lead_in, len(text) - limit)
    candidates = [start for start in starts if earliest <= start <= focus]
    return min(candidates, default=focus)


def _is_a_lead_in(text: str, position: int) -> bool:
    sentence = _SENTENCE_OR_LINE.match(text, position)
    return sentence is not None and sentence[0].rstrip("*_ \n").endswith((":", "\uff1a"))


def _piece_starts(text: str) -> list[int]:
    """Where an excerpt may start: at each sentence and line, and between the words of a long one."""
    starts = []
    for sentence in _SENTENCE_OR_LINE.finditer(text):
        if not sentence[0]:
            continue
        starts.append(sentence.start())
        for position in range(sentence.start() + _MAX_PIECE_CHARS, sentence.end(), _MAX_PIECE_CHARS):
            starts.append(_next_word(text, position))
    return starts


def _next_word(text: str, position: int) -> int:
    space = text.find(" ", position, position + _MAX_WORD_CHARS)
    if space == -1:
        return position
    return space + 1


def _query_terms_by_piece(text: str, starts: list[int], query: str) -> list[set[str]]:
    # It loads tantivy, which a hook cannot afford and, having no query, does not need.
    from mcp_memory.index.terms import query_terms, terms

    wanted = set(query_terms(query))
    pieces = []
    for start, end in pairwise([*starts, len(text)]):
        pieces.append(wanted.intersection(terms(text[start:end])))
    return pieces


def _richest_stretch(starts: list[int], pieces: list[set[str]], limit: int) -> int | None:
    """The start of the stretch that holds most of the query's terms; None if the text has none."""
    weights = _weights(pieces)
    stretch_chars = limit * 2 // 3
    max_pieces = limit // _MIN_AVERAGE_PIECE_CHARS

    best_start = None
    best_score = 0.0
    for first, start in enumerate(starts):
        if not pieces[first]:
            continue
        found: set[str] = set()
        for index in range(first, min(len(starts), first + max_pieces)):
            if starts[index] < start + stretch_chars:
                found |= pieces[index]
        # Sorted, since the order of a sum of floats can decide a tie.
        score = sum(weights[term] for term in sorted(found))
        if score > best_score:
            best_start = start
            best_score = score
    return best_start


def _weights(pieces: list[set[str]]) -> dict[str, float]:
    """A term that the whole text is full of says little about where to look."""
    counts: Counter[str] = Counter()
    for piece in pieces:
        counts.update(piece)
    return {term: 1 / (1 + count) ** 0.5 for term, count in counts.items()}
