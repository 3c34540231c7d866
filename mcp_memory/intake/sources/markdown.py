"""A team's own write-ups: solutions, decision records, a memory bank, troubleshooting guides and lessons."""

import re
from collections.abc import Iterator

from mcp_memory.intake.sources import (
    agent_pages,
    cutting,
    decision_log,
    filler,
    leftovers,
    signs_of_work,
    stated,
    work_records,
)
from mcp_memory.intake.sources.page import SourcePage, bare, spoken
from mcp_memory.intake.sources.record import (
    ForeignMemory,
    Found,
    Omission,
    Reader,
    SourceFile,
    SourceListing,
    as_title,
    day_in,
    listing,
    names_below,
)
from mcp_memory.intake.sources.symptoms import symptom_of
from mcp_memory.intake.write_ups import Genre, genre_of, is_markdown
from mcp_memory.notes.record import Kind

_SCAFFOLD = re.compile(r"(?i)readme|_?index|toc|summary|(?:[\w-]+[-_.])?_?template|template[-_.].*")
_PASSING_STATE = re.compile(r"(?i)active[-_]?context|progress|tasks")
_STATUS = re.compile(r"(?im)^(?:#+ +status:?[ \t]*\n\s*|[ \t>*_|-]*status[ \t*_]*[:|])(.+)")
_WHOLLY = r"(?!.*\b(?:in parts?|partly|partial(?:ly)?|except|(?:still|rest|itself) (?:stands|holds|applies|remains))\b)"
_NOT_IN_FORCE = re.compile(
    rf"(?i)^\W*(super[sc]eded|deprecated|rejected|withdrawn|obsolete|replaced|abandoned)\b{_WHOLLY}"
)
_REPLACED = re.compile(
    rf"(?im)^[^\w\n]*(?:this \w+ (?:is|was|has been) )?(super[sc]eded){_WHOLLY}[ *_-]+by\b\W*(?!none|n/a)\w"
)
_WRAPPED = re.compile(r"(?m)^(?!#)(.*[\w,)`*])\n[ \t>]*(?=[a-z]+ (?!by:))")
_CHECKBOXES = re.compile(r"(?:[\s*_|-]*\[[ xX]?\](?!\().*)+")
_TICKED = re.compile(r"\[[xX]\]([^\[\n]*)")
_UNTICKED = re.compile(r"\[ ?\].*")
_DATE = re.compile(r"(?im)^[^\w\n]*date\W.*")
_SIGNPOSTS = re.compile(
    r"(?:table of )?contents|see also|references|related(?: \w+)?|(?:additional |other )?resources|further reading"
    r"|(?:getting|get|need|still need|still having|still)(?: more| further)? (?:help|issues|stuck|problems)|template"
    r"|(?:issue|bug) reporting|(?:how to )?report(?:ing)? (?:an? |new )*(?:issue|bug|problem)s?"
)
_OPENING_LINES = 25
_STOCK_CHARS = 700
_POINTS_ELSEWHERE = "It only points elsewhere."


def _read(file: SourceFile) -> Iterator[Found]:
    page = SourcePage(file.text)
    yield from leftovers.added_to(_by_genre(file, page), page)


def _by_genre(file: SourceFile, page: SourcePage) -> Iterator[Found]:
    genre = genre_of(file.path or file.location) or _genre_by_content(page)
    title = page.value("title") or page.top.heading or spoken(file.stem)
    is_in_a_bank = genre == Genre.MEMORY_BANK
    is_a_record = is_in_a_bank and work_records.is_one(file, page, is_any_day_a_sign=True)
    if file.siblings and _SCAFFOLD.fullmatch(file.stem):
        yield Omission("It is an index or a template.")
    elif file.siblings and is_in_a_bank and _is_passing_state(file, page):
        yield Omission("It tells of work in progress, which soon changes.")
    elif genre != Genre.DECISION and decision_log.is_one(file.stem, page):
        yield from map(_decision, decision_log.read(page, title))
    elif is_in_a_bank and (is_a_record or work_records.day_in_its_name(file)) and work_records.finds_a_cause(file):
        yield from _write_up(file, page, Genre.SOLUTION, title)
    elif is_a_record:
        yield from work_records.read(file, page, title)
    elif genre == Genre.DECISION and _is_the_stock_record(page, title):
        yield Omission("It is the first record that adr-tools writes in every project.")
    elif genre in (Genre.DECISION, Genre.SOLUTION):
        yield from _write_up(file, page, genre, title)
    elif genre in (Genre.TROUBLESHOOTING, Genre.LESSONS):
        yield from map(_lesson, cutting.collection(page, title))
    else:
        items = list(cutting.topic(page, title))
        if len(items) == 1:
            items = [items[0]._replace(lines=None)]
        for item in items:
            if len(items) > 1 and cutting.is_a_list_of_links(item.body):
                yield Omission(_POINTS_ELSEWHERE, item.title, item.body)
            else:
                yield filler.left_out_if_filler(stated.with_its_subjects(item))


def _is_passing_state(file: SourceFile, page: SourcePage) -> bool:
    return bool(_PASSING_STATE.fullmatch(file.stem)) and signs_of_work.are_in(page)


