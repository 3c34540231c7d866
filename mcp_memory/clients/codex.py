"""Codex."""

import os
import re
import shlex
import time

from mcp_memory.clients import commands, patches, payloads, transcripts
from mcp_memory.clients.base import Cap, Client, Json, Launch, Wiring
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.rules.record import RuleFile

_MOMENTS = {
    "SessionStart": Moment.START,
    "PreCompact": Moment.COMPACTED,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "Stop": Moment.STOP,
}
_MATCHERS = {"PreToolUse": "Bash|apply_patch", "PostToolUse": "Bash|apply_patch|mcp__.*__memory_propose"}
_TOOLS = payloads.Tools(shells=("Bash",), readers=(), writers=())
_PATCH_IN_SHELL = r"""\s*(?:cd ["']?([^\n&"']+)["']? && )?apply_?patch\b"""  # it takes this for a call of the tool
_SEEN_THROUGH = "sampled_through_sequence"  # how much of the conversation the model had read for a reply
_PAUSES = (0, 0.02, 0.1)  # seconds; it writes its transcript on another thread


class Codex(Client):
    title = "Codex"
    program = "codex"
    transcript_reader = "mcp_memory.clients.past.codex"
    signs = (".codex",)
    shows_news = True
    context_moment = Moment.BEFORE_TOOL
    cap = Cap("utf-8", 10_000)
    trust_step = "Trust the folder when it asks, and then its hooks, with /hooks. It skips untrusted hooks in silence."

    def wiring(self) -> Wiring:
        return _wiring_in(".codex")

    def user_wiring(self) -> Wiring:
        return _wiring_in(home_folder())

    def read_event(self, raw: Json) -> Event | None:
        moment = _MOMENTS.get(raw.get("hook_event_name", ""))
        if moment is None:
            return None
        event = payloads.read_event(raw, moment, _TOOLS)
        transcript = raw.get("transcript_path")
        if raw.get("tool_name") == "apply_patch":
            patch = "\n".join(map(str, payloads.tool_input(raw).values())) or str(raw.get("tool_input"))
            event = patches.with_patch(event, patch)
        elif in_shell := re.match(_PATCH_IN_SHELL, event.command):
            event = event._replace(changes=tuple(patches.changes_in(event.command, in_shell[1] or "")))
        if moment == Moment.BEFORE_TOOL:
            return event._replace(batch=_batch(transcript))
        if moment == Moment.AFTER_TOOL and event.command:
            return event._replace(
                succeeded=_has_passed(transcript, event.call), output=str(raw.get("tool_response", ""))
            )
        return event

    def write_answer(self, raw: Json, answer: Answer) -> Json:
        return payloads.nested_reply(raw, payloads.without_asking(answer))

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        is_its_kind = file.dialect in ("agents", "codex") and ".claude/" not in file.path
        return is_its_kind and file.native and not file.importer

    def rehearse(self, step: Step) -> list[Json]:
        if step.reads:
            step = step._replace(command=f"cat {shlex.quote(step.reads)}")
        raw = payloads.rehearsed(payloads.name_of(step.moment, _MOMENTS), step._replace(writes=""), _TOOLS)
        if step.writes:
            patch = f"*** Begin Patch\n*** Add File: {step.writes}\n+\n*** End Patch"
            raw |= {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        return [raw | {"tool_use_id": step.call}]

    def hear(self, raw: Json, reply: Json) -> Heard:
        return payloads.nested_hearing(reply)


def home_folder() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def _wiring_in(folder: str) -> Wiring:
    return Wiring(
        server_file=f"{folder}/config.toml",
        server_key="mcp_servers",
        server=commands.SERVER,
        hook_files=(f"{folder}/hooks.json",),
        hooks=commands.grouped_hooks("codex", dict.fromkeys(_MOMENTS, "") | _MATCHERS),
    )


def _batch(transcript: object) -> str:
    for record in transcripts.latest(transcript, _SEEN_THROUGH):
        return str(transcripts.part(record, "metadata").get(_SEEN_THROUGH, ""))
    return ""


def _has_passed(transcript: object, call: str) -> bool | None:
    """Its event has only the output, and a command can print anything."""
    if not call or not os.path.isfile(str(transcript)):
        return None
    for pause in _PAUSES:
        time.sleep(pause)
        for record in transcripts.latest(transcript, call):
            item = transcripts.part(record, "payload", "item")
            if item.get("id") == call and isinstance(item.get("exit_code"), int):
                return bool(item["exit_code"] == 0)
    return None


CLIENT = Codex()
