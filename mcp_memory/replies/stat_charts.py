"""The words for each kind of count, and the action that each line suggests. The terminal and the page share them."""

from collections.abc import Callable
from typing import Any

from mcp_memory.reports.stat_lines import (
    FiredGuard,
    GuardOrigin,
    HeldFolder,
    OpenQuestion,
    PushedFile,
    RecalledNote,
    UnknownError,
    UnshownNote,
)
from mcp_memory.text.plurals import counted
from mcp_memory.tuples import NamedTuple

_LONG_DELIVERY_CHARS = 2000
_OFTEN = 3
_DAYS_TO_BE_SHOWN = 30


class Bar(NamedTuple):
    label: str
    value: int
    detail: str
    action: str
    is_pressing: bool  # else its action can wait


class Chart(NamedTuple):
    key: str  # its field in `Stats`
    title: str
    unit: str  # of a bar's value
    bar_of: Callable[[Any], Bar]
    counts_lines: bool = False  # its total is the number of its lines, in notes


def _pushed(line: PushedFile) -> Bar:
    each = line.characters // line.deliveries
    is_long = each > _LONG_DELIVERY_CHARS
    action = "Leave it: it is short."
    if is_long:
        action = "Shorten this file, or move its parts to the folders that they are about."
    detail = f"{counted(line.deliveries, 'delivery')}, {counted(each, 'character')} on average"
    return Bar(line.file, line.characters, detail, action, is_long)


def _turned_back(line: HeldFolder) -> Bar:
    action = "Check that the rules here are worth a retry. `hold_first_write = false` lets writes through."
    return Bar(line.folder, line.writes, f"last for {line.path}", action, is_pressing=False)


def _guard(line: FiredGuard) -> Bar:
    effects = {"blocked": line.blocked, "asked": line.asked, "warned afterwards": line.warned}
    detail = ", ".join(f"{effect} {counted(times, 'time')}" for effect, times in effects.items() if times)
    total = sum(effects.values())
    label = line.guard
    if line.origin == GuardOrigin.BUILT_IN:
        label = "The built-in guard on rules and memory"
    return Bar(label, total, detail, _about_guard(line, total), total >= _OFTEN)


def _about_guard(line: FiredGuard, total: int) -> str:
    if line.origin == GuardOrigin.BUILT_IN:
        return "Tell agents to propose notes, and to leave rules and decisions to you."
    if line.origin == GuardOrigin.UNCHECKED:
        return "Ask for simpler commands in a rule. `mcp-memory doctor` shows any fault."
    if total < _OFTEN:
        return "Keep it, if it was right to step in."
    if line.asked > line.blocked:
        return "If you always allow this, narrow the guard."
    return "Agents keep trying this. Say in a rule what to do instead."


def _recall(line: RecalledNote) -> Bar:
    next_runs = {"passed": line.next_passed, "failed": line.next_failed, "not seen": line.next_unknown}
    detail = "next run: " + ", ".join(f"{times} {result}" for result, times in next_runs.items() if times)
    if not line.is_current:
        return Bar(line.title, line.failures, detail, "Nothing to do: agents no longer get it.", False)
    if line.next_failed > line.next_passed:
        return Bar(line.title, line.failures, detail, "Check this note's fix, and correct or archive it.", True)
    if line.failures >= _OFTEN:
        action = "The error keeps coming back. Fix its cause, or promote the note to a rule."
        return Bar(line.title, line.failures, detail, action, True)
    return Bar(line.title, line.failures, detail, "Keep this note.", False)


def _error(line: UnknownError) -> Bar:
    conversations = counted(line.conversations, "conversation")
    detail = f"`{line.command}` at {_place(line.path)}, in {conversations}, last {line.last_day}"
    if line.conversations == 1:
        return Bar(line.error, line.failures, detail, "Write a note if it comes back in another conversation.", False)
    return Bar(line.error, line.failures, detail, "Write a note with this error as its symptom.", True)


def _question(line: OpenQuestion) -> Bar:
    action = "Write a note or a rule that answers it."
    if line.other_scope:
        action = f"A note in {line.other_scope} may answer it. Widen that note's scope, or write one here."
    detail = f"asked at {_place(line.path)}, last {line.last_day}"
    return Bar(line.question, line.times, detail, action, line.times > 1)


def _unshown(line: UnshownNote) -> Bar:
    detail = f"written {counted(line.days, 'day')} ago" if line.days else "written today"
    if line.days < _DAYS_TO_BE_SHOWN:
        return Bar(line.title, line.days, detail, "Give it time: it is new.", False)
    return Bar(line.title, line.days, detail, "Archive this note, or correct its scope.", True)


def _place(path: str) -> str:
    return "the root" if path == "." else path


CHARTS = (
    Chart("pushed", "Characters pushed, by rule file", "character", _pushed),
    Chart("turned_back", "Writes turned back, by folder", "write", _turned_back),
    Chart("guards", "Guards that fired", "time", _guard),
    Chart("recalls", "Failures that recalled a note", "recall", _recall),
    Chart("errors", "Errors that recur with no note", "failure", _error),
    Chart("questions", "Questions with no match", "question", _question),
    Chart("never_shown", "Notes never shown", "day", _unshown, counts_lines=True),
)
