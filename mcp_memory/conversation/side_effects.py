"""What a command changed without saying so, as a script or a formatter does."""

from collections import defaultdict

from mcp_memory.conversation import fixes
from mcp_memory.conversation.state import Conversation, Mark, Told
from mcp_memory.conversation.tool_call import ToolCall
from mcp_memory.errors import GitFailed
from mcp_memory.guards.definitions import Guard
from mcp_memory.replies import hooks as wording
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.repo.scope import Target, holds
from mcp_memory.shell.calls import Call

_MAX_FAILED_LOOKS = 2  # then a repository is too slow to ask after every command


def changed_files(repo: Repo, conversation: Conversation, tool_call: ToolCall) -> list[Target]:
    begun = conversation.commands_begun.pop(tool_call.command_key, None)
    if begun is None or not repo.git_dir or conversation.failed_looks >= _MAX_FAILED_LOOKS:
        return []
    if not tool_call.written and not tool_call.script.unread and all(map(_changes_nothing, tool_call.script.calls)):
        return []
    from mcp_memory.repo.recent_changes import changed_since

    try:
        paths = changed_since(repo.root, begun)
    except GitFailed:
        conversation.failed_looks += 1
        return []
    return [Target(path) for path in paths if not holds(MEMORY_FOLDER, path)]


def _changes_nothing(call: Call) -> bool:
    """Of the programs that mostly look, these two can run or write anything."""
    return fixes.only_looks(call) and call.program not in ("awk", "find")


def guard_warnings(
    repo: Repo, guards: list[Guard], told: Told, changed: list[Target], judged: list[Target]
) -> dict[str, str]:
    """By the guard's id. Once for each plain guard, and for each file that breaches a guard on content."""
    from mcp_memory.guards.hindsight import touches

    places: defaultdict[str, list[str]] = defaultdict(list)
    reasons = {}
    for guard, place in touches(repo, guards, changed, judged):
        key = f"{guard.id} {place.rpartition(':')[0]}" if guard.judges_content else guard.id
        if guard.id in places or not told.has(Mark.WARNED, key):
            told.add(Mark.WARNED, [key])
            places[guard.id].append(place)
            reasons[guard.id] = guard.reason
    return {name: wording.changed_under_guard(name, places[name], reasons[name]) for name in places}
