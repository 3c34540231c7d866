"""A conversation's story as journal entries: an account for each module and day, its fixes and its corrections."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from mcp_memory.conversation.fix_log import files_named
from mcp_memory.conversation.past import words
from mcp_memory.conversation.past.exchanges import Exchange, least_telling
from mcp_memory.conversation.past.story import Chapter, Fix, Story
from mcp_memory.intake import drafting
from mcp_memory.notes.record import MAX_BODY_CHARS, Origin
from mcp_memory.text.plurals import counted
from mcp_memory.tuples import NamedTuple

_MAX_ACCOUNTS = 8  # in a day; further modules share one
_ACCOUNT_CHARS = MAX_BODY_CHARS * 3 // 4  # admission may lengthen it, by writing dates out
_ASKED = "Asked: "
_TITLE_CHARS = 100
_PROMPT_CHARS = 300
_SUMMARY_CHARS = 600
_ERROR_CHARS = 200
_ERRORS_NAMED = 3


class Entry(NamedTuple):
    at: datetime
    scope: list[str]
    title: str
    body: str
    symptom: str | None = None
    origin: Origin = Origin.IMPORT


def entries_of(story: Story) -> Iterator[Entry]:
    days: defaultdict[str, dict[str, Chapter]] = defaultdict(dict)
    for (day, module), chapter in story.chapters.items():
        days[day][module] = chapter
    for chapters in days.values():
        modules = sorted(chapters, key=lambda module: -len(chapters[module].edited))
        for module in modules[:_MAX_ACCOUNTS]:
            yield from _account(story, [module], chapters[module])
        if rest := modules[_MAX_ACCOUNTS:][: drafting.MAX_ENTRIES]:
            # It is seen from each of them, so it names the files and errors of none.
            yield from _account(story, rest, Chapter(chapters[rest[0]].at, chapters[rest[0]].exchanges))
        for module, chapter in chapters.items():
            yield from (_fix(story, module, fix) for fix in chapter.fixes.values())
            for exchange in chapter.corrections:
                if said := story.censor.line(exchange.prompt, _PROMPT_CHARS):
                    title = words.shortened(said, _TITLE_CHARS)
                    yield Entry(exchange.at, [module], title, f"Correction: {said}", origin=Origin.USER_STATED)


def _account(story: Story, scope: list[str], chapter: Chapter) -> Iterator[Entry]:
    line = story.censor.line
    lines = []
    if chapter.edited:
        lines.append(f"Edited: {files_named(list(chapter.edited))}.")
    for error, command in list(chapter.errors.items())[-_ERRORS_NAMED:]:
        lines.append(f"`{command}` failed: {line(error, _ERROR_CHARS)}")
    requests = _requests(story, chapter)
    if not requests and not lines:
        return
    if summary := line(_summary(chapter), _SUMMARY_CHARS):
        lines.append(f"Summary: {summary}")
    asked = _fitting(requests, _ACCOUNT_CHARS - len("\n".join(lines)))
    opening = [f"{_ASKED}{prompt}" for prompt in asked]
    if left_out := chapter.exchanges.left_out + len(set(requests.values())) - len(asked):
        opening.append(f"Left out: {counted(left_out, 'more request')}.")
    title = next(iter(asked), f"Work in {scope[0]}")
    at = min([chapter.at, *(exchange.at for exchange in chapter.exchanges.kept)])
    yield Entry(at, scope, words.shortened(title, _TITLE_CHARS), "\n".join(opening + lines))


def _requests(story: Story, chapter: Chapter) -> dict[Exchange, str]:
    """Without the corrections that are entries of their own."""
    told_apart = {exchange for each in story.chapters.values() for exchange in each.corrections}
    exchanges = (one for one in chapter.exchanges.kept if one not in told_apart)
    return {one: said for one in exchanges if (said := story.censor.line(one.prompt, _PROMPT_CHARS))}


def _fitting(requests: dict[Exchange, str], room: int) -> list[str]:
    kept = dict(requests)
    while kept and sum(len(f"{_ASKED}{said}\n") for said in set(kept.values())) > room:
        del kept[least_telling(list(kept))]
    return list(dict.fromkeys(kept.values()))


def _summary(chapter: Chapter) -> str:
    """The reply that closed the work, unless later talk says more. The very last is often just a courtesy."""
    summary = ""
    for exchange in chapter.exchanges.kept:
        if (exchange.worked_in and exchange.reply) or len(exchange.reply) > len(summary):
            summary = exchange.reply
    return summary


def _fix(story: Story, module: str, fix: Fix) -> Entry:
    edited = [path for path in fix.failure.edited if module in (".", story.module_of(path))]
    lines = ["No edit was seen here in between."]
    if edited:
        lines = [f"Edited in between: {files_named(edited)}."]
    if fix.ran_between:
        lines.append(f"Ran in between: {', '.join(fix.ran_between)}.")
    if outcome := story.censor.line(fix.exchange.reply, _PROMPT_CHARS):
        lines.append(f"Afterwards: {outcome}")
    symptom = story.censor.line(fix.failure.error, _ERROR_CHARS)
    return Entry(fix.at, [module], f"`{fix.failure.command}` failed, then passed", "\n".join(lines), symptom)