def _is_the_stock_record(page: SourcePage, title: str) -> bool:
    text = page.text(0, len(page.lines))
    return bare(title) == "record architecture decisions" and "Nygard" in text and len(text) <= _STOCK_CHARS


def _genre_by_content(page: SourcePage) -> Genre | None:
    if any(bare(child.heading) in ("decision", "decision outcome") for child in page.top.children):
        return Genre.DECISION
    if page.values("symptom", "symptoms") or cutting.is_one_lesson(page, page.top):
        return Genre.SOLUTION
    if any(cutting.is_one_lesson(page, child) for child in page.top.children):
        return Genre.LESSONS
    return None


def _decision(item: ForeignMemory) -> Found:
    if state := _retired_in(SourcePage(f"\n{item.body}").prose()):
        return Omission(f"It is {state}.", item.title, item.body)
    found = filler.left_out_if_filler(stated.with_its_subjects(item))
    if isinstance(found, ForeignMemory) and found.kind == Kind.FACT:
        return found._replace(kind=Kind.DECISION)
    return found


def _lesson(item: ForeignMemory) -> Found:
    if item.kind == Kind.LOG:
        return item
    item = stated.with_its_subjects(item)
    heading, _, subheading = item.title.partition(": ")
    shows_something = (subheading or item.body.startswith("#")) and "```" in item.body
    if _SIGNPOSTS.fullmatch(bare(heading)) and not shows_something:
        return Omission(_POINTS_ELSEWHERE, item.title, item.body)
    symptom = symptom_of(item.title, item.body, [])
    if symptom:
        return item._replace(kind=Kind.DEBUGGING, symptom=symptom)
    if cutting.is_a_list_of_links(item.body):
        return Omission(_POINTS_ELSEWHERE, item.title, item.body)
    if agent_pages.is_a_taste(item):
        return item._replace(kind=Kind.PREFERENCE)
    return filler.left_out_if_filler(item, is_in_a_guide=True)


def _write_up(file: SourceFile, page: SourcePage, genre: Genre, title: str) -> Iterator[Found]:
    body = page.text(page.top.body_start, page.top.stop)
    opening = page.opening(_OPENING_LINES)
    if state := _retired_as(page):
        yield Omission(f"It is {state}.")
        return
    if not cutting.has_content(body):
        return
    day = day_in(" ".join([*page.values("date", "created", "created_date"), file.stem, *_DATE.findall(opening)]))
    about = (*page.values(*stated.FIELDS), *stated.subjects_in(opening))
    day = day or work_records.day_in_its_name(file)
    item = ForeignMemory(as_title(title), body, Kind.DECISION, day, about=about)
    if genre == Genre.SOLUTION:
        symptom = symptom_of(title, body, page.values("symptom", "symptoms"))
        item = item._replace(kind=Kind.DEBUGGING if symptom else Kind.FACT, symptom=symptom)
    if len(body) > cutting.BODY_CHARS:
        path = file.source.partition(":")[2]
        item = item._replace(body=f"{_shortened(page)}\n\nShortened. The whole text is in {path}.", whole=body)
    yield item


def _retired_as(page: SourcePage) -> str | None:
    # A line that goes on with a sentence says nothing of the whole record.
    prose = _WRAPPED.sub(r"\1 ", page.prose())
    opening = "\n".join(prose.lstrip("\n").split("\n")[:_OPENING_LINES])
    for found in [*map(_NOT_IN_FORCE.match, page.values("status")), _REPLACED.search(_UNTICKED.sub("", opening))]:
        if found:
            return found[1].lower()
    if state := _retired_in(prose):
        return state
    if page.value("superseded_by", "superseded-by").lower() not in ("", "null", "none", "~", "n/a"):
        return "superseded"
    return None


def _retired_in(text: str) -> str | None:
    """Of a row or a list of checkboxes, only those that are ticked count."""
    status = _STATUS.search(text)
    if not status:
        return None
    states = [status[1]]
    if boxes := _CHECKBOXES.match(text, status.start(1)):
        states = _TICKED.findall(boxes[0])
    for found in filter(None, map(_NOT_IN_FORCE.match, states)):
        return found[1].lower()
    return None


def _shortened(page: SourcePage) -> str:
    """Each section gets an equal share of the room, so that the fix at the end is not lost to a long account."""
    top = page.top
    texts = [page.text(top.body_start, top.own_stop)]
    texts += [page.text(child.start, child.stop) for child in top.children]
    room = cutting.BODY_CHARS - 200
    for done, (number, text) in enumerate(sorted(enumerate(texts), key=lambda pair: len(pair[1]))):
        kept = cutting.opening_of(text, max(room // (len(texts) - done) - 12, 0))
        if kept and kept != text:
            kept += "\n```" * (kept.count("```") % 2) + "\n\n[…]"
        texts[number] = kept
        room -= len(kept) + 2
    return "\n\n".join(filter(None, texts))


def _files_in(folder: str) -> SourceListing:
    return listing(folder, names_below(folder), is_markdown)


READER = Reader(_files_in, _read)
