"""Noticing that a command which failed has passed, and what was done in between."""

import re
from collections.abc import Iterable

from mcp_memory.conversation.runs import is_same_work, key_of, run_of, runs_in
from mcp_memory.conversation.state import Conversation, Failure
from mcp_memory.conversation.tool_call import ToolCall
from mcp_memory.shell.calls import Call, Script, unwrapped
from mcp_memory.shell.idle import runs_nothing
from mcp_memory.shell.programs import READERS

# For these a non-zero status is an answer, not a failure.
_ONLY_LOOK = ("", "cd", "ls", "test", "[", "find", "which", "command", "echo", "stat", "true", "sleep", "tee", *READERS)
_GIT_LOOKS = frozenset({"blame", "diff", "grep", "log", "ls-files", "show", "status"})
_SET_THE_SHELL = ("export", "set", "unset", "source", ".", "pushd", "popd")
_PREPARE = (*_SET_THE_SHELL, "mkdir", "rm", "cp", "mv", "touch", "chmod", "printf", "pwd")
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
# The end of an output may hold nothing but the runner's last words.
_SHOWS_FAILURE = (
    r"(?m)\b[1-9]\d* (?:failed|errors?)\b|^(?:FAIL|Traceback|\w*[Ee]rror\b)|\*\*\* .{0,300}Error \d"
    r"|^(?:npm (?:error|ERR!)|lerna ERR!|\[ERROR\] Failed|panic: |Failed(?: tasks)?:)"
    r"|BUILD FAIL|ELIFECYCLE|ERR_PNPM_|\berror TS\d"
)
_COUNTS_FAILURES = r"\b[1-9]\d* failed\b|(?:Failures|Errors): [1-9]"
_SUMMARY_CHARS = 1000


def has_passed(tool_call: ToolCall) -> bool | None:
    """None where it cannot be told. Where a pipe or a later call hides a command's status, its output has to tell."""
    event = tool_call.event
    if not event.succeeded or not hides_its_status(tool_call.script):
        return event.succeeded
    if not event.output.strip():
        return None
    plain = re.sub(_COLOUR_CODE, "", event.output)
    return not re.search(_SHOWS_FAILURE, plain)


def hides_its_status(script: Script) -> bool:
    """Tidying up afterwards, as with `; rm log` or `; popd`, hides it as a pipe does."""
    working = {position: call for position, call in main_calls(script).items() if not only_looks(call)}
    telling = [position for position, call in working.items() if call.program not in _PREPARE] or list(working)
    return bool(telling) and telling[-1] not in script.sure


def counts_failures(output: str) -> bool:
    """A wrapper or a flag can turn a failure's status into 0, but the runner's summary still tells."""
    summary = output[-_SUMMARY_CHARS:]
    if "failed" not in summary and "Failures" not in summary:
        return False
    return bool(re.search(_COUNTS_FAILURES, re.sub(_COLOUR_CODE, "", summary)))


def only_looks(call: Call) -> bool:
    if call.program == "git":
        return not _GIT_LOOKS.isdisjoint(call.words[1:4])
    return call.program in _ONLY_LOOK


def main_calls(script: Script) -> dict[int, Call]:
    """Those whose failure means something, by their position."""
    found = {}
    for position, call in enumerate(script.calls):
        if call.program not in _ONLY_LOOK and not runs_nothing(call):
            found[position] = call
    return found


def telling_calls(script: Script) -> dict[int, Call]:
    """What a command is there to run: not its wrappers, nor what only prepares or looks beside that."""
    calls = {position: call for position, call in main_calls(script).items() if not unwrapped(call.words)}
    telling = {}
    for position, call in calls.items():
        if call.program not in _PREPARE and not only_looks(call):
            telling[position] = call
    return telling or calls


def failure_key(tool_call: ToolCall) -> str:
    """What a failure of this command is kept under. Empty if it runs nothing whose failure means something."""
    calls = telling_calls(tool_call.script).values()
    return key_of(map(run_of, calls)) if calls else ""


def run_again(keys: Iterable[str], tool_call: ToolCall) -> list[str]:
    """Of some failures, those whose work this command repeats."""
    ran = list(map(run_of, telling_calls(tool_call.script).values()))
    return [key for key in keys if all(any(is_same_work(failed, run) for run in ran) for failed in runs_in(key))]


def note_pass(conversation: Conversation, tool_call: ToolCall) -> list[Failure]:
    """Returns the failures that it ends."""
    command, script = tool_call.event.command, tool_call.script
    is_piped = "|" in command and "||" not in command
    passed = [call for position, call in main_calls(script).items() if is_piped or position in script.sure]
    if not passed or not conversation.failures:
        return []
    ran = [run_of(call) for call in passed if not unwrapped(call.words)]
    ended: list[Failure] = []
    for key, failure in list(conversation.failures.items()):
        wanted = runs_in(key)
        if not wanted or not all(any(is_same_work(failed, run) for run in ran) for failed in wanted):
            conversation.failures[key] = failure._replace(has_others_between=True)
            continue
        del conversation.failures[key]
        # An error that was seen again by a narrower run is still one error.
        if not any((other.command, other.error) == (failure.command, failure.error) for other in ended):
            ended.append(failure)
        # A command that passes with nothing done in between was flaky, not fixed.
        if failure.edited or failure.has_others_between or not any(is_same_work(run, ran[0]) for run in wanted):
            conversation.has_fixed = True
    return ended
