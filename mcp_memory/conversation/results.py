"""What follows from a finished command: a pass for the guards, a fix for the journal, notes for its error."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from mcp_memory.conversation import fixes
from mcp_memory.conversation.state import Conversation
from mcp_memory.conversation.tool_call import ToolCall
from mcp_memory.repo.scope import Target
from mcp_memory.search.results import Recalled
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace

if TYPE_CHECKING:
    from mcp_memory.conversation.tally import Tally

_MAX_SCOPES_IN_DOUBT = 20


def on_result(
    workspace: Workspace, viewer: Viewer, conversation: Conversation, tool_call: ToolCall, tally: "Callable[[], Tally]"
) -> Recalled | None:
    """If it may have failed: what is in view where it worked, and the notes there that match its output."""
    event = tool_call.event
    has_passed = fixes.has_passed(tool_call)
    if has_passed:
        _on_pass(workspace, conversation, tool_call)
    if reruns := _awaited_reruns(conversation, tool_call, has_passed):
        tally().note_reruns(conversation, reruns, bool(has_passed))
    if has_passed is not False and not _may_hide_a_failure(tool_call):
        return None
    from mcp_memory.conversation import locations, open_failures

    where = locations.of(tool_call, workspace.repo)
    if has_passed is False:
        open_failures.note_failure(conversation, tool_call, where)
    if not where or not event.output:
        return None
    # Without a status, only a known symptom is proof enough.
    recalled = _recalled(workspace, viewer, where, tool_call, by_symptom_only=event.succeeded is not False)
    is_unknown = has_passed is False and not recalled.notes and not recalled.elsewhere
    if is_unknown and workspace.config.stats and not all(map(fixes.only_looks, tool_call.script.calls)):
        tally().note_unknown_error(where[0])
    return recalled


def _awaited_reruns(conversation: Conversation, tool_call: ToolCall, has_passed: bool | None) -> list[str]:
    """The failures that recalled a note, and whose next run this is."""
    if has_passed is None or not conversation.awaited:
        return []
    keys = fixes.run_again(conversation.awaited, tool_call)
    if has_passed:
        # The script may have passed although that part of it did not.
        return [key for key in keys if key not in conversation.failures]
    return keys


def on_prompt(workspace: Workspace, viewer: Viewer, tool_call: ToolCall) -> Recalled | None:
    """Most prompts are no errors, so only a known symptom counts."""
    from mcp_memory.conversation import locations

    where = locations.of(tool_call, workspace.repo)
    return _recalled(workspace, viewer, where, tool_call, by_symptom_only=True) if where else None


def _recalled(
    workspace: Workspace, viewer: Viewer, where: list[Target], tool_call: ToolCall, by_symptom_only: bool
) -> Recalled:
    from mcp_memory.conversation import failures, locations
    from mcp_memory.search import pointers
    from mcp_memory.search.exact import is_same_error, normalised

    error = failures.Error(tool_call.event.output)
    if not by_symptom_only or failures.is_alarming(tool_call.event.output):
        workspace.index.read_new_notes(error.text, where)

    def is_shown(symptom: str) -> bool:
        return error.has(symptom, by_symptom_only) or is_same_error(symptom, normalised(error.text))

    view = viewer.at(where)
    notes = failures.matching(view.notes, error, by_symptom_only)
    elsewhere = viewer.elsewhere_with_symptom(error.text, is_shown, where)
    if elsewhere:
        elsewhere = pointers.nearest_first(elsewhere, where + locations.visited(tool_call))
    if notes:
        return Recalled(view, notes, pointers.first_scopes(elsewhere))
    # Any of them may be where it failed.
    return Recalled(view, notes, pointers.first_scopes(elsewhere, _MAX_SCOPES_IN_DOUBT))


def _may_hide_a_failure(tool_call: ToolCall) -> bool:
    """Some clients give no status, and `| tail` or `; echo` hides one."""
    event = tool_call.event
    if not event.output or all(map(fixes.only_looks, tool_call.script.calls)):
        return False
    if event.succeeded is None:
        return True
    if not fixes.hides_its_status(tool_call.script):
        return fixes.counts_failures(event.output)
    from mcp_memory.conversation.failures import is_alarming

    return is_alarming(event.output)


def _on_pass(workspace: Workspace, conversation: Conversation, tool_call: ToolCall) -> None:
    ended = fixes.note_pass(conversation, tool_call)
    if ended and workspace.config.journal and workspace.repo.may_keep_caches:
        from mcp_memory.conversation.fix_log import log_fix

        for failure in ended:
            log_fix(workspace, failure)
