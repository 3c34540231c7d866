"""A team's own write-ups: solutions, decision records, a memory bank, troubleshooting guides and lessons."""

import re
from collections.abc import Iterator

from mcp_memory.intake.sources import agent_pages, cutting, decision_log, filler, stated, work_records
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
_NOT_IN_FORCE = re.compile(r"(?i)^\W*(super[sc]eded|deprecated|rejected|withdrawn|obsolete|replaced|abandoned)\b")
_REPLACED = re.compile(r"(?im)^[^\w\n]*(?:this \w+ (?:is|was|has been) )?(super[sc]eded)[ *_-]+by\b\W*(?!none|n/a)\w")
_CHECKBOXES = re.compile(r"(?:[\s*_|-]*\[[ xX]?\](?!\().*)+")
_TICKED = re.compile(r"\[[xX]\]([^\[\n]*)")
_UNTICKED = re.compile(r"\[ ?\].*")
_DATE = re.compile(r"(?im)^\W*date\W.*")
_SIGNPOSTS = re.compile(
    r"(?:table of )?contents|see also|references|related(?: \w+)?|(?:additional |other )?resources|further reading"
    r"|(?:getting|get|need|still need|still having|still)(?: more| further)? (?:help|issues|stuck|problems)|template"
    r"|(?:issue|bug) reporting|(?:how to )?report(?:ing)? (?:an? |new )*(?:issue|bug|problem)s?"
)
_OPENING_LINES = 25
_POINTS_ELSEWHERE = "It only points elsewhere."


def _read(file: SourceFile) -> Iterator[Found]:
    page = SourcePage(file.text)
    genre = genre_of(file.path or file.location) or _genre_by_content(page)
    title = page.value("title") or page.top.heading or spoken(file.stem)
    if file.siblings and _SCAFFOLD.fullmatch(file.stem):
        yield Omission("It is an index or a template.")
    elif file.siblings and genre == Genre.MEMORY_BANK and _PASSING_STATE.fullmatch(file.stem):
        yield Omission("It tells of work in progress, which soon changes.")
    elif genre != Genre.DECISION and decision_log.is_one(file.stem, page):
        yield from map(_decision, decision_log.read(page, title))
    elif genre == Genre.MEMORY_BANK and (work_records.day_in_its_name(file) or work_records.is_one(file, page)):
        if work_records.finds_a_cause(file):
            yield from _write_up(file, page, Genre.SOLUTION, title)
        else:
            yield from work_records.read(file, page, title)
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
                yield Omission(_POINTS_ELSEWHERE, item.title)
            else:
                yield filler.left_out_if_filler(stated.with_its_subjects(item))


def _genre_by_content(page: SourcePage) -> Genre | None:
    if any(bare(child.heading) in ("decision", "decision outcome") for child in page.top.children):
        return Genre.DECISION
    if page.values("symptom", "symptoms") or cutting.is_one_lesson(page, page.top):
        return Genre.SOLUTION
    if any(cutting.is_one_lesson(page, child) for child in page.top.children):
        return Genre.LESSONS
    return None


def _decision(item: ForeignMemory) -> Found:
    if state := _retired_in(item.body):
        return Omission(f"It is {state}.", item.title)
    found = filler.left_out_if_filler(stated.with_its_subjects(item))
    if isinstance(found, ForeignMemory) and found.kind == Kind.FACT:
        return found._replace(kind=Kind.DECISION)
    return found


def _lesson(item: ForeignMemory) -> Found:
    if item.kind == Kind.LOG:
        return item
    item = stated.with_its_subjects(item)
    if _SIGNPOSTS.fullmatch(bare(item.title.split(": ")[0])):
        return Omission(_POINTS_ELSEWHERE, item.title)
    symptom = symptom_of(item.title, item.body, [])
    if symptom:
        return item._replace(kind=Kind.DEBUGGING, symptom=symptom)
    if cutting.is_a_list_of_links(item.body):
        return Omission(_POINTS_ELSEWHERE, item.title)
    if agent_pages.is_a_taste(item):
        return item._replace(kind=Kind.PREFERENCE)
    return filler.left_out_if_filler(item)


def _write_up(file: SourceFile, page: SourcePage, genre: Genre, title: str) -> Iterator[Found]:
    body = page.text(page.top.body_start, page.top.stop)
    opening = "\n".join(page.text(0, len(page.lines)).split("\n")[:_OPENING_LINES])
    if state := _retired_as(page, opening):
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


def _retired_as(page: SourcePage, opening: str) -> str | None:
    for found in [*map(_NOT_IN_FORCE.match, page.values("status")), _REPLACED.search(_UNTICKED.sub("", opening))]:
        if found:
            return found[1].lower()
    if state := _retired_in("\n".join(page.lines)):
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
