"""Text that holds no lesson: an empty section, a report of progress, or what a file says about itself."""

import re

from mcp_memory.intake.sources import signs_of_work, wording
from mcp_memory.intake.sources.page import BlockKind, SourcePage, bare
from mcp_memory.intake.sources.record import ForeignMemory, Found, Omission, day_in
from mcp_memory.notes.record import Kind

_NOTHING = re.compile(
    r"(?:there are |currently )?(?:none|nothing|n a|tbd|empty|to be \w+"
    r"|no (?:\w+ ){0,2}(?:issues|bugs|problems|entries|items|lessons|blockers))"
    r"(?: (?:yet|so far|currently|at (?:the moment|present|this time)|\w+ed|known|here))*"
)
_ASIDE = re.compile(r"[*_ -]*\(([\w ]+)[^()`\n]{,100}\)[*_.]*")
TELLS_OF_PROGRESS = "It tells of progress, which soon changes."
_STATE_ON_A_DAY = re.compile(r"(?:\w+ ){0,2}(?:findings|issues|status|state) (?:as of|review|audit)")
_PLACEHOLDER = re.compile(
    r"(?i)[\W\d]*(?:(?:describe|define|provide|explain|outline) [\w -]{,40}\b(?:th(?:e|is) (?:project|product)|this)"
    r"|(?:feature|tech|decision|pattern|item|goal) \d(?:\W+description of .*)?|.* - log of updates made"
    r"|this file (?:records|documents|tracks|contains|provides) [^`.]{,120}|it is optional, .*)\W*"
)
_ABOUT_ITS_UPKEEP = re.compile(r"how to use this \w+(?: .*)?|entry template|initiali[sz]ed? memory bank(?: .*)?")
_ABOUT_ITSELF = re.compile(
    r"(?i)\bthis (?:file|document|page|log|section) (?:\w+ )?(?:tracks|lists|records|contains|captures|collects)\b"
    r"|\b(?:add|append|record|log|write)\b[^.\n]{,60}\b(?:here|(?:to|in) this (?:file|document|log))\b(?! \w)"
    r"|^auto(?:matically |-)(?:populated|updated|maintained) by\b"
)
_HEADING = re.compile(r"(?m)^#{1,6} +(.*)")
_TICK_OR_TALLY = re.compile(r"\W*\[[xX]\] .*|[^:]{2,40}:\W*\d+%?\W*")
_ENCODED_RUN = re.compile(r"[A-Za-z0-9+/=]{60,}")
_ARMOUR_CHARS = 200
_SHORT_CHARS = 800
_MOST = 0.6


def left_out_if_filler(found: Found, is_in_a_guide: bool = False) -> Found:
    if not isinstance(found, ForeignMemory) or found.kind != Kind.FACT:
        return found
    if _says_nothing(_HEADING.sub("", found.body).strip()):
        return Omission("It says that there is nothing to tell.", found.title, found.body)
    if _is_unfilled(found.body):
        return Omission("It is a template that was not filled in.", found.title, found.body)
    is_a_lesson = _is_much_advice(found.body) or (is_in_a_guide and _explains(found.body))
    if _tells_of_progress(found) and not is_a_lesson:
        if day := day_in(found.title):
            return found._replace(kind=Kind.LOG, day=day)
        return Omission(TELLS_OF_PROGRESS, found.title, found.body)
    is_upkeep = _ABOUT_ITS_UPKEEP.fullmatch(bare(found.title))
    if is_upkeep or (_describes_its_file(found.body) and not wording.gives_advice(found.body)):
        return Omission("It only says how its file is kept.", found.title, found.body)
    return found


def is_encoded(text: str) -> bool:
    """As age and GPG write a file. One that only embeds an image has prose beside it."""
    rest = "".join(_ENCODED_RUN.sub("", text).split())
    return len(rest) <= min(_ARMOUR_CHARS, len(text) / 2) and bool(_ENCODED_RUN.search(text))


def _says_nothing(text: str) -> bool:
    """In brackets, the rest only says what is to come."""
    if aside := _ASIDE.fullmatch(text):
        text = aside[1]
    return bool(_NOTHING.fullmatch(bare(text)))


def _lines_of(body: str) -> list[str]:
    return [line for line in _HEADING.sub("", body).split("\n") if re.search(r"\w", line)]


def _is_unfilled(body: str) -> bool:
    return all(map(_PLACEHOLDER.fullmatch, _lines_of(body)))


def _is_much_advice(body: str) -> bool:
    """One "should" in a long list of tasks does not make it a lesson."""
    lines = _lines_of(body)
    return 3 * sum(map(wording.gives_advice, lines)) >= len(lines)


def _explains(body: str) -> bool:
    """In a guide, a heading above plain sentences names a problem, as "Stale statistics" does."""
    page = SourcePage(f"\n{body}")
    paragraphs = [block for block in page.blocks(0, len(page.lines)) if block.kind == BlockKind.PARAGRAPH]
    has_a_sentence = any(page.text(block.start, block.stop).endswith(".") for block in paragraphs)
    return has_a_sentence and not signs_of_work.are_in(page)


def _tells_of_progress(item: ForeignMemory) -> bool:
    if day_in(item.title) and _STATE_ON_A_DAY.fullmatch(bare(item.title)):
        return True
    if any(wording.names_progress(heading) and day_in(heading) for heading in item.headings):
        return True
    return _is_under_progress_headings(item) or _is_ticks_and_tallies(item.body)


def _is_under_progress_headings(item: ForeignMemory) -> bool:
    """What stands below such a heading counts, with its subsections."""
    page = SourcePage(f"\n{item.body}")
    sections = list(page.root.walk())[1:]
    own_heading = item.title.rpartition(": ")[2]
    if wording.names_progress(own_heading) and own_heading not in (section.heading for section in sections):
        return True
    lines: set[int] = set()
    for section in sections:
        if wording.names_progress(section.heading) or wording.names_a_scheduled_stage(section.heading):
            lines.update(range(section.start, section.stop))
    return sum(len(page.lines[number]) for number in lines) >= _MOST * sum(map(len, page.lines))


def _is_ticks_and_tallies(body: str) -> bool:
    """Numbers alone may be ports or limits, so it takes a tick or a total too."""
    lines = _lines_of(body)
    counted = list(filter(_TICK_OR_TALLY.fullmatch, lines))
    return len(counted) >= max(2, _MOST * len(lines)) and bool(re.search(r"(?im)\[x\]|^[^\w\n]*total\b", body))


def _describes_its_file(body: str) -> bool:
    """Anything quoted from the code makes it more than that."""
    first_line = _HEADING.sub("", body).strip().partition("\n")[0]
    return len(body) <= _SHORT_CHARS and "`" not in body and bool(_ABOUT_ITSELF.search(first_line))
