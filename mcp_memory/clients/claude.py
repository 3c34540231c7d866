"""Claude Code."""

import os
import re
from collections.abc import Collection, Iterable, Iterator

from mcp_memory.clients import commands, payloads
from mcp_memory.clients.base import Client, Json, KeyPath, Launch, Obstacle, Wiring
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.repo.scope import parent
from mcp_memory.rules.record import RuleFile
from mcp_memory.shell.calls import Shell

_LOCAL_SETTINGS = ".claude/settings.local.json"
_MOMENTS = {
    "SessionStart": Moment.START,
    "InstructionsLoaded": Moment.LOADED,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "PostToolUseFailure": Moment.AFTER_TOOL,
    "PostToolBatch": Moment.AFTER_BATCH,
    "Stop": Moment.STOP,
}
_TOOLS = payloads.Tools(
    shells=("Bash", "PowerShell", "Monitor"),
    readers=("Read",),
    writers=("Edit", "MultiEdit", "Write", "NotebookEdit"),
    shell_on_windows=Shell.BASH,
)
_MATCHERS = {
    "PreToolUse": "|".join(_TOOLS.readers + _TOOLS.writers + _TOOLS.shells),
    "PostToolUse": "Bash|PowerShell|mcp__.*__memory_propose",
    "PostToolUseFailure": "Bash|PowerShell",
}
_MODES_THAT_MAY_NOT_ASK = ("bypassPermissions", "auto")
# The shell reads that it was seen to count as a touch.
_NOTICED_READ = r"(?:cat|(?:head|tail)(?: -n ?\d+| -\d+)?|sed -n '?[\d,]+p'?|grep \w+) \w*[./\w][\w./@-]*"


class ClaudeCode(Client):
    title = "Claude Code"
    program = "claude"
    transcript_reader = "mcp_memory.clients.past.claude"
    signs = (".claude", "CLAUDE.md", ".mcp.json")
    shows_news = True
    dialects = ("claude",)
    context_moment = Moment.BEFORE_TOOL
    trust_step = "Trust the folder when it asks. Approve the server too, if it asks."
    unchecked = "managed settings, which may switch hooks off"

    def wiring(self) -> Wiring:
        return Wiring(
            server_file=".mcp.json",
            server_key="mcpServers",
            server=commands.SERVER,
            # Started in a subfolder, it runs the root's local settings but not its shared ones.
            hook_files=(".claude/settings.json", _LOCAL_SETTINGS),
            hooks=commands.grouped_hooks("claude", dict.fromkeys(_MOMENTS, "") | _MATCHERS),
            personal_file=_LOCAL_SETTINGS,
            user_file=_user_settings(),
        )

    def user_wiring(self) -> Wiring:
        wiring = self.wiring()
        state = os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")
        return Wiring(state, wiring.server_key, wiring.server, (_user_settings(),), wiring.hooks)

    def consent(self, server: str) -> Iterable[tuple[KeyPath, str]]:
        return [(("enabledMcpjsonServers",), server), (("permissions", "allow"), f"mcp__{server}")]

    def has_sent(self, raw: Json) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ID", "") == raw.get("session_id")

    def read_event(self, raw: Json) -> Event | None:
        moment = _MOMENTS.get(raw.get("hook_event_name", ""))
        if moment is None:
            return None
        event = payloads.read_event(raw, moment, _TOOLS)
        event = event._replace(project=os.environ.get("CLAUDE_PROJECT_DIR", ""), reports_batches=self.has_sent(raw))
        if moment == Moment.LOADED and raw.get("file_path"):
            return event._replace(reads=(str(raw["file_path"]),))
        if moment == Moment.AFTER_TOOL:
            return _with_result(event, raw)
        return event

    def write_answer(self, raw: Json, answer: Answer) -> Json:
        if raw.get("permission_mode") in _MODES_THAT_MAY_NOT_ASK:
            answer = payloads.without_asking(answer, "In this permission mode nobody may be asked")
        return payloads.nested_reply(raw, answer)

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        return file.native and (file.dialect == "claude" or _is_its_fallback(file, launch))

    def loads_on_touch(self, file: RuleFile, event: Event, launch: Launch) -> bool:
        if not file.native or (event.command and not re.fullmatch(_NOTICED_READ, event.command.strip())):
            return False
        return file.dialect == "claude" or (bool(event.reads) and _is_its_fallback(file, launch))

    def rehearse(self, step: Step) -> list[Json]:
        events = [payloads.rehearsed(payloads.name_of(step.moment, _MOMENTS), step, _TOOLS)]
        if step.moment == Moment.AFTER_TOOL:
            events.append({"hook_event_name": "PostToolBatch", "session_id": step.session, "cwd": step.cwd})
        return events

    def hear(self, raw: Json, reply: Json) -> Heard:
        return payloads.nested_hearing(reply)

    def obstacles(self, settings: Json, servers: Collection[str]) -> Iterator[Obstacle]:
        if settings.get("disableAllHooks"):
            yield Obstacle("hooks", "switches all hooks off.", "Remove disableAllHooks.")
        refused = settings.get("disabledMcpjsonServers")
        if isinstance(refused, list) and any(name in refused for name in servers):
            yield Obstacle("server", "switches it off.", "Remove it from disabledMcpjsonServers.")


def home_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def _user_settings() -> str:
    return os.path.join(home_folder(), "settings.json")


def _with_result(event: Event, raw: Json) -> Event:
    response = raw.get("tool_response")
    if not isinstance(response, dict):
        response = {}
    is_interrupted = response.get("interrupted") or raw.get("is_interrupt")
    is_in_background = response.get("backgroundTaskId") or payloads.tool_input(raw).get("run_in_background")
    if is_interrupted or is_in_background or raw.get("tool_name") == "Monitor":
        return event
    if raw["hook_event_name"] == "PostToolUseFailure":
        return event._replace(succeeded=False, output=str(raw.get("error", "")))
    return event._replace(succeeded=True, output=f"{response.get('stdout', '')}\n{response.get('stderr', '')}")


def _is_its_fallback(file: RuleFile, launch: Launch) -> bool:
    """It reads an AGENTS.md only where no CLAUDE.md stands beside it, in the launch folder or anywhere above that."""
    path = file.importer or file.path
    if path.rpartition("/")[2] != "AGENTS.md":
        return False
    hiders = [os.path.join(launch.folder, name) for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")]
    hiders.append(os.path.join(launch.root, parent(path), "CLAUDE.md"))
    folder = launch.folder
    while os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        hiders.append(os.path.join(folder, "CLAUDE.md"))
    return not any(os.path.isfile(hider) and os.path.getsize(hider) for hider in hiders)


CLIENT = ClaudeCode()
