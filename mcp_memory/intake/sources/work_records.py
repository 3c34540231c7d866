"""A file that records a task, a plan or a day's work. It is for the journal, but for the lessons that it draws."""

import re
from collections.abc import Iterator

from mcp_memory.intake.sources import cutting, filler, stated, wording
from mcp_memory.intake.sources.page import PageSection, SourcePage, bare, spoken
from mcp_memory.intake.sources.record import Found, Omission, SourceFile, as_title, day_in
from mcp_memory.notes.record import Kind

_STAGE = r"(?:phase|sprint|milestone|week|wave|task)"
_NAME_OF_A_RECORD = re.compile(
    rf"{_STAGE} ?\d+\b.*|.*\b{_STAGE} ?\d+ (?:plan|progress|status|summary|done)|(?:.* )?completed?"
    r"|(?:.* )?(?:implementation|migration|refactor(?:ing)?|development|project|current|session|work) "
    r"(?:plan|progress|status|complete)|(?:current|project) state|(?:session|implementation|completion) summary"
    r"|active ?context|tasks|plan|status|(?:session )?hand ?off|progress|to ?dos?|backlog|(?:.* )?roadmap"
    r"|(?:.* )?next steps|(?:remaining|pending|open|completed|current) (?:tasks?|work|focus)|recent (?:changes|work)"
)
# A query has a plan too, and an upload its progress, so these count only in a file of steps.
_PLAN = re.compile(r"\b(?:plan|progress)\b(?! [a-z])")
_STEP = re.compile(r"(?im)^\W*(?:\d+\W+)?(?:phase|step|task) \d|^\W*\[[ x]\] |^#.*\b(?:steps|tasks|plan)\b")
_OCCASION = re.compile(r"\b(?:audit|review|session|summary|status|progress|plan|completed?|checkpoint|hand ?off)\b")
_LOG = re.compile(r"(?:.* )?(?:review|audit|session|work|task|progress|activity|change|run)s? ?(?:log|history)|journal")
_DAY_IN_A_NAME = re.compile(r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_STATED_DAY = re.compile(r"(?im)^\W*(?:date|added|created|completed|updated)\b\W*(?:on )?(\d{4}-\d\d-\d\d)")
_CAUSE = re.compile(r"(?im)^(?:#+ |\W*\*\*)[\W\d]*(?:the )?root causes?\b")
_LESSONS = re.compile(
    r"(?!pending|open|future)(?:\w+ )?"
    r"(?:lessons?(?: learn(?:ed|t))?|learnings|gotchas|pitfalls|takeaways|insights|decisions(?: made)?)"
)
_OPENING_LINES = 12
_MIN_STAGES = 2


def is_one(file: SourceFile, page: SourcePage) -> bool:
    name = _name_of(file)
    if page.value("type") in ("feedback", "user"):
        return False
    if _NAME_OF_A_RECORD.fullmatch(name) or _LOG.fullmatch(name):
        return True
    if day_in_its_name(file) and _OCCASION.search(name):
        return True
    if _PLAN.search(name) and _STEP.search(file.text):
        return True
    return _is_a_schedule(page)


def finds_a_cause(file: SourceFile) -> bool:
    """The account of one fault is a lesson, whatever it is filed as."""
    return bool(_CAUSE.search(file.text)) and not _LOG.fullmatch(_name_of(file))


def day_in_its_name(file: SourceFile) -> str | None:
    found = _DAY_IN_A_NAME.search(file.stem)
    return day_in("-".join(found.groups())) if found else None


def read(file: SourceFile, page: SourcePage, title: str) -> Iterator[Found]:
    opening = "\n".join(page.text(0, len(page.lines)).split("\n")[:_OPENING_LINES])
    day = day_in_its_name(file) or day_in(" ".join([*page.values("date"), *_STATED_DAY.findall(opening)]))
    day = day or _last_day_of_progress(page)
    if day:
        yield from _entries(page, page.top, title, day)
    else:
        yield from _dated_sections(page, page.top)
    for section in _lesson_sections(page.top):
        name = cutting.below(page, title, section.heading)
        for item in cutting.fitted(page, section.body_start, section.stop, name):
            yield filler.left_out_if_filler(stated.with_its_subjects(item._replace(day=day)))


def _name_of(file: SourceFile) -> str:
    return spoken(file.stem).lower()


def _is_a_schedule(page: SourcePage) -> bool:
    """Whether stages with their weeks make up much of it."""
    sections = [section for section in page.top.walk() if wording.names_a_scheduled_stage(section.heading)]
    lines = {number for section in sections for number in range(section.start, section.stop)}
    return len(sections) >= _MIN_STAGES and 3 * len(lines) >= len(page.lines)


def _last_day_of_progress(page: SourcePage) -> str | None:
    """A task may be dated only by its own log."""
    logs = [section for section in page.top.children if wording.names_progress(section.heading)]
    return max((day_in(entry.heading) or "" for log in logs for entry in log.children), default=None)


def _dated_sections(page: SourcePage, top: PageSection) -> Iterator[Found]:
    sections = list(_outermost_dated(top))
    if not sections:
        yield Omission("It records a task, a plan or progress, which soon changes.")
        return
    for section in sections:
        yield from _entries(page, section, section.heading, day_in(section.heading))
    for child in top.children:
        if not day_in(child.heading) and not any(_outermost_dated(child)) and not _names_lessons(child):
            yield Omission(filler.TELLS_OF_PROGRESS, as_title(child.heading))


def _outermost_dated(section: PageSection) -> Iterator[PageSection]:
    for child in section.children:
        if day_in(child.heading):
            yield child
        else:
            yield from _outermost_dated(child)


def _entries(page: SourcePage, section: PageSection, title: str, day: str | None) -> Iterator[Found]:
    if not bare(title):
        title = cutting.first_sentence(page.text(section.body_start, section.stop))
    for item in cutting.fitted(page, section.body_start, section.stop, title):
        yield item._replace(kind=Kind.LOG, day=day)


def _lesson_sections(section: PageSection) -> Iterator[PageSection]:
    for child in section.children:
        if _names_lessons(child):
            yield child
        else:
            yield from _lesson_sections(child)


def _names_lessons(section: PageSection) -> bool:
    return bool(_LESSONS.fullmatch(bare(section.heading)))
