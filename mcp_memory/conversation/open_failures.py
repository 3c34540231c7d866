"""Remembering a command that failed, until it passes."""

from mcp_memory.conversation import arguments, failures
from mcp_memory.conversation.fixes import failure_key, telling_calls
from mcp_memory.conversation.state import Conversation, Failure
from mcp_memory.conversation.tool_call import ToolCall
from mcp_memory.notes import credentials
from mcp_memory.notes.credentials.blanking import start_to_blank
from mcp_memory.repo.scope import Target

_MAX_OPEN = 20
_MAX_LOCATIONS = 12
_COMMAND_CHARS = 100
_ERROR_CHARS = 200


def note_failure(conversation: Conversation, tool_call: ToolCall, locations: list[Target]) -> Failure | None:
    """Keeps one line of the output and the command's first words, never the whole of either."""
    key = failure_key(tool_call)
    if not key or not locations or key in conversation.failures:
        return None
    conversation.failures[key] = Failure(
        command=command_name(tool_call),
        error=safe_error(tool_call),
        locations=[target.path for target in locations if target.path][:_MAX_LOCATIONS],
        edited=[],
    )
    conversation.failures = dict(list(conversation.failures.items())[-_MAX_OPEN:])
    return conversation.failures[key]


def command_name(tool_call: ToolCall) -> str:
    calls = telling_calls(tool_call.script).values()
    return " && ".join(dict.fromkeys(map(arguments.name_of, calls)))[:_COMMAND_CHARS]


def safe_error(tool_call: ToolCall) -> str:
    line = start_to_blank(failures.telling_line(tool_call.event.output))
    given = arguments.doubtful(tool_call.event.command, tool_call.script)
    return credentials.blanked(line, given)[:_ERROR_CHARS]
