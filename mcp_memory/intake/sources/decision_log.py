"""One file of many decisions. Each is one note, with its rationale and its details."""

import re
from collections.abc import Iterator

from mcp_memory.intake.sources import cutting, wording
from mcp_memory.intake.sources.page import HEADING_LINE, PageSection, SourcePage, bare
from mcp_memory.intake.sources.record import ForeignMemory, day_in

_NAME = re.compile(r"(?i)decisions?[-_]?log|decisions")
_UNTITLED = re.compile(r"(?i)\W*decision(?: \(\w+\))?\W*")
_TITLED = re.compile(r"(?i)\A\W*decision\b[ \d]*[:\u2013\u2014-]\s*")
_STAMP = re.compile(r"\A[\s*-]*\[?\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?\]?[\s:\u2013\u2014-]*")
_WEIGHING = re.compile(r"\b(?:alternatives?|options|trade offs|pros|considered|notes)\b")
_LINES_ABOVE = 10


def is_one(stem: str, page: SourcePage) -> bool:
    return bool(_NAME.fullmatch(stem) and page.top.children)


def read(page: SourcePage, title: str) -> Iterator[ForeignMemory]:
    openers = list(_openers(page, page.top))
    if not any(_UNTITLED.fullmatch(section.heading) for section in openers):
        yield from _titled(page, page.top, title)
        return
    starts = [_start_of(page, section) for section in openers]
    yield from cutting.fitted(page, page.top.body_start, starts[0], title)
    for section, start, stop in zip(openers, starts, [*starts[1:], page.top.stop], strict=True):
        heading = "" if _UNTITLED.fullmatch(section.heading) else section.heading
        text = HEADING_LINE.sub("", page.text(section.body_start if heading else start, stop)).strip()
        name = _name_in(heading) or _name_in(text)
        if name:
            day = day_in(heading or text.partition("\n")[0])
            yield from (item._replace(day=day) for item in cutting.fitted(page, start, stop, name))


def _name_in(text: str) -> str:
    """Empty if it holds only a time or a number."""
    text = cutting.NUMBERING.sub("", _TITLED.sub("", _STAMP.sub("", text)))
    names = (cutting.first_sentence(text), *text.split("\n"))
    return next(filter(bare, names), "")


def _titled(page: SourcePage, group: PageSection, title: str) -> Iterator[ForeignMemory]:
    # Below the page's title, a table or a list holds decisions too, where other text only introduces them.
    own_lines = page.lines[group.body_start : group.own_stop]
    if group is not page.top or any(line.startswith(("|", "- ", "* ")) for line in own_lines):
        yield from cutting.fitted(page, group.body_start, group.own_stop, title)
    for section in group.children:
        name = _TITLED.sub("", cutting.NUMBERING.sub("", section.heading))
        if section.children and not cutting.is_one_lesson(page, section) and not _decides(page, section):
            yield from _titled(page, section, name)
            continue
        if not bare(name):
            name = cutting.first_sentence(page.text(section.body_start, section.stop))
        for item in cutting.fitted(page, section.body_start, section.stop, name):
            yield item._replace(day=day_in(section.heading) or day_in(group.heading))


def _decides(page: SourcePage, section: PageSection) -> bool:
    lines = page.lines[section.body_start : section.own_stop]
    return bool(_TITLED.match(section.heading)) or any(wording.names_a_part(wording.label_of(line)) for line in lines)


def _openers(page: SourcePage, parent: PageSection) -> Iterator[PageSection]:
    """A bare "Decision" opens one, unless it is a part of one that has a title."""
    follows_a_title = False
    for section in parent.children:
        is_titled = bool(_TITLED.match(section.heading) or day_in(section.heading))
        is_untitled = bool(_UNTITLED.fullmatch(section.heading))
        is_a_part = is_untitled or wording.names_a_part(bare(section.heading).removeprefix("implementation "))
        has_parts = any(wording.names_a_part(bare(child.heading)) for child in section.children)
        is_a_claim = parent is page.top and _makes_a_claim(page, section)
        if is_titled or ((has_parts or is_a_claim) and not is_a_part) or (is_untitled and not follows_a_title):
            yield section
        if is_a_part:
            yield from _openers(page, section)
        is_only_a_title = (is_titled or (is_a_claim and not is_a_part)) and _has_only_fields(page, section)
        follows_a_title = is_only_a_title or (follows_a_title and is_a_part and not is_untitled)


def _makes_a_claim(page: SourcePage, section: PageSection) -> bool:
    """A heading that recurs, or is a single word, names a part of a decision."""
    name = bare(section.heading)
    return page.heading_counts[name] == 1 and " " in name and not _WEIGHING.search(name)


def _has_only_fields(page: SourcePage, section: PageSection) -> bool:
    """With text of its own, it is a whole decision."""
    lines = filter(bare, page.lines[section.body_start : section.stop])
    return not section.children and all(map(wording.label_of, lines))


def _start_of(page: SourcePage, section: PageSection) -> int:
    """A line with a time, alone above a bare "Decision", is its title."""
    above = page.blocks(max(section.start - _LINES_ABOVE, 0), section.start)[-1:]
    if above and _UNTITLED.fullmatch(section.heading):
        text = page.text(above[0].start, section.start)
        is_ruled_off = "---" in page.lines[above[0].start : section.start]
        if _STAMP.match(text) and text[0] not in "-*" and "\n" not in text and not is_ruled_off:
            return above[0].start
    return section.start
