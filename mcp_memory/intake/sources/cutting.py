"""Cutting a page into notes that each stand alone. A problem stays with its cause and its fix."""

import re
import statistics
import textwrap
from collections.abc import Iterator

from mcp_memory.intake.sources import running_list, wording
from mcp_memory.intake.sources.page import PageSection, SourcePage, bare, spoken
from mcp_memory.intake.sources.record import TITLE_CHARS, ForeignMemory, as_title, day_in
from mcp_memory.notes.record import MAX_BODY_CHARS, Kind
from mcp_memory.rules import markdown

# Dates are written out later, which needs room.
BODY_CHARS = MAX_BODY_CHARS - 500
_FULL_BULLET_CHARS = 140  # a bullet as long as this gives its own context
_SECTION_CHARS = 2 * _FULL_BULLET_CHARS
_STATEMENT_CHARS = 30
_CATEGORY_WORDS = 3
_CONTEXT_CHARS = 60
_MANY_LESSONS = re.compile(r"\b(?:problem|issue|error|mistake|lesson)s\b")
_MARKER = re.compile(r"\A\s*[-*+] +")
_BOLD_START = re.compile(r"\*\*((?:(?!\*\*).){25,})\*\*", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[\w`)]{2}[.!?])\s|。|\n\s*(?:\n|[-*] |```)")
NUMBERING = re.compile(r"\A\d{1,3}[.)] +")
_TICKET = re.compile(r"\W*[A-Z]{2,}-\d+\b")
_LEADING_DAY = re.compile(r"\A\W*\d{4}-\d\d-\d\d[^\w`]*")
_NO_CONTENT = re.compile(r"(?m)^(?:#{1,6} .*|[^\w\n]*(?:\[[^\]\n]*\](?:\([^)\n]*\))?|_\(.*\)_)[^\w\n]*)$")
_ASIDE = re.compile(r" \([^()]*\)")
_ONLY_AN_ASIDE = re.compile(r"[\s*_>-]*\([^()`\n]{,40}\)[\s*_.]*")
_LINK = r"(?:\[[^\]\n]*\]\([^)\n]*\)|<?https?://\S+)"
# A link with a label before it, or a caption after it.
_LINK_LINE = re.compile(rf"[\W\d]*(?:[^:\n]{{1,40}}:[\s*_]*)?{_LINK}[*_]*(?:(?::| [-\u2013\u2014]) .{{,60}})?\W*")


def has_content(text: str) -> bool:
    """Whether there is more than headings, comments, bare links and placeholders."""
    rest = _NO_CONTENT.sub("", markdown.without_comments(text))
    return bool(re.search(r"\w", rest)) and not _ONLY_AN_ASIDE.fullmatch(rest)


def is_a_list_of_links(text: str) -> bool:
    """One link with a caption may be a lesson and its source."""
    lines = [line for line in text.split("\n") if re.search(r"\w", line) and not line.startswith("#")]
    if lines and lines[0].rstrip("*_ ").endswith(":"):
        del lines[0]
    return len(lines) > 1 and all(map(_LINK_LINE.fullmatch, lines))


def first_sentence(text: str) -> str:
    text = _MARKER.sub("", text).strip()
    if bold := _BOLD_START.match(text):
        return bold[1]
    return _SENTENCE_END.split(text, 1)[0]


def is_one_lesson(page: SourcePage, section: PageSection) -> bool:
    """Whether its subsections are the parts of one story."""
    parts = [bare(child.heading) for child in section.children if _is_a_part(page, child)]
    is_a_series = len(set(parts)) < len(parts) and len(set(parts)) > 1
    return bool(parts) and not is_a_series and 3 * len(parts) >= len(section.children)


def _is_a_part(page: SourcePage, section: PageSection) -> bool:
    """A heading that recurs names a part, in any language."""
    name = bare(section.heading)
    if section.children and all(_is_a_part(page, child) for child in section.children):
        return False
    is_numbered = bool(re.search(r"\d", section.heading))
    return wording.names_a_part(name) or (page.heading_counts[name] > 1 and not is_numbered)


def topic(page: SourcePage, title: str) -> Iterator[ForeignMemory]:
    """A page on one subject is one note. A long one is cut between its sections, and each note names the subject."""
    top = page.top
    if top is page.root and sum(child.level == 1 for child in top.children) > 1 and not is_one_lesson(page, top):
        yield from fitted(page, 0, top.own_stop, title)
        for child in top.children:
            yield from _packed(page, child, child.heading)
    else:
        yield from _packed(page, top, title)


def _packed(page: SourcePage, section: PageSection, title: str) -> Iterator[ForeignMemory]:
    start = 0 if section is page.top and page.text(0, section.start) else section.body_start
    if not section.children and (entries := _running_on_a_subject(page, start, section.stop)):
        # A page's title that is a whole sentence would leave no room for the entry's own.
        yield from _each_entry(page, entries, title if len(title) <= _CONTEXT_CHARS else "")
        return
    if not section.children or len(page.text(start, section.stop)) <= BODY_CHARS:
        yield from fitted(page, start, section.stop, title)
        return
    # What introduces the subject, and a section too short to stand alone, go with the next one.
    for child in section.children:
        name = below(page, title, child.heading)
        if len(page.text(start, child.stop)) > BODY_CHARS:
            yield from fitted(page, start, child.start, title)
            yield from _packed(page, child, name)
        elif child is section.children[-1] or len(page.text(child.body_start, child.stop)) >= _SECTION_CHARS:
            if _TICKET.match(child.heading):
                # What stands before a ticket is no part of it.
                yield from fitted(page, start, child.start, title)
                start = child.start
            yield from fitted(page, start, child.stop, name)
        else:
            continue
        start = child.stop


def below(page: SourcePage, title: str, heading: str) -> str:
    """A section's title. Where both do not fit, the subject gives way to the section's own heading."""
    heading = NUMBERING.sub("", heading)
    room = max(TITLE_CHARS - len(heading) - len(": "), _CONTEXT_CHARS // 2)
    if len(title) > room and title == page.value("description"):
        title = page.top.heading or spoken(page.value("title", "name")) or title
    if len(title) > room:
        title = _ASIDE.sub("", title) or title
    if len(title) > room:
        title = as_title(title, room - len("…"))
    return f"{title}: {heading}"


def _running_on_a_subject(page: SourcePage, start: int, stop: int) -> list[running_list.ListEntry]:
    """Empty unless dates part the text, or it has to be cut anyway."""
    entries = running_list.entries_in(page, start, stop)
    is_too_long = len(page.text(start, stop)) > BODY_CHARS
    if running_list.are_dated(page, entries) or (is_too_long and running_list.are_marked_off(page, entries)):
        return entries
    return []


def collection(page: SourcePage, title: str) -> Iterator[ForeignMemory]:
    """A page of many lessons gives one note for each."""
    if is_one_lesson(page, page.top):
        yield from fitted(page, page.top.body_start, page.top.stop, title)
    else:
        yield from _lessons(page, page.top, "", None)


def _lessons(page: SourcePage, section: PageSection, context: str, day: str | None) -> Iterator[ForeignMemory]:
    day = day_in(section.heading) or day
    heading = "" if section is page.top else NUMBERING.sub("", section.heading)
    if not bare(heading):
        heading = ""
    title = ": ".join(filter(None, (context, heading)))
    own = page.text(section.body_start, section.own_stop)
    if heading and (is_one_lesson(page, section) or _is_one_account(page, section)):
        found = list(fitted(page, section.body_start, section.stop, title))
        yield from (item._replace(day=day, lines=page.span(section.start, section.stop)) for item in found)
        return
    # A line or two above subsections only introduces them.
    is_an_introduction = len(own) < 2 * _FULL_BULLET_CHARS or not heading
    if not section.children or not is_an_introduction or page.list_items(section.body_start, section.own_stop):
        yield from (item._replace(day=item.day or day) for item in _own_lessons(page, section, title))
    for child in _with_parts_joined(page, section.children):
        for item in _lessons(page, child, heading, day):
            yield item._replace(headings=(section.heading, *item.headings))


def _is_one_account(page: SourcePage, section: PageSection) -> bool:
    """Whether its heading says more than those below it, which then only divide what it has to tell."""
    if not section.children or any(is_one_lesson(page, child) for child in section.children):
        return False
    if _opens_a_story(page, section) and len(page.text(section.body_start, section.stop)) <= BODY_CHARS:
        return True
    if _MANY_LESSONS.search(bare(section.heading)) and all(NUMBERING.match(one.heading) for one in section.children):
        return False
    words = len(bare(section.heading).split())
    words_below = statistics.median(len(bare(child.heading).split()) for child in section.children)
    sizes = [len(page.text(child.body_start, child.stop)) for child in section.children]
    are_slight = min(sizes) < _FULL_BULLET_CHARS and sum(sizes) < BODY_CHARS / 4
    return sum(sizes) < BODY_CHARS and (are_slight or words > max(words_below, _CATEGORY_WORDS))


def _opens_a_story(page: SourcePage, section: PageSection) -> bool:
    """Whether lines such as "Problem: …" and "Fix: …" stand above its subsections, which then only add detail."""
    lines = page.lines[section.body_start : section.own_stop]
    labels = set(map(wording.label_of, lines))
    return sum(map(wording.names_a_part, labels - {"date", "status"})) > 1


def _with_parts_joined(page: SourcePage, sections: list[PageSection]) -> list[PageSection]:
    """A "Fix" on the same level as its problem still belongs to it."""
    joined: list[PageSection] = []
    for section in sections:
        name = bare(section.heading)
        if joined and not joined[-1].children and _is_a_part(page, section) and name != bare(joined[-1].heading):
            last = joined[-1]
            joined[-1] = PageSection(last.heading, last.level, last.start, last.body_start, section.stop)
        else:
            joined.append(section)
    return joined


def _own_lessons(page: SourcePage, section: PageSection, title: str) -> Iterator[ForeignMemory]:
    start, stop = section.body_start, section.own_stop
    items = page.list_items(start, stop)
    if not _are_separate(page, section, items, has_a_subject=bool(title)):
        if entries := _running_lessons(page, section, has_a_subject=bool(title)):
            yield from _each_entry(page, entries, title)
            return
        title = title or first_sentence(page.text(start, stop))
        for item in fitted(page, start, stop, title):
            yield item._replace(lines=page.span(section.start, stop))
        return
    for first, last in items:
        opening = first_sentence(page.text(first, last))
        for item in fitted(page, first, last, ": ".join(filter(None, (title, opening)))):
            yield _logged_if_work(item._replace(body=_without_its_bullet(item.body), day=day_in(opening[:20])))


def _running_lessons(page: SourcePage, section: PageSection, has_a_subject: bool) -> list[running_list.ListEntry]:
    """Empty if the section's own text is one lesson."""
    start, stop = section.body_start, section.own_stop
    entries = running_list.entries_in(page, start, stop)
    if not has_a_subject and not section.children and running_list.are_full(page, entries):
        return entries
    if running_list.are_marked_off(page, entries):
        # Facts under a heading describe one thing together, while each piece of advice holds by itself.
        is_advice = _is_a_category(section) and running_list.are_advice(page, entries)
        if not has_a_subject or is_advice or len(page.text(start, stop)) > BODY_CHARS / 2:
            return entries
    return _running_on_a_subject(page, start, stop)


def _is_a_category(section: PageSection) -> bool:
    """A heading that makes a claim is the lesson. One of a few words is only a category."""
    return len(bare(section.heading).split()) <= _CATEGORY_WORDS


def _each_entry(page: SourcePage, entries: list[running_list.ListEntry], context: str) -> Iterator[ForeignMemory]:
    for entry in running_list.with_short_neighbours_joined(page, entries):
        text = _LEADING_DAY.sub("", page.text(entry.start, entry.stop))
        opening = first_sentence(NUMBERING.sub("", text)).rstrip(":")
        is_one_block = len(page.blocks(entry.start, entry.stop)) == 1
        for item in fitted(page, entry.start, entry.stop, ": ".join(filter(None, (context, opening)))):
            body = _without_its_bullet(item.body) if is_one_block else item.body
            yield _logged_if_work(item._replace(body=body, day=entry.day))


def _without_its_bullet(text: str) -> str:
    line, _, rest = _MARKER.sub("", text).partition("\n")
    return f"{line}\n{textwrap.dedent(rest)}".strip()


def _logged_if_work(item: ForeignMemory) -> ForeignMemory:
    if item.day and wording.tells_of_work(item.body):
        return item._replace(kind=Kind.LOG)
    return item


def _are_separate(page: SourcePage, section: PageSection, items: list[tuple[int, int]], has_a_subject: bool) -> bool:
    """Whether each bullet is a lesson, rather than a detail of the section's one lesson."""
    if not items:
        return False
    start, stop = section.body_start, section.own_stop
    texts = [page.text(*item) for item in items]
    if any(wording.names_a_part(wording.label_of(text)) for text in texts):
        return False
    between = [page.text(before[1], after[0]) for before, after in zip(items, [*items[1:], (stop, stop)], strict=True)]
    if any(map(has_content, between)):
        return False
    opening = page.text(start, items[0][0])
    if not has_a_subject:
        # Where the lessons have sections, short bullets after an opening line belong to that line.
        is_a_preface = section.children and has_content(opening)
        enough = _FULL_BULLET_CHARS if is_a_preface else _STATEMENT_CHARS
        return not opening.endswith(":") and statistics.median(map(len, texts)) >= enough
    return _is_a_category(section) and not has_content(opening) and min(map(len, texts)) >= _FULL_BULLET_CHARS


def fitted(page: SourcePage, start: int, stop: int, title: str) -> Iterator[ForeignMemory]:
    """One note, unless the text is longer than a note may be."""
    text = page.text(start, stop)
    if not has_content(text):
        return
    parts = in_parts(text)
    for number, part in enumerate(parts, 1):
        name = as_title(title)
        if len(parts) > 1:
            name += f" ({number} of {len(parts)})"
        yield ForeignMemory(name, part, lines=page.span(start, stop))


def in_parts(text: str) -> list[str]:
    parts = []
    while len(text) > BODY_CHARS:
        parts.append(opening_of(text, BODY_CHARS))
        text = text[len(parts[-1]) :].lstrip()
    return [*parts, text]


def opening_of(text: str, limit: int) -> str:
    """As much as fits, up to the end of a paragraph if one is near."""
    if len(text) <= limit:
        return text
    for boundary in ("\n\n", "\n", " "):
        end = text.rfind(boundary, limit // 2, limit)
        if end > 0:
            return text[:end]
    return text[:limit]
