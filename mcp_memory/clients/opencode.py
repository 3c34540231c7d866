"""opencode. It has no command hooks, so its events come from our plugin, `opencode_plugin.js`."""

import os
from collections.abc import Collection, Iterator

from mcp_memory.clients import commands, patches, payloads
from mcp_memory.clients.base import Client, Json, Launch, Obstacle, Wiring
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.repo.scope import parent
from mcp_memory.rules.record import RuleFile
from mcp_memory.shell.calls import Shell

_MOMENTS = {
    "session.start": Moment.START,
    "chat.message": Moment.PROMPT,
    "tool.execute.before": Moment.BEFORE_TOOL,
    "tool.execute.after": Moment.AFTER_TOOL,
    "session.idle": Moment.STOP,
}
_TOOLS = payloads.Tools(
    shells=("bash",), readers=("read",), writers=("write", "edit", "multiedit"), shell_on_windows=Shell.BASH
)
_PATCH_TOOLS = ("apply_patch", "patch")
_SERVER = {"type": "local", "command": [commands.SERVER["command"], *commands.SERVER["args"]]}


class Opencode(Client):
    title = "opencode"
    program = "opencode"
    transcript_reader = "mcp_memory.clients.past.opencode"
    signs = (".opencode", "opencode.json", "opencode.jsonc")
    shows_news = True
    unchecked = "whether opencode loads the plugin, which it does not with --pure"

    def wiring(self) -> Wiring:
        return Wiring("opencode.json", "mcp", _SERVER, own_files={".opencode/plugins/mcp-memory.js": _plugin()})

    def user_wiring(self) -> Wiring:
        configs = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        home = os.path.abspath(os.path.join(configs, "opencode"))
        settings = os.path.join(home, "opencode.jsonc")
        if not os.path.isfile(settings):
            settings = os.path.join(home, "opencode.json")
        return Wiring(settings, "mcp", _SERVER, own_files={os.path.join(home, "plugins", "mcp-memory.js"): _plugin()})

    def read_event(self, raw: Json) -> Event | None:
        moment = _MOMENTS.get(raw.get("hook_event_name", ""))
        if moment is None:
            return None
        given = payloads.tool_input(raw)
        spelled_alike = given | {"file_path": given.get("filePath")}
        event = payloads.read_event(raw | {"tool_input": spelled_alike}, moment, _TOOLS)
        event = event._replace(project=event.cwd, batch=str(raw.get("batch") or ""))
        if raw.get("tool_name") in _PATCH_TOOLS:
            return patches.with_patch(event, str(given.get("patchText", "")))
        if event.writes:
            return event._replace(new_text=event.new_text or _replacements(given))
        if event.command:
            return _with_shell_details(event, raw)
        return event

    def write_answer(self, raw: Json, answer: Answer) -> Json:
        answer = payloads.without_asking(answer)
        return {name: value for name, value in answer._asdict().items() if value}

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        return file.dialect == "opencode" or _is_first_choice(file, rivals_in=_up_to_the_root(launch))

    def loads_on_touch(self, file: RuleFile, event: Event, launch: Launch) -> bool:
        folder = os.path.normpath(os.path.join(launch.root, parent(file.path)))
        if folder in _up_to_the_root(launch):
            return False
        is_read = any(os.path.isfile(os.path.join(event.cwd, path)) for path in event.reads)
        return is_read and _is_first_choice(file, rivals_in=[folder])

    def rehearse(self, step: Step) -> list[Json]:
        raw = payloads.rehearsed(payloads.name_of(step.moment, _MOMENTS), step, _TOOLS, path_key="filePath")
        if step.moment == Moment.AFTER_TOOL and step.command:
            raw |= {"output": "", "exit": 0}
        return [raw | {"tool_use_id": step.call}]

    def hear(self, raw: Json, reply: Json) -> Heard:
        if raw["hook_event_name"] == "tool.execute.before":
            return Heard("decision" in reply, reply.get("reason", ""))
        return Heard(text=reply.get("context", ""))

    def obstacles(self, settings: Json, servers: Collection[str]) -> Iterator[Obstacle]:
        entries = settings.get("mcp")
        if not isinstance(entries, dict):
            return
        for entry in map(entries.get, servers):
            if isinstance(entry, dict) and entry.get("enabled") is False:
                yield Obstacle("server", "switches it off.", 'Remove "enabled": false from its entry.')


def _plugin() -> str:
    with open(os.path.join(os.path.dirname(__file__), "opencode_plugin.js"), encoding="utf-8") as file:
        return file.read()


def _replacements(given: Json) -> str:
    edits = given.get("edits") or [given]
    return "\n".join(str(edit.get("newString", "")) for edit in edits if isinstance(edit, dict))


def _with_shell_details(event: Event, raw: Json) -> Event:
    folder = os.path.join(event.cwd, str(payloads.tool_input(raw).get("workdir") or ""))
    event = event._replace(cwd=os.path.normpath(folder), output=str(raw.get("output") or ""))
    # A command that timed out or was interrupted has none.
    if raw.get("exit") is None:
        return event
    return event._replace(succeeded=raw["exit"] == 0)


def _up_to_the_root(launch: Launch) -> list[str]:
    folders = [os.path.normpath(launch.folder)]
    while len(folders[-1]) > len(os.path.normpath(launch.root)):
        folders.append(os.path.dirname(folders[-1]))
    return folders


def _is_first_choice(file: RuleFile, rivals_in: list[str]) -> bool:
    """It follows no imports, and takes a CLAUDE.md only for want of an AGENTS.md."""
    *folders, name = file.path.split("/")
    if file.importer or not file.native or ".claude" in folders:
        return False
    if name != "CLAUDE.md":
        return name == "AGENTS.md"
    if os.environ.get("OPENCODE_DISABLE_CLAUDE_CODE") or os.environ.get("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"):
        return False
    return not any(os.path.isfile(os.path.join(folder, "AGENTS.md")) for folder in rivals_in)


CLIENT = Opencode()
