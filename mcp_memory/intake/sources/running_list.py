"""Entries that were added one after another with no headings between: dated bullets, lead-ins or paragraphs."""

import re
import statistics

from mcp_memory.intake.sources import wording
from mcp_memory.intake.sources.page import BlockKind, PageBlock, SourcePage
from mcp_memory.intake.sources.record import day_in
from mcp_memory.tuples import NamedTuple

_MIN_ENTRIES = 3
_FULL_CHARS = 140  # an entry as long as this gives its own context
_SHORT_CHARS = 80
_OPENS_WITH_A_DAY = re.compile(r"\W*\d{4}-\d\d-\d\d")
_LEAD_IN = re.compile(r"(?:[-*+] +|\d+[.)] +)?(?:\*\*[^*\n]+\*\*|[^.:\n]{2,80}:\s|.*:[*_]*$)", re.MULTILINE)
_REFERS_BACK = re.compile(
    r"(?i)\W*(?:th(?:is|at|ese|ose|en|erefore|ey)|it|so|but|and|also|however|instead|otherwise|for example)\b"
)


class ListEntry(NamedTuple):
    start: int
    stop: int
    day: str | None
    has_a_lead_in: bool


def entries_in(page: SourcePage, start: int, stop: int) -> list[ListEntry]:
    """Each with what belongs to it: the bullets below a lead-in, its code, its "Why" and its "Fix"."""
    blocks = page.blocks(start, stop)
    entries: list[ListEntry] = []
    opener = None
    for block in blocks:
        if opener and _continues(page, block, opener, blocks[0]):
            entries[-1] = entries[-1]._replace(stop=block.stop)
            continue
        opener = block
        line = page.lines[block.start]
        entries.append(ListEntry(block.start, block.stop, _day_of(line), bool(_LEAD_IN.match(line))))
    return entries


def _continues(page: SourcePage, block: PageBlock, opener: PageBlock, first: PageBlock) -> bool:
    line = page.lines[block.start]
    if block.kind == BlockKind.OTHER:
        return True
    label = wording.label_of(line)
    if wording.names_a_part(label):
        # Where the first entry opens with "Problem", so does each of the others.
        return label != wording.label_of(page.lines[first.start])
    if _OPENS_WITH_A_DAY.match(line):
        return False
    if block.kind == BlockKind.PARAGRAPH:
        return bool(_REFERS_BACK.match(line)) or page.text(opener.start, block.start).endswith(":")
    return block.kind != opener.kind


def _day_of(line: str) -> str | None:
    """Only a day in its lead-in is the entry's own."""
    if _OPENS_WITH_A_DAY.match(line):
        return day_in(line)
    lead_in = _LEAD_IN.match(line)
    return day_in(lead_in[0]) if lead_in else None


def are_dated(page: SourcePage, entries: list[ListEntry]) -> bool:
    """Short ones are the timeline of one event, unless they tell of work."""
    dated = [entry for entry in entries if entry.day]
    if len(dated) < _MIN_ENTRIES or 2 * len(dated) <= len(entries):
        return False
    texts = [page.text(entry.start, entry.stop) for entry in dated]
    return _usual_size(page, dated) >= _SHORT_CHARS or 2 * sum(map(wording.tells_of_work, texts)) > len(texts)


def are_full(page: SourcePage, entries: list[ListEntry]) -> bool:
    return len(entries) >= _MIN_ENTRIES and _usual_size(page, entries) >= _FULL_CHARS


def are_marked_off(page: SourcePage, entries: list[ListEntry]) -> bool:
    """Whether bullets or lead-ins part them. Plain paragraphs and numbered steps may be one account."""
    marked = [one for one in entries if one.has_a_lead_in or page.lines[one.start].startswith(("- ", "* ", "+ "))]
    return are_full(page, entries) and 2 * len(marked) > len(entries)


def are_advice(page: SourcePage, entries: list[ListEntry]) -> bool:
    advice = [entry for entry in entries if wording.gives_advice(page.text(entry.start, entry.stop))]
    return 3 * len(advice) >= 2 * len(entries)


def with_short_neighbours_joined(page: SourcePage, entries: list[ListEntry]) -> list[ListEntry]:
    joined: list[ListEntry] = []
    follows_a_short_one = False
    for entry in entries:
        is_short = len(page.text(entry.start, entry.stop)) < _SHORT_CHARS
        if is_short and follows_a_short_one and entry.day == joined[-1].day:
            joined[-1] = joined[-1]._replace(stop=entry.stop)
        else:
            joined.append(entry)
        follows_a_short_one = is_short
    return joined


def _usual_size(page: SourcePage, entries: list[ListEntry]) -> float:
    return statistics.median(len(page.text(entry.start, entry.stop)) for entry in entries)
