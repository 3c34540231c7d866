"""Cursor. It also runs Claude Code's hooks, with its own payload."""

import json
import os
import re

from mcp_memory.clients import commands, payloads
from mcp_memory.clients.base import Client, Json, Launch, Wiring
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.rules.record import RuleFile

_BEFORE_SHELL = "beforeShellExecution"  # the only event at which it can ask the person
_FAILURE = "postToolUseFailure"
_MOMENTS = {
    "sessionStart": Moment.START,
    "preCompact": Moment.COMPACTED,
    "preToolUse": Moment.BEFORE_TOOL,
    _BEFORE_SHELL: Moment.BEFORE_TOOL,
    "postToolUse": Moment.AFTER_TOOL,
    _FAILURE: Moment.AFTER_TOOL,
    "stop": Moment.STOP,
}
_MATCHERS = {"preToolUse": "Write|Edit|Delete", _FAILURE: "Shell"}
_TOOLS = payloads.Tools(shells=("Shell",), readers=("Read",), writers=("Write", "Edit", "Delete"))


class Cursor(Client):
    title = "Cursor"
    program = "cursor"
    signs = (".cursor", ".cursorrules")
    dialects = ("cursor",)
    trust_step = "Trust the workspace, and enable the server in its MCP settings. Headless: --trust --approve-mcps."

    def wiring(self) -> Wiring:
        return _wiring_in(".cursor")

    def user_wiring(self) -> Wiring:
        return _wiring_in(os.path.join(os.path.expanduser("~"), ".cursor"))

    def has_sent(self, raw: Json) -> bool:
        return "cursor_version" in raw

    def read_event(self, raw: Json) -> Event | None:
        name = raw.get("hook_event_name", "")
        if name not in _MOMENTS:
            return None
        event = payloads.read_event(raw, _MOMENTS[name], _TOOLS)
        project = _workspace(raw)
        event = event._replace(project=project, cwd=_folder(raw, project))
        if name == _BEFORE_SHELL:
            # The first release's wiring gets no failures.
            return event._replace(command=str(raw.get("command") or event.command), may_fail_unseen=True)
        if name == "preToolUse":
            # Only Claude Code's wiring brings a command here, and that wiring gets no failures.
            return event._replace(may_fail_unseen=bool(event.command))
        if name == "postToolUse" and event.command:
            return _with_result(event, raw.get("tool_output"))
        if name == _FAILURE:
            return _with_failure(event, raw)
        if name == "stop":
            was_cut_short = raw.get("status", "completed") != "completed"
            return event._replace(is_repeat=was_cut_short or bool(raw.get("loop_count")))
        return event

    def write_answer(self, raw: Json, answer: Answer) -> Json:
        name = raw["hook_event_name"]
        if name != _BEFORE_SHELL:
            answer = payloads.without_asking(answer)
        if _MOMENTS[name] == Moment.BEFORE_TOOL:
            # Its documentation gives the model `agent_message`, but it was seen to get `user_message`.
            reply = {
                "permission": answer.decision or "",
                "user_message": _joined(answer.reason, answer.notice),
                "agent_message": answer.reason or answer.context,
            }
        else:
            reply = {"additional_context": _joined(answer.context, answer.notice), "followup_message": answer.request}
        return {key: value for key, value in reply.items() if value}

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        if not file.native or file.importer:
            return False
        path = launch.path_to(file)
        is_project_rule = path.startswith(".cursor/rules/") and path.endswith(".mdc")
        return is_project_rule or path in ("AGENTS.md", "CLAUDE.md", ".cursorrules")

    def loads_on_touch(self, file: RuleFile, event: Event, launch: Launch) -> bool:
        if not event.reads or file.importer:
            return False
        is_nested = re.fullmatch(r"(?:[^./][^/]*/)+AGENTS\.md", launch.path_to(file))
        return bool(is_nested) or self.loads_at_start(file, launch)

    def rehearse(self, step: Step) -> list[Json]:
        common = {"conversation_id": step.session, "cursor_version": "", "workspace_roots": [step.cwd], "cwd": ""}
        raw = payloads.rehearsed(payloads.name_of(step.moment, _MOMENTS), step, _TOOLS) | common
        if not step.command:
            return [raw]
        if step.moment == Moment.AFTER_TOOL:
            return [raw | {"tool_output": '{"output":"","exitCode":0}'}]
        return [raw, common | {"hook_event_name": _BEFORE_SHELL, "command": step.command}]

    def hear(self, raw: Json, reply: Json) -> Heard:
        name = raw["hook_event_name"]
        if name in ("sessionStart", "postToolUse"):
            return Heard(text=reply.get("additional_context", ""))
        permission = reply.get("permission")
        if permission == "deny" or (permission == "ask" and name == _BEFORE_SHELL):
            return Heard(True, reply.get("user_message", ""), permission == "ask")
        return Heard(text=reply.get("followup_message", ""))


def _wiring_in(folder: str) -> Wiring:
    hooks = {}
    for event, moment in _MOMENTS.items():
        command = commands.hook_command("cursor", "additional_context" if moment == Moment.START else None)
        handler = {"command": command, "timeout": commands.HOOK_SECONDS}
        hooks[event] = commands.with_matcher(_MATCHERS.get(event, ""), handler)
    return Wiring(
        server_file=f"{folder}/mcp.json",
        server_key="mcpServers",
        server=commands.SERVER_IN_WORKSPACE,
        hook_files=(f"{folder}/hooks.json",),
        hooks=hooks,
        preamble={"version": 1},
    )


def _workspace(raw: Json) -> str:
    roots = raw.get("workspace_roots") or [""]
    return os.environ.get("CURSOR_PROJECT_DIR") or payloads.local_path(str(roots[0]))


def _folder(raw: Json, project: str) -> str:
    """`cwd` is usually empty, and a hook of the user's own does not run in the project."""
    given = payloads.tool_input(raw)
    named = given.get("cwd") or given.get("working_directory") or raw.get("cwd") or ""
    return os.path.abspath(os.path.join(project, payloads.local_path(str(named))))


def _with_result(event: Event, result: object) -> Event:
    """The status is a field beside the output, so nothing that the command prints can pass for it."""
    if isinstance(result, str):
        try:
            result = json.loads(result)
        except (ValueError, RecursionError):
            return event._replace(output=str(result))
    if not isinstance(result, dict):
        return event
    output = _joined(*(str(result.get(key) or "") for key in ("output", "stdout", "stderr")))
    status = result.get("exitCode")
    if not isinstance(status, int):
        return event._replace(output=output)
    return event._replace(succeeded=status == 0, output=output)


def _with_failure(event: Event, raw: Json) -> Event | None:
    """It also follows a refusal, when nothing has run."""
    if raw.get("is_interrupt") or raw.get("failure_type") == "permission_denied":
        return None
    return event._replace(succeeded=False, output=str(raw.get("error_message", "")), takes_context=False)


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


CLIENT = Cursor()
