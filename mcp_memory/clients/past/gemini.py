"""Gemini CLI's chats. It writes a record again each time that it adds to it."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mcp_memory.clients.base import Json
from mcp_memory.clients.gemini import CLIENT, home_folder
from mcp_memory.clients.past.records import files_under, head, items, moment, parsed, records, stamp_of, string, text_of
from mcp_memory.clients.past.turns import Act, Tally, Transcript, TranscriptReader, Turn
from mcp_memory.clients.transcripts import part

_FILE_ACTS = {"replace": Act.EDITED, "write_file": Act.EDITED, "read_file": Act.READ}
_WORKSPACE = r"\*\*Workspace Directories:\*\*\s+- (.+)"
_ATTACHED_FILES = "--- Content from referenced files ---"
_FROM_HOOKS = "<hook_context>"
_TRAILER = r"(?m)^(?:Exit Code|Signal|Process Group PGID): .*"


class GeminiReader(TranscriptReader):
    def usual_files(self) -> Iterable[str]:
        return files_under(home_folder(), "tmp/*/chats/**/*.jsonl")

    def transcripts_in(self, path: str) -> Iterable[Transcript]:
        first = next(head(path), {})
        if "projectHash" not in first:
            return []
        folder = _registered_folder(path) or _announced_folder(path)
        return [Transcript(path, string(first, "sessionId"), folder, stamp_of(path), first.get("kind") == "subagent")]

    def turns(self, transcript: Transcript, too_large: Tally) -> Iterator[Turn]:
        latest: Json = {}
        for record in records(transcript.path, too_large):
            if "id" not in record:
                continue
            if record["id"] != latest.get("id"):
                yield from _turns_in(latest)
            latest = record
        yield from _turns_in(latest)


def _registered_folder(path: str) -> str:
    for chats in Path(path).absolute().parents:
        registry = chats.parent.parent.parent / "projects.json"
        if chats.name == "chats" and registry.is_file():
            for folder, name in part(parsed(registry.read_bytes()), "projects").items():
                if name == chats.parent.name:
                    return folder
    return ""


def _announced_folder(path: str) -> str:
    """For a file that was copied away from the registry."""
    for record in head(path):
        if found := re.search(_WORKSPACE, text_of(record.get("content"))):
            return found[1].strip()
    return ""


def _turns_in(record: Json) -> Iterator[Turn]:
    text = text_of(record.get("displayContent") or record.get("content"))
    turn = Turn(Act.SAID, string(record, "id"), moment(record.get("timestamp")), text)
    if record.get("type") == "user":
        yield turn._replace(act=Act.ASKED, text=text.partition(_ATTACHED_FILES)[0])
    if record.get("type") != "gemini":
        return
    yield turn
    for call in items(record.get("toolCalls")):
        name = string(call, "name")
        turn = turn._replace(id=string(call, "id"), text="")
        if name == "run_shell_command":
            yield _ran(turn, call)
        elif name in _FILE_ACTS and call.get("status") == "success":
            yield turn._replace(act=_FILE_ACTS[name], files=(string(part(call, "args"), "file_path"),))


def _ran(turn: Turn, call: Json) -> Turn:
    """The result has the same form as in a hook's event."""
    given = part(call, "args")
    turn = turn._replace(act=Act.RAN, text=string(given, "command"), cwd=string(given, "dir_path", "directory"))
    for result in items(call.get("result")):
        response = part(result, "functionResponse", "response")
        output = string(response, "output").partition(_FROM_HOOKS)[0].rstrip()
        told = {"llmContent": output, "returnDisplay": string(call, "resultDisplay")}
        raw = {"hook_event_name": "AfterTool", "tool_name": call["name"], "tool_input": {"command": turn.text}}
        event = CLIENT.read_event(raw | {"tool_response": told, "session_id": "past", "cwd": os.curdir})
        if event and told["llmContent"]:
            return turn._replace(output=re.sub(_TRAILER, "", event.output), succeeded=event.succeeded)
    return turn


READER = GeminiReader()
