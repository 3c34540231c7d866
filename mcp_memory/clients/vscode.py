"""VS Code's own agent. It ignores matchers, and also runs the hooks of Copilot CLI and, if told to, Claude Code."""

import os
import re
import sys

from mcp_memory.clients import commands, patches, payloads
from mcp_memory.clients.base import Client, Json, Launch, Wiring
from mcp_memory.clients.edits import changes_of
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.rules.record import RuleFile

_HOOK_FILE = "mcp-memory-vscode.json"
_MOMENTS = {
    "SessionStart": Moment.START,
    "PreCompact": Moment.COMPACTED,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
}
_TERMINAL = "run_in_terminal"
# Each tool's key for the text that it puts into `filePath`.
_EDITORS = {
    "create_file": "content",
    "replace_string_in_file": "newString",
    "multi_replace_string_in_file": "newString",
    "insert_edit_into_file": "code",
    "edit_notebook_file": "newCode",
}
_TOOLS = payloads.Tools(shells=(_TERMINAL, "send_to_terminal"), readers=("read_file",), writers=tuple(_EDITORS))
_COPILOT_CLI_KEYS = ("initial_prompt", "stop_reason", "tool_result")
_FAILED = r"(?m)^Command exited with code [1-9]\d*\s*"
# The command still runs, another ran in its place, or the end of its result is missing.
_NO_VERDICT = (
    r"(?m)^Note: (?:The user manually edited|This terminal execution was moved|Command timed out)"
    r"|terminal (?:with )?ID[ =]|^The command opened the alternate buffer|^Large tool result"
    r"|^Failed to retrieve command output"
)


class VsCode(Client):
    title = "VS Code"
    program = "code"
    signs = (".vscode", ".github/copilot-instructions.md", ".github/instructions")
    shows_news = True
    dialects = ("copilot",)
    trust_step = "Trust the workspace, and the server when it first starts."
    unchecked = "whether a policy has switched hooks off"

    def wiring(self) -> Wiring:
        return _wiring(".vscode/mcp.json", f".github/hooks/{_HOOK_FILE}")

    def user_wiring(self) -> Wiring:
        server_file = os.path.join(_settings_folder(), "Code", "User", "mcp.json")
        return _wiring(server_file, os.path.join(os.path.expanduser("~"), ".copilot", "hooks", _HOOK_FILE))

    def has_sent(self, raw: Json) -> bool:
        """No field names it. Claude Code and Codex send no time; Gemini CLI and Copilot CLI send no call's id."""
        if "timestamp" not in raw:
            return False
        if "github.copilot-chat" in str(raw.get("transcript_path")).lower():
            return True
        if os.environ.get("COPILOT_CLI") or any(key in raw for key in _COPILOT_CLI_KEYS):
            return False
        if "tool_name" in raw:
            return "tool_use_id" in raw
        return "hook_event_name" in raw and "transcript_path" not in raw

    def read_event(self, raw: Json) -> Event | None:
        moment = _MOMENTS.get(raw.get("hook_event_name", ""))
        if moment is None:
            return None
        event = payloads.read_event(raw, moment, _TOOLS)
        event = event._replace(project=event.cwd)  # the hook's folder, never the terminal's
        if raw.get("tool_name") == _TERMINAL:
            return _in_the_terminal(event, raw)
        return _with_targets(event, str(raw.get("tool_name")), payloads.tool_input(raw))

    def write_answer(self, raw: Json, answer: Answer) -> Json:
        reply = payloads.nested_reply(raw, answer)
        if answer.request:
            return {"hookSpecificOutput": {"hookEventName": raw["hook_event_name"], **reply}}
        return reply

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        """It loads nothing later: `applyTo` is matched only against the files attached to a request."""
        if not file.native or file.importer:
            return False
        path = launch.path_to(file)
        is_instruction = path.startswith(".github/instructions/")
        return is_instruction or path in (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")

    def rehearse(self, step: Step) -> list[Json]:
        raw = payloads.rehearsed(payloads.name_of(step.moment, _MOMENTS), step, _TOOLS, "filePath")
        raw["timestamp"] = ""
        if "tool_name" in raw:
            raw["tool_use_id"] = step.call
        if step.moment == Moment.AFTER_TOOL:
            raw["tool_response"] = "Command produced no output" if step.command else ""
        return [raw]

    def hear(self, raw: Json, reply: Json) -> Heard:
        details = reply.get("hookSpecificOutput", {})
        if details.get("decision") == "block":
            return Heard(text=details.get("reason", ""))
        return payloads.nested_hearing(reply)


def _wiring(server_file: str, hook_file: str) -> Wiring:
    hooks = {}
    for event, moment in _MOMENTS.items():
        command = commands.hook_command("vscode", "systemMessage" if moment == Moment.START else None)
        hooks[event] = {"type": "command", "command": command, "timeout": commands.HOOK_SECONDS}
    return Wiring(
        server_file=server_file,
        server_key="servers",
        server={"type": "stdio", **commands.SERVER_IN_WORKSPACE},
        hook_files=(hook_file,),
        hooks=hooks,
    )


def _settings_folder() -> str:
    home = os.path.expanduser("~")
    by_system = {
        "win32": os.environ.get("APPDATA") or os.path.join(home, "AppData", "Roaming"),
        "darwin": os.path.join(home, "Library", "Application Support"),
    }
    return by_system.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")


def _with_targets(event: Event, tool: str, given: Json) -> Event:
    if tool in _TOOLS.readers:
        return event._replace(reads=_paths([given], "filePath"))
    if tool in _EDITORS:
        edits = [edit for edit in _listed(given.get("replacements") or given) if isinstance(edit, dict)]
        texts = [str(text) for edit in edits for text in _listed(edit.get(_EDITORS[tool]))]
        changes = [change for edit in edits for path in _paths([edit], "filePath") for change in changes_of(path, edit)]
        return event._replace(writes=_paths(edits, "filePath"), new_text="\n".join(texts), changes=tuple(changes))
    if tool == "apply_patch":
        return patches.with_patch(event, str(given.get("input", "")))
    if tool == "create_directory":
        return event._replace(writes=tuple(f"{path}/" for path in _paths([given], "dirPath")))
    task = given.get("task")
    if tool == "create_and_run_task" and isinstance(task, dict):
        words = [task.get("command", ""), *_listed(task.get("args"))]
        return event._replace(command=" ".join(map(str, words)))
    return event


def _paths(parts: list[Json], key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(payloads.local_path(str(part[key])) for part in parts if part.get(key)))


def _listed(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _in_the_terminal(event: Event, raw: Json) -> Event:
    given = payloads.tool_input(raw)
    if given.get("isBackground") or given.get("mode") == "async":
        return event  # in a terminal of its own
    result = str(raw.get("tool_response") or "")
    return event._replace(shares_terminal=True, succeeded=_verdict(result), output=result)


def _verdict(result: str) -> bool | None:
    """It adds a last line after a failure and none after a pass, so no output can turn a failure into a pass."""
    if re.search(rf"{_FAILED}\Z", result):
        return False
    if not result.strip() or re.search(_FAILED, result) or re.search(_NO_VERDICT, result):
        return None
    return True


CLIENT = VsCode()
