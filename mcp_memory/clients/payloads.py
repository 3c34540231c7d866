"""The parts of the hook protocol that several clients spell alike."""

import os
import re
import sys

from mcp_memory.clients.base import Json
from mcp_memory.clients.edits import changes_of
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.guards.definitions import Action
from mcp_memory.notes.record import Kind
from mcp_memory.shell.calls import Shell
from mcp_memory.tuples import NamedTuple

_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "path")
_TEXT_KEYS = ("content", "new_string", "new_source")


class Tools(NamedTuple):
    """A client's names for its tools."""

    shells: tuple[str, ...]
    readers: tuple[str, ...]
    writers: tuple[str, ...]
    shell_on_windows: Shell = Shell.POWERSHELL


def tool_input(raw: Json) -> Json:
    given = raw.get("tool_input")
    return given if isinstance(given, dict) else {}


def read_event(raw: Json, moment: Moment, tools: Tools) -> Event:
    given = tool_input(raw)
    event = Event(
        moment,
        session=str(raw.get("session_id") or raw.get("conversation_id") or ""),
        cwd=str(raw.get("cwd") or given.get("cwd") or _first_workspace(raw)),
        call=str(raw.get("tool_use_id") or ""),
        agent=str(raw.get("agent_id") or ""),
        proposes=_proposes_a_lesson(str(raw.get("tool_name")), given),
        is_fresh=raw.get("source") in ("compact", "clear"),
        shell=_shell(raw.get("tool_name"), tools),
        is_repeat=bool(raw.get("stop_hook_active")),
    )
    if moment == Moment.PROMPT:
        return event._replace(output=str(raw.get("prompt") or ""))
    if moment == Moment.AFTER_TOOL and _is_a_proposal(str(raw.get("tool_name")), given):
        # Each client has its own key and shape for a result.
        event = event._replace(receipt=str([value for key, value in raw.items() if key != "tool_input"]))
    tool = raw.get("tool_name")
    if tool in tools.shells:
        return event._replace(command=str(given.get("command", "")))
    if tool in tools.readers:
        return event._replace(reads=_paths(given))
    if tool in tools.writers:
        changes = tuple(change for path in _paths(given) for change in changes_of(path, given))
        return event._replace(writes=_paths(given), new_text=_new_text(given), changes=changes)
    return event


def _shell(tool: object, tools: Tools) -> Shell:
    if tool == "PowerShell":
        return Shell.POWERSHELL
    return tools.shell_on_windows if sys.platform == "win32" else Shell.BASH


def local_path(named: str) -> str:
    """Editors may give a file's URL, or its path part, which on Windows has a slash before the drive."""
    if named.startswith("file:///"):
        from urllib.parse import unquote

        named = unquote(named.removeprefix("file://"))
    return re.sub(r"^/(?=[A-Za-z]:[/\\])", "", named)


def _first_workspace(raw: Json) -> object:
    roots = raw.get("workspace_roots") or [os.getcwd()]
    return roots[0]


def _paths(given: Json) -> tuple[str, ...]:
    for key in _PATH_KEYS:
        if given.get(key):
            return (str(given[key]),)
    return ()


def _new_text(given: Json) -> str:
    edits = given.get("edits")
    parts = [given, *edits] if isinstance(edits, list) else [given]
    return "\n".join(str(part[key]) for part in parts if isinstance(part, dict) for key in _TEXT_KEYS if key in part)


def _is_a_proposal(tool: str, given: Json) -> bool:
    return tool.endswith("memory_propose") or "mcp-memory propose " in str(given.get("command"))


def _proposes_a_lesson(tool: str, given: Json) -> bool:
    return _is_a_proposal(tool, given) and given.get("kind") not in (Kind.LOG, Kind.TASK) and not given.get("rescopes")


def without_asking(answer: Answer, why: str = "This client cannot ask from a hook") -> Answer:
    """For a client that cannot put a question to the person."""
    if answer.decision != Action.ASK:
        return answer
    return answer._replace(decision=Action.DENY, reason=f"{answer.reason} {why}, so leave it to the user.")


def nested_reply(raw: Json, answer: Answer) -> Json:
    """The form with `hookSpecificOutput`."""
    if answer.request:
        return {"decision": "block", "reason": answer.request}
    details: Json = {}
    if answer.context:
        details["additionalContext"] = answer.context
    if answer.decision:
        details["permissionDecision"] = answer.decision
        details["permissionDecisionReason"] = answer.reason
    reply: Json = {}
    if details:
        reply["hookSpecificOutput"] = {"hookEventName": raw["hook_event_name"], **details}
    if answer.for_the_person:
        reply["systemMessage"] = answer.for_the_person
    return reply


def nested_hearing(reply: Json) -> Heard:
    details = reply.get("hookSpecificOutput", {})
    texts = (details.get("permissionDecisionReason"), details.get("additionalContext"))
    decision = details.get("permissionDecision")
    return Heard(decision in tuple(Action), "\n".join(filter(None, texts)), decision == Action.ASK)


def rehearsed(name: str, step: Step, tools: Tools, path_key: str = "file_path") -> Json:
    """An event in the common form, with the first tool of each kind."""
    raw: Json = {"hook_event_name": name, "session_id": step.session, "cwd": step.cwd}
    if step.command:
        return raw | {"tool_name": tools.shells[0], "tool_input": {"command": step.command}}
    if step.reads:
        return raw | {"tool_name": tools.readers[0], "tool_input": {path_key: step.reads}}
    if step.writes:
        return raw | {"tool_name": tools.writers[0], "tool_input": {path_key: step.writes}}
    return raw


def name_of(moment: Moment, moments: dict[str, Moment]) -> str:
    return next(name for name, meant in moments.items() if meant == moment)
