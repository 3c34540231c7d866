"""Old lines against new ones, with the words that changed, and which of them to show first."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import groupby

from mcp_memory.tuples import NamedTuple

# Indentation counts as a word. Other spaces do not, so that a paragraph can be wrapped anew.
_WORD = re.compile(r"^\s+|\w+|\S")
# Matching takes time by the product of the two lengths.
_LINES_AT_ONCE = 5_000
_MOST_WORD_PAIRS = 2_000**2
_CONTEXT_ROWS = 3
_ROWS_AT_FIRST = 40
_SHORTEST_FOLD = 5

Mark = tuple[int, int]  # where changed words start and stop in a line


class Sign(StrEnum):
    SAME = " "
    OLD = "-"
    NEW = "+"


class Row(NamedTuple):
    sign: Sign
    number: int  # in the old text if only that has the line, else in the new one
    text: str
    marks: Sequence[Mark] = ()


class Stretch(NamedTuple):
    """Some rows, by their positions."""

    start: int
    stop: int
    is_folded: bool


class _Word(NamedTuple):
    text: str
    line: int
    start: int


def numbered(lines: Sequence[str], first: int, sign: Sign = Sign.SAME) -> list[Row]:
    return [Row(sign, number, line) for number, line in enumerate(lines, first)]


def compared(old: Sequence[str], new: Sequence[str], old_first: int = 1, new_first: int = 1) -> list[Row]:
    """Every line of both, in order."""
    rows = []
    for is_same, in_old, in_new in _blocks(old, new):
        if is_same:
            rows += numbered(new[in_new], new_first + in_new.start)
            continue
        removed = numbered(old[in_old], old_first + in_old.start, Sign.OLD)
        added = numbered(new[in_new], new_first + in_new.start, Sign.NEW)
        rows += _with_marks(removed, added)
    return rows


def _blocks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Huge files are matched a window at a time. Each starts where the last match ended."""
    old_at = new_at = 0
    while old_at < len(old) or new_at < len(new):
        old_stop, new_stop = old_at + _LINES_AT_ONCE, new_at + _LINES_AT_ONCE
        steps = _steps(old[old_at:old_stop], new[new_at:new_stop])
        is_last = old_stop >= len(old) and new_stop >= len(new)
        # What differs at a window's end may have its match in the next.
        if not is_last and len(steps) > 1 and steps[-1][0] != "equal":
            steps.pop()
        for action, old_from, old_to, new_from, new_to in steps:
            in_old, in_new = slice(old_at + old_from, old_at + old_to), slice(new_at + new_from, new_at + new_to)
            yield action == "equal", in_old, in_new
        old_at, new_at = in_old.stop, in_new.stop


def _steps(old: Sequence[str], new: Sequence[str]) -> list[tuple[str, int, int, int, int]]:
    if old == new:
        return [("equal", 0, len(old), 0, len(new))]
    return list(SequenceMatcher(None, old, new).get_opcodes())


def _with_marks(removed: list[Row], added: list[Row]) -> list[Row]:
    if not removed or not added:
        return removed + added
    old_words, new_words = _words(removed), _words(added)
    if len(old_words) * len(new_words) > _MOST_WORD_PAIRS:
        return removed + added
    old_changed, new_changed = [], []
    matcher = SequenceMatcher(None, [word.text for word in old_words], [word.text for word in new_words], False)
    for action, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if action != "equal":
            old_changed.append(old_words[old_from:old_to])
            new_changed.append(new_words[new_from:new_to])
    return _marked(removed, old_changed) + _marked(added, new_changed)


def _words(rows: list[Row]) -> list[_Word]:
    words = []
    for line, row in enumerate(rows):
        words += [_Word(found[0], line, found.start()) for found in _WORD.finditer(row.text)]
    return words


def _marked(rows: list[Row], runs: list[list[_Word]]) -> list[Row]:
    marks: list[list[Mark]] = [[] for _ in rows]
    for run in runs:
        for line, in_line in groupby(run, key=lambda word: word.line):
            words = list(in_line)
            marks[line].append((words[0].start, words[-1].start + len(words[-1].text)))
    return [row._replace(marks=own) for row, own in zip(rows, marks, strict=True)]


def stretches(rows: Sequence[Row]) -> list[Stretch]:
    """All the rows, as those to show at first and those to fold. Changes come before the rest."""
    shown = _first_shown(rows)
    found: list[Stretch] = []
    for is_shown, run in groupby(range(len(rows)), key=shown.__contains__):
        positions = list(run)
        start = positions[0]
        is_folded = not is_shown and len(positions) >= _SHORTEST_FOLD
        if found and found[-1].is_folded == is_folded:
            start = found.pop().start
        found.append(Stretch(start, positions[-1] + 1, is_folded))
    return found


def _first_shown(rows: Sequence[Row]) -> set[int]:
    if len(rows) <= _ROWS_AT_FIRST or not count_changed(rows):
        return set(range(_ROWS_AT_FIRST))
    shown: set[int] = set()
    for position, row in enumerate(rows):
        if row.sign != Sign.SAME and len(shown) < _ROWS_AT_FIRST:
            shown.update(range(max(0, position - _CONTEXT_ROWS), position + _CONTEXT_ROWS + 1))
    return shown


def count_changed(rows: Sequence[Row]) -> int:
    return sum(row.sign != Sign.SAME for row in rows)
