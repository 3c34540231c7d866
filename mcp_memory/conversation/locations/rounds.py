"""Which of several runs failed, as in a loop over folders, by the order of their output."""

import re

from mcp_memory.conversation.failures import CUT
from mcp_memory.conversation.fixes import telling_calls
from mcp_memory.conversation.locations.verdicts import FAILURE
from mcp_memory.shell.calls import UNKNOWN, Call, Script
from mcp_memory.text.patterns import LazyPattern

_CONTROL = ("exit", "break", "continue", "return", "pushd", "popd")
_LIST_IN_ANY_ORDER = ("find", "fd", "rg", "grep")
_AT_ONCE = r"(?<![&>|<])&(?![&>])|\bparallel\b|\bxargs\b.*\s(?:-P|--max-procs)"
_LOSES_OUTPUT = r"(?<!\|)\|(?!\|)|>(?!&)|\$\(|`"
_STOPS_AT_A_FAILURE = r"\|\|\s*+(?:exit|break)\b|\bset -\w*e"
# The last line of a run of pytest, and the counts of vitest and jest.
_COUNT = LazyPattern(r"=*+ ?(?:\d++ \w++,? |no tests ran )++in \d|Test Files ++\d|Test Suites: ++\d")

_Part = tuple[str, list[str]]  # a folder, and the lines that its run printed


def failed_folders(command: str, script: Script, lines: list[str]) -> list[str]:
    runs = {position: call for position, call in telling_calls(script).items() if call.program not in _CONTROL}
    if len({call.cwd for call in runs.values()}) < 2 or re.search(_AT_ONCE, command):
        return []
    lines = [line.strip() for line in lines]
    parts = _by_headings(_headings(script, runs), lines)
    if not parts and not any(call.program in _LIST_IN_ANY_ORDER for call in script.calls):
        parts = _by_counts(command, list(runs.values()), lines)
    return [folder for folder, printed in parts if UNKNOWN not in folder and any(map(FAILURE.search, printed))]


def _headings(script: Script, runs: dict[int, Call]) -> dict[str, str]:
    """What is echoed before each folder's runs, with the folder. Empty unless each has a line of its own."""
    found: dict[str, str] = {}
    echoed = folder = ""
    for position, call in enumerate(script.calls):
        if call.program == "echo":
            echoed = " ".join(call.words[1:]).strip()
        elif position in runs:
            if call.cwd != folder:
                if not echoed or echoed in found:
                    return {}
                found[echoed] = folder = call.cwd
            echoed = ""
    return found


def _by_headings(headings: dict[str, str], lines: list[str]) -> list[_Part]:
    parts: list[_Part] = []
    printed: list[str] = []
    for line in lines:
        if line in headings:
            printed = []
            parts.append((headings[line], printed))
        elif _marks_a_gap(line):
            printed = []
        else:
            printed.append(line)
    return parts


def _by_counts(command: str, runs: list[Call], lines: list[str]) -> list[_Part]:
    """Each run ends with a count. Fewer counts than runs tell only if the rest never started."""
    counts = list(filter(_COUNT.match, lines))
    if len({run.program for run in runs}) > 1 or len(counts) > len(runs):
        return []
    if len(counts) < len(runs) and not _has_stopped_early(command, runs, lines, len(counts)):
        return []
    return [(run.cwd, [count]) for run, count in zip(runs, counts, strict=False)]


def _has_stopped_early(command: str, runs: list[Call], lines: list[str], counted: int) -> bool:
    if re.search(_LOSES_OUTPUT, command) or any(map(_marks_a_gap, lines)):
        return False
    # A module's own settings can make pytest too quiet to give its count.
    if sum(line.endswith("[100%]") for line in lines) > counted:
        return False
    is_a_chain = all(run.after for run in runs[1:]) and not re.search(r"[;\n]", command)
    return is_a_chain or bool(re.search(_STOPS_AT_A_FAILURE, command))


def _marks_a_gap(line: str) -> bool:
    """Clients cut long outputs too."""
    return line == CUT or "truncated" in line
