"""Text that holds no lesson: an empty section, a report of progress, or what a file says about itself."""

import re

from mcp_memory.intake.sources import wording
from mcp_memory.intake.sources.page import bare
from mcp_memory.intake.sources.record import ForeignMemory, Found, Omission
from mcp_memory.notes.record import Kind

_NOTHING = re.compile(
    r"(?:there are |currently )?(?:none|nothing|n a|tbd|empty|to be \w+"
    r"|no (?:\w+ ){0,2}(?:issues|bugs|problems|entries|items|lessons|blockers))"
    r"(?: (?:yet|so far|currently|at (?:the moment|present|this time)|\w+ed|known|here))*"
)
_PROGRESS = re.compile(
    r"(?:\w+ )?(?:statistics|progress|to ?dos?|roadmap|backlog)|(?:current|project|overall) (?:status|focus|work)"
    r"|next (?:steps|actions|up)|(?:recent|latest) (?:changes|work|activity|updates)|(?:completed|pending|open) "
    r"(?:tasks|work|features)|last updated|(?:version|revision|update) history|change ?log"
)
_ABOUT_ITSELF = re.compile(
    r"(?i)\bthis (?:file|document|page|log|section) (?:\w+ )?(?:tracks|lists|records|contains|captures|collects)\b"
    r"|\b(?:add|append|record|log|write)\b[^.\n]{,60}\b(?:here|(?:to|in) this (?:file|document|log))\b(?! \w)"
)
_HEADING = re.compile(r"(?m)^#{1,6} +(.*)")
_TICK_OR_TALLY = re.compile(r"\W*\[[xX]\] .*|[^:]{2,40}:\W*\d+%?\W*")
_SHORT_CHARS = 800
_MOST = 0.6


def left_out_if_filler(found: Found) -> Found:
    if not isinstance(found, ForeignMemory) or found.kind != Kind.FACT:
        return found
    if _NOTHING.fullmatch(bare(_HEADING.sub("", found.body))):
        return Omission("It says that there is nothing to tell.", found.title)
    if wording.gives_advice(found.body):
        return found
    if _is_under_progress_headings(found) or _is_ticks_and_tallies(found.body):
        return Omission("It tells of progress, which soon changes.", found.title)
    if _describes_its_file(found.body):
        return Omission("It only says how its file is kept.", found.title)
    return found


def _is_under_progress_headings(item: ForeignMemory) -> bool:
    opening, *rest = _HEADING.split(item.body)
    sections = [(item.title.rpartition(": ")[2], opening), *zip(rest[::2], rest[1::2], strict=True)]
    of_progress = sum(len(text) for heading, text in sections if _PROGRESS.fullmatch(bare(heading)))
    return of_progress >= _MOST * sum(len(text) for _, text in sections)


def _is_ticks_and_tallies(body: str) -> bool:
    """Numbers alone may be ports or limits, so it takes a tick or a total too."""
    lines = [line for line in _HEADING.sub("", body).split("\n") if line.strip()]
    counted = list(filter(_TICK_OR_TALLY.fullmatch, lines))
    return len(counted) >= max(2, _MOST * len(lines)) and bool(re.search(r"(?im)\[x\]|^\W*total\b", body))


def _describes_its_file(body: str) -> bool:
    """Anything quoted from the code makes it more than that."""
    first_line = _HEADING.sub("", body).strip().partition("\n")[0]
    return len(body) <= _SHORT_CHARS and "`" not in body and bool(_ABOUT_ITSELF.search(first_line))
