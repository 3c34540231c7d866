"""Copilot CLI. It also runs the hooks of Claude Code and of VS Code, and gives each a copy of the same event."""

import json
import os
import re
from collections.abc import Collection, Iterator

from mcp_memory.clients import commands, patches, payloads
from mcp_memory.clients.base import Cap, Client, Json, Launch, Obstacle, Wiring
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.guards.definitions import Action
from mcp_memory.rules.record import RuleFile

# Under these names, unlike `preToolUse` and its kin, an event says which one it is.
_MOMENTS = {
    "SessionStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreCompact": Moment.COMPACTED,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
}
_MATCHERS = {"PreToolUse": "Read|Edit|Write|Bash", "PostToolUse": "Bash|.*memory_propose"}
_TOOLS = payloads.Tools(shells=("Bash",), readers=("Read",), writers=("Write", "Edit"))
_TEXT_KEYS = ("file_text", "new_str", "insert_text")
# It ends every result with a line of its own, so nothing that a command prints can come last.
_LAST_LINE = r"<shellId: .+ completed with exit code (-?\d+)>"
_FOLDER_RULES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_RULES_AT_THE_ROOT = (".github/copilot-instructions.md", ".github/instructions/", ".claude/rules/")


class CopilotCli(Client):
    title = "Copilot CLI"
    program = "copilot"
    transcript_reader = "mcp_memory.clients.past.copilot"
    signs = (".github/copilot", ".github/mcp.json")
    dialects = ("copilot",)
    context_moment = Moment.BEFORE_TOOL
    cap = Cap("utf-8", 10_000)
    trust_step = "Trust the folder when it asks."

    def wiring(self) -> Wiring:
        return _wiring(".github/mcp.json", ".github/hooks/mcp-memory-copilot.json")

    def user_wiring(self) -> Wiring:
        home = os.path.abspath(home_folder())
        return _wiring(os.path.join(home, "mcp-config.json"), os.path.join(home, "hooks", "mcp-memory-copilot.json"))

    def has_sent(self, raw: Json) -> bool:
        """No field names it, and the programs that its shell starts inherit its variables."""
        if "timestamp" not in raw or "tool_use_id" in raw:
            return False
        if "transcript_path" in raw and "stop_reason" not in raw and "custom_instructions" not in raw:
            return False
        has_its_tools = raw.get("tool_name") in _TOOLS.shells + _TOOLS.readers + _TOOLS.writers
        return has_its_tools or "COPILOT_CLI" in os.environ or "COPILOT_PROJECT_DIR" in os.environ

    def read_event(self, raw: Json) -> Event | None:
        moment = _MOMENTS.get(raw.get("hook_event_name", ""))
        if moment is None or (moment == Moment.STOP and raw.get("agent_id")):
            return None
        event = payloads.read_event(raw, moment, _TOOLS)
        # Every command begins in the launch folder, which is the one that events name.
        event = event._replace(session=str(raw.get("parent_agent_id") or event.session), project=event.cwd)
        if raw.get("timestamp"):
            event = event._replace(identity=json.dumps(raw, sort_keys=True))
        if moment == Moment.BEFORE_TOOL:
            # The calls of one reply are announced together, with one timestamp.
            event = event._replace(batch=str(raw.get("timestamp") or ""))
        if raw.get("tool_name") in _TOOLS.writers:
            return _with_edit(event, raw)
        if moment == Moment.AFTER_TOOL and event.command:
            return _with_result(event, raw)
        return event

    def write_answer(self, raw: Json, answer: Answer) -> Json:
        if answer.request:
            return {"decision": "block", "reason": answer.request}
        reply: Json = {}
        if answer.decision:
            reply = {"permissionDecision": answer.decision, "permissionDecisionReason": answer.reason}
        # It shows the person nothing of a reply.
        notice = answer.notice and f"Tell the user: {answer.notice}"
        if context := "\n\n".join(filter(None, (answer.context, notice))):
            reply["additionalContext"] = context
        return reply

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        if file.is_folder_rule and not file.path.startswith(_RULES_AT_THE_ROOT):
            return _is_its_folder_rule(file)
        # A rule for `api/**` waits for a file to be viewed, even in a launch from `api`.
        return _is_its_root_rule(file) and not any(pattern.text.strip("*/.") for pattern in file.scope)

    def loads_on_touch(self, file: RuleFile, event: Event, launch: Launch) -> bool:
        # It loads a file once, and not again after a compaction has dropped it.
        if launch.was_compacted:
            return False
        is_viewed = any(os.path.isfile(os.path.join(event.cwd, path)) for path in event.reads)
        return is_viewed and (_is_its_folder_rule(file) or _is_its_root_rule(file))

    def rehearse(self, step: Step) -> list[Json]:
        raw = payloads.rehearsed(payloads.name_of(step.moment, _MOMENTS), step, _TOOLS, path_key="path")
        if step.moment == Moment.AFTER_TOOL and step.command:
            ending = "<shellId: 0 completed with exit code 0>"
            raw["tool_result"] = {"result_type": "success", "text_result_for_llm": ending}
        return [raw]

    def hear(self, raw: Json, reply: Json) -> Heard:
        texts = (reply.get("permissionDecisionReason"), reply.get("additionalContext"))
        decision = reply.get("permissionDecision")
        return Heard(decision in tuple(Action), "\n".join(filter(None, texts)), decision == Action.ASK)

    def obstacles(self, settings: Json, servers: Collection[str]) -> Iterator[Obstacle]:
        if settings.get("disableAllHooks"):
            yield Obstacle("hooks", "switches its hooks off.", "Remove disableAllHooks.")


def home_folder() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")


def _wiring(server_file: str, hook_file: str) -> Wiring:
    hooks = {}
    for name in _MOMENTS:
        command = commands.hook_command("copilot", "additionalContext" if name == "SessionStart" else None)
        handler = {"type": "command", "command": command, "timeout": commands.HOOK_SECONDS}
        hooks[name] = commands.with_matcher(_MATCHERS.get(name, ""), handler)
    return Wiring(server_file, "mcpServers", commands.SERVER, (hook_file,), hooks, preamble={"version": 1})


def _with_edit(event: Event, raw: Json) -> Event:
    """`Edit` stands for three tools: `edit`, `apply_patch`, and `str_replace_editor`, which can also view."""
    given = payloads.tool_input(raw)
    patch = given.get("input") or given.get("patch") or raw.get("tool_input")
    if isinstance(patch, str):
        return patches.with_patch(event, patch)
    if given.get("command") == "view":
        return event._replace(reads=event.writes, writes=())
    return event._replace(new_text="\n".join(str(given[key]) for key in _TEXT_KEYS if key in given))


def _with_result(event: Event, raw: Json) -> Event:
    """Its `result_type` is "success" for a failed command too, and for one that is still running."""
    text = str((raw.get("tool_result") or {}).get("text_result_for_llm", ""))
    output, _, last_line = text.rstrip().rpartition("\n")
    ended = re.fullmatch(_LAST_LINE, last_line)
    if not ended:
        return event._replace(output=output)
    return event._replace(succeeded=ended[1] == "0", output=output)


def _is_its_folder_rule(file: RuleFile) -> bool:
    *folders, name = (file.importer or file.path).split("/")
    if name not in _FOLDER_RULES or ".claude" in folders or ".gemini" in folders:
        return False
    return file.native and not (file.importer and name == "GEMINI.md")


def _is_its_root_rule(file: RuleFile) -> bool:
    return file.native and not file.importer and file.path.startswith(_RULES_AT_THE_ROOT)


CLIENT = CopilotCli()
