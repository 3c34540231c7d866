"""A file that records a task, a plan or a day's work. It is for the journal, but for the lessons that it draws."""

import re
from collections.abc import Iterator

from mcp_memory.intake.sources import cutting, filler, signs_of_work, stated, wording
from mcp_memory.intake.sources.page import PageSection, SourcePage, bare, spoken
from mcp_memory.intake.sources.record import Found, Omission, SourceFile, day_in
from mcp_memory.notes.record import Kind

_STAGE = r"(?:phase|sprint|milestone|week|wave|task)"
_NAME_OF_A_RECORD = re.compile(
    rf"{_STAGE} ?\d+\b.*|.*\b{_STAGE} ?\d+ (?:plan|progress|status|summary|done)|(?:.* )?completed?"
    r"|(?:.* )?(?:implementation|migration|refactor(?:ing)?|development|project|current|session|work) "
    r"(?:plan|progress|status|complete)|(?:current|project) state|(?:session|implementation|completion) summary"
    r"|active ?context|tasks|plan|status|(?:session )?hand ?off|progress|to ?dos?|backlog|(?:.* )?roadmap"
    r"|(?:.* )?next steps|(?:remaining|pending|open|completed|current) (?:tasks?|work|focus)|recent (?:changes|work)"
)
_PLAN = re.compile(r"\b(?:plan|progress)\b(?! [a-z])")
_OCCASION = re.compile(r"\b(?:audit|review|session|summary|status|progress|plan|completed?|checkpoint|hand ?off)\b")
_LOG = re.compile(r"(?:.* )?(?:review|audit|session|work|task|progress|activity|change|run)s? ?(?:log|history)|journal")
_DAY_IN_A_NAME = re.compile(r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_STATED_DAY = re.compile(r"(?im)^[^\w\n]*(?:date|added|created|completed|updated)\b\W*(?:on )?(\d{4}-\d\d-\d\d)")
_CAUSE = re.compile(r"(?im)^(?:#+ |[^\w\n]{,20}\*\*)[\W\d]{,20}(?:the )?root causes?\b")
_LESSONS = re.compile(
    r"(?!pending|open|future)(?:\w+ )?"
    r"(?:lessons?(?: learn(?:ed|t))?|learnings|gotchas|pitfalls|takeaways|insights|decisions(?: made)?)"
)
_OPENING_LINES = 12
_MIN_STAGES = 2


def is_one(file: SourceFile, page: SourcePage, is_any_day_a_sign: bool = False) -> bool:
    """A name only raises the suspicion: `tasks.md` may be about Celery."""
    if page.value("type") in ("feedback", "user"):
        return False
    name = _name_of(file)
    is_dated = day_in_its_name(file) and (is_any_day_a_sign or _OCCASION.search(name))
    is_suspect = is_dated or _NAME_OF_A_RECORD.fullmatch(name) or _LOG.fullmatch(name) or _PLAN.search(name)
    return bool(is_suspect or _is_a_schedule(page)) and signs_of_work.are_in(page)


def finds_a_cause(file: SourceFile) -> bool:
    """The account of one fault is a lesson, whatever it is filed as."""
    return bool(_CAUSE.search(file.text)) and not _LOG.fullmatch(_name_of(file))


def day_in_its_name(file: SourceFile) -> str | None:
    found = _DAY_IN_A_NAME.search(file.stem)
    return day_in("-".join(found.groups())) if found else None


def read(file: SourceFile, page: SourcePage, title: str) -> Iterator[Found]:
    opening = page.opening(_OPENING_LINES)
    day = day_in_its_name(file) or day_in(" ".join([*page.values("date"), *_STATED_DAY.findall(opening)]))
    day = day or _last_day_of_progress(page)
    if day:
        yield from _entries(page, page.top, title, day)
    else:
        yield from _dated_sections(page, page.top, title)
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


def _dated_sections(page: SourcePage, top: PageSection, title: str) -> Iterator[Found]:
    sections = list(_outermost_dated(top))
    if not sections:
        yield Omission("It records a task, a plan or progress, which soon changes.")
        return
    for section in sections:
        yield from _entries(page, section, section.heading, day_in(section.heading))
    for child in top.children:
        if not day_in(child.heading) and not any(_outermost_dated(child)) and not _names_lessons(child):
            yield from _undated(page, child, title)


def _undated(page: SourcePage, section: PageSection, title: str) -> Iterator[Found]:
    """What stands beside the entries of a log is often what they have taught."""
    for item in cutting.fitted(page, section.body_start, section.stop, cutting.below(page, title, section.heading)):
        if not wording.gives_advice(item.body) and signs_of_work.are_in(SourcePage(f"\n{item.body}")):
            yield Omission(filler.TELLS_OF_PROGRESS, item.title, item.body)
        else:
            yield filler.left_out_if_filler(stated.with_its_subjects(item))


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
