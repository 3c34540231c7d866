"""Whether a page's text, whatever its name, shows that it records work."""

import re

from mcp_memory.intake.sources import wording
from mcp_memory.intake.sources.page import BlockKind, SourcePage, bare
from mcp_memory.intake.sources.record import day_in

_BOX = re.compile(r"(?m)^[^\w\n\[]*(?:\d+[.)] +)?\[[ xX]\] ")
_STATUS = re.compile(
    r"(?im)^[^\w\n]*(?:\w+ )?(?:status|progress)[^\w\n]*[:|\n]\W{,20}"
    r"(?:\d+ ?%|(?:\w+ )?(?:complete|done|finished|pending|in.progress|not started|blocked|planned|ready|implemented))"
)
_STAGE = re.compile(r"(?im)^[^\w\n]*(?:\d+[^\w\n]+)?(?:phase|sprint|milestone|wave|step|task) ?\d")
_HEADING_OF_WORK = re.compile(
    r"(?:sub)?tasks|(?:implementation|action) (?:plan|steps|items)|plan|completed?|done|pending|remaining"
    r"|what (?:was|we|i) (?:done|did|\w+ed|built)|what works|what s (?:left|next).*"
    r"|(?:work|changes) (?:done|made|\w+ed)"
)
_OPENS_A_ROUTINE = re.compile(r"(?:what to do )?(?:when|after|before|on)\b")
_MIN_MARKS = 2


def are_in(page: SourcePage) -> bool:
    if is_mostly_advice(page) or _OPENS_A_ROUTINE.match(bare(page.top.heading)):
        return False
    prose = page.prose()
    headings = [section.heading for child in page.top.children for section in child.walk()]
    if any(map(_heads_work, headings)) or _BOX.search(prose) or _STATUS.search(prose):
        return True
    # Beside a cross, a tick marks the right way to do something.
    ticks = 0 if "❌" in prose else prose.count("✅")
    if max(ticks, len(_STAGE.findall(prose))) >= _MIN_MARKS:
        return True
    lines = [line for line in prose.split("\n") if bare(line) and not line.startswith("#")]
    reports = sum(map(wording.reports_work, lines))
    return reports >= _MIN_MARKS or 2 * reports >= max(len(lines), 1)


def is_mostly_advice(page: SourcePage) -> bool:
    blocks = [block for block in page.blocks(0, len(page.lines)) if block.kind != BlockKind.OTHER]
    advice = [block for block in blocks if wording.gives_advice(page.text(block.start, block.stop))]
    return 2 * len(advice) >= max(len(blocks), 1)


def _heads_work(heading: str) -> bool:
    return bool(day_in(heading) or wording.names_progress(heading) or _HEADING_OF_WORK.fullmatch(bare(heading)))
