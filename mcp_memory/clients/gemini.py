"""Gemini CLI."""

import json
import os
import re
from collections.abc import Collection, Iterator

from mcp_memory.clients import commands, payloads, transcripts
from mcp_memory.clients.base import Client, Json, Launch, Obstacle, Wiring
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.guards.definitions import Action
from mcp_memory.rules.record import RuleFile

_SETTINGS = ".gemini/settings.json"
_MOMENTS = {
    "SessionStart": Moment.START,
    "PreCompress": Moment.COMPACTED,
    "BeforeAgent": Moment.PROMPT,
    "BeforeTool": Moment.BEFORE_TOOL,
    "AfterTool": Moment.AFTER_TOOL,
    "AfterAgent": Moment.STOP,
}
_TOOLS = payloads.Tools(shells=("run_shell_command",), readers=("read_file",), writers=("write_file", "replace"))
_SUBAGENT_TOOL = "invoke_agent"
_SUBAGENT_MOMENTS = {Moment.BEFORE_TOOL: Moment.DELEGATED, Moment.AFTER_TOOL: Moment.RETURNED}
_WRAPPER = r"\A<untrusted_context>\n|\n</untrusted_context>\Z"
_UNFINISHED = ("Command was ", "Command moved to background")
_TRAILER = r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*+)++\Z"
_TRAILER_CHARS = 1000
_FAILED = r"\n(?:Exit Code: -?[1-9]|Signal: \w)"


class GeminiCli(Client):
    title = "Gemini CLI"
    program = "gemini"
    transcript_reader = "mcp_memory.clients.past.gemini"
    signs = (".gemini", "GEMINI.md")
    shows_news = True
    needs_a_reply = True
    misses_subfolders = True
    trust_step = "Trust the folder when it asks."

    def wiring(self) -> Wiring:
        return _wiring_in(_SETTINGS)

    def user_wiring(self) -> Wiring:
        return _wiring_in(_user_settings())

    def has_sent(self, raw: Json) -> bool:
        """Of its events' names, only the start's is another client's too."""
        return _MOMENTS.get(raw.get("hook_event_name", "")) not in (None, Moment.START)

    def read_event(self, raw: Json) -> Event | None:
        moment = _moment_of(raw)
        if moment is None:
            return None
        event = payloads.read_event(raw, moment, _TOOLS)
        given = payloads.tool_input(raw)
        folder = str(given.get("dir_path") or given.get("directory") or "")
        event = event._replace(cwd=os.path.join(event.cwd, folder), project=os.environ.get("GEMINI_PROJECT_DIR", ""))
        if moment == Moment.BEFORE_TOOL:
            return event._replace(last_cut=_last_cut(raw.get("transcript_path")))
        if moment == Moment.AFTER_TOOL and event.command and not given.get("is_background"):
            return _with_result(event, transcripts.part(raw, "tool_response"))
        return event

    def write_answer(self, raw: Json, answer: Answer) -> Json:
        if answer.request:
            return {"decision": Action.DENY, "reason": answer.request}
        answer = payloads.without_asking(answer)
        reply = payloads.nested_reply(raw, answer._replace(decision=None))
        if answer.decision:
            reply |= {"decision": answer.decision, "reason": answer.reason}
        return reply

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        if not file.native:
            return False
        if file.importer:
            return file.dialect == "gemini" and "GEMINI.md" in _context_names(launch)
        return file.path.rpartition("/")[2] in _context_names(launch) and "/." not in f"/{file.path}"

    def loads_on_touch(self, file: RuleFile, event: Event, launch: Launch) -> bool:
        return not event.command and self.loads_at_start(file, launch)

    def rehearse(self, step: Step) -> list[Json]:
        raw = payloads.rehearsed(payloads.name_of(step.moment, _MOMENTS), step, _TOOLS)
        if step.moment != Moment.BEFORE_TOOL:
            return [raw]
        return [{"hook_event_name": "PreCompress", "session_id": step.session, "cwd": step.cwd, "trigger": "auto"}, raw]

    def hear(self, raw: Json, reply: Json) -> Heard:
        if raw["hook_event_name"] == "BeforeTool":
            return Heard(reply.get("decision") == Action.DENY, reply.get("reason", ""))
        return payloads.nested_hearing(reply)

    def obstacles(self, settings: Json, servers: Collection[str]) -> Iterator[Obstacle]:
        for name in servers:
            entry = transcripts.part(settings, "mcpServers", name)
            if entry and "trust" not in entry:
                fix = 'Run `mcp-memory init` again, or add "trust": true to its entry.'
                yield Obstacle("server", "does not trust it, so a headless run hides its tools.", fix, is_partial=True)


def home_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")


def _user_settings() -> str:
    return os.path.join(home_folder(), "settings.json")


def _wiring_in(settings: str) -> Wiring:
    tools = "|".join((*_TOOLS.shells, *_TOOLS.readers, *_TOOLS.writers, _SUBAGENT_TOOL))
    matchers = dict.fromkeys(_MOMENTS, "") | {"BeforeTool": tools, "AfterTool": f"{tools}|mcp_.*_memory_propose"}
    return Wiring(
        server_file=settings,
        server_key="mcpServers",
        server=commands.SERVER | {"trust": True},  # headless, it hides the tools that it would have to ask about
        hook_files=(settings,),
        hooks=commands.grouped_hooks("gemini", matchers, timeout=commands.HOOK_SECONDS * 1000),
    )


def _moment_of(raw: Json) -> Moment | None:
    moment = _MOMENTS.get(raw.get("hook_event_name", ""))
    # That event comes before every request to the model, whether or not anything is then compressed.
    if moment == Moment.COMPACTED and raw.get("trigger") != "manual":
        return Moment.AFTER_BATCH
    if moment and raw.get("tool_name") == _SUBAGENT_TOOL:
        return _SUBAGENT_MOMENTS.get(moment)
    return moment


def _last_cut(transcript: object) -> str:
    """Only its transcript shows that it did compress."""
    for record in transcripts.latest(transcript, "removeIds"):
        if removed := transcripts.part(record, "$patch").get("removeIds"):
            return str(removed)
    return ""


def _with_result(event: Event, response: Json) -> Event:
    """After the output come a few lines of its own, which state an exit status only for a failure."""
    text = re.sub(_WRAPPER, "", str(response.get("llmContent", "")))
    if text.startswith(_UNFINISHED):
        return event
    printed = f"Output: {response.get('returnDisplay')}"
    trailer = re.search(_TRAILER, "\n" + text.removeprefix(printed)[-_TRAILER_CHARS:])
    output = text.removeprefix("Output: ")
    if trailer and re.search(_FAILED, trailer[0]):
        return event._replace(succeeded=False, output=output)
    return event._replace(succeeded=None if response.get("error") else True, output=output)


def _context_names(launch: Launch) -> list[str]:
    """The names of the rule files that it is set to load."""
    for path in (os.path.join(launch.folder, _SETTINGS), _user_settings()):
        try:
            with open(path, encoding="utf-8-sig") as file:
                names = json.load(file)["context"]["fileName"]
        except (OSError, ValueError, LookupError, TypeError):
            continue
        return names if isinstance(names, list) else [names]
    return ["GEMINI.md"]


CLIENT = GeminiCli()
