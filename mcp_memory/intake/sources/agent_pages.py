"""The kinds of page that agents keep: an index, a page on one subject, a list of lessons, and a day's log."""

import os
import re
from collections.abc import Iterator

from mcp_memory.intake import write_ups
from mcp_memory.intake.sources import cutting, filler, leftovers, signs_of_work, stated, work_records
from mcp_memory.intake.sources.page import SourcePage, bare, spoken
from mcp_memory.intake.sources.record import ForeignMemory, Found, Omission, SourceFile, as_title, day_in
from mcp_memory.notes.record import Kind

_INDEX_LINE = re.compile(r"(?m)^[ \t]*[-*|][ \t*]*(?:\[[^\]\n]*\]\(|`)(?P<file>[^)`\n]*\.md)[)`].*$")
_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*] |\|).*$")
_TABLE_HEAD = re.compile(r"(?m)^\|.*\n\|[-:| ]+$")
_PAGE_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.md\b")
_ENTRY_SEPARATOR = re.compile(r"(?m)^[ \t]*§[ \t]*$")
_HEADING_ABOUT_THE_USER = re.compile(
    r"(?i)\b(?:(?:user|personal|my|owner|human|communication|response)(?:'s)? (?:\w+ )?"
    r"(?:preferences?|profile|style|info)|about (?:me|the user|(?:my|your) human))\b|^\W*(?:preferences|user)\W*(?::|$)"
)
_TASTE = re.compile(
    r"(?i)^\W*(?:(?:the )?user(?: \w+ly)? |I )(?:prefer|like|dislike|hate|love|want|does(?:n't| not) (?:like|want))s?\b"
    r"|^\W*(?:prefers|likes|dislikes|hates|wants)\b"
)


def read(file: SourceFile) -> Iterator[Found]:
    day = day_in(file.stem[: len("YYYY-MM-DD")])
    if day and not _is_a_dated_lesson(file):
        page = SourcePage(file.text)
        yield from leftovers.added_to(_log(page, day), page)
        return
    is_a_list = file.stem.upper() == "MEMORY"
    text = file.text
    if is_a_list:
        text = _without_links_to_siblings(file)
    entries = _ENTRY_SEPARATOR.split(text)
    is_empty = True
    for entry in entries:
        page = SourcePage(entry)
        title = page.value("description", "title", "name") or page.top.heading or spoken(file.stem)
        if len(entries) == 1 and not is_a_list and _is_a_record(file, page):
            yield from leftovers.added_to(work_records.read(file, page, title), page)
            return
        if len(entries) > 1:
            parts = cutting.topic(page, page.top.heading or cutting.first_sentence(entry))
            items: Iterator[ForeignMemory] = (part._replace(lines=None) for part in parts)
        elif is_a_list or write_ups.genre_of(file.stem + ".md"):
            items = cutting.collection(page, title)
        else:
            items = cutting.topic(page, title)
        for item in leftovers.added_to(items, page):
            is_empty = False
            if not isinstance(item, ForeignMemory):
                yield item
                continue
            if file.stem.upper() == "USER" or page.value("type") == "user" or is_a_taste(item):
                item = item._replace(kind=Kind.PREFERENCE)
            yield filler.left_out_if_filler(stated.with_its_subjects(item))
    if is_empty and text != file.text:
        yield Omission("It is an index of the other files.")


def _is_a_dated_lesson(file: SourceFile) -> bool:
    """A day's log has no subject in its name, or tells of more than advice."""
    return bool(bare(file.stem)) and signs_of_work.is_mostly_advice(SourcePage(file.text))


def _is_a_record(file: SourceFile, page: SourcePage) -> bool:
    return work_records.is_one(file, page) and not work_records.finds_a_cause(file)


def is_a_taste(item: ForeignMemory) -> bool:
    return bool(_HEADING_ABOUT_THE_USER.search(item.title) or _TASTE.match(item.title) or _TASTE.match(item.body))


def _without_links_to_siblings(file: SourceFile) -> str:
    """A line that points to a file which is imported too would only repeat it."""

    def is_imported(name: str) -> bool:
        return os.path.normpath(os.path.join(os.path.dirname(file.location), name)) in file.siblings

    items = _ITEM.findall(_TABLE_HEAD.sub("", file.text))
    # Where every item names one, it does not matter how or where in the line.
    if len(items) > 1 and all(any(map(is_imported, _PAGE_NAME.findall(item))) for item in items):
        return _ITEM.sub("", file.text)
    return _INDEX_LINE.sub(lambda line: "" if is_imported(line["file"]) else line[0], file.text)


def _log(page: SourcePage, day: str) -> Iterator[ForeignMemory]:
    """One entry for each of the day's main headings."""
    top = page.top
    runs = [(top.heading, top.body_start, top.own_stop)]
    runs += [(child.heading, child.body_start, child.stop) for child in top.children]
    if cutting.is_one_lesson(page, top):
        runs = [(top.heading, top.body_start, top.stop)]
    for heading, start, stop in runs:
        text = page.text(start, stop)
        if cutting.has_content(text):
            title = heading if bare(heading) else cutting.first_sentence(text)
            for part in cutting.in_parts(text):
                yield ForeignMemory(as_title(title), part, Kind.LOG, day)
