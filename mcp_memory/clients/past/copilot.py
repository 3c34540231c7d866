"""Copilot CLI's event logs. A subagent's events stand among the others."""

import re
from collections.abc import Iterable, Iterator

from mcp_memory.clients.base import Json
from mcp_memory.clients.copilot import home_folder
from mcp_memory.clients.past.records import files_under, head, hold, items, moment, records, stamp_of, string
from mcp_memory.clients.past.turns import Act, Tally, Transcript, TranscriptReader, Turn
from mcp_memory.clients.transcripts import part

_ACTS = {"bash": Act.RAN, "powershell": Act.RAN, "view": Act.READ, "edit": Act.EDITED, "create": Act.EDITED}
_FROM_HOOKS = r'(?s)\n\nTool "\w+" \w+\. Additional guidance from .*'
_ENDING = r"<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*\Z"


class CopilotReader(TranscriptReader):
    def usual_files(self) -> Iterable[str]:
        return files_under(home_folder(), "session-state/*/events.jsonl")

    def transcripts_in(self, path: str) -> Iterable[Transcript]:
        first = next(head(path), {})
        if first.get("type") != "session.start":
            return []
        about = part(first, "data")
        folder, commit = (string(part(about, "context"), key) for key in ("cwd", "headCommit"))
        return [Transcript(path, string(about, "sessionId"), folder, stamp_of(path), commit=commit)]

    def turns(self, transcript: Transcript, too_large: Tally) -> Iterator[Turn]:
        open_calls: dict[str, Turn] = {}
        for record in records(transcript.path, too_large):
            kind, data = record.get("type"), part(record, "data")
            turn = Turn(Act.SAID, string(record, "id"), moment(record.get("timestamp")))
            is_delegated = record.get("agentId") or data.get("parentToolCallId")
            if kind == "user.message" and not is_delegated and data.get("source") in (None, "user"):
                yield turn._replace(act=Act.ASKED, text=string(data, "content"))
            elif kind == "assistant.message" and not is_delegated:
                yield turn._replace(text=string(data, "content"))
            elif kind == "tool.execution_start" and (act := _ACTS.get(string(data, "toolName"))):
                given = part(data, "arguments")
                call = turn._replace(act=act, text=string(given, "command"), files=(string(given, "path"),))
                hold(open_calls, string(data, "toolCallId"), call)
            elif kind == "tool.execution_complete":
                call = open_calls.pop(string(data, "toolCallId"), turn)
                if data.get("success"):
                    yield _finished(call, data)


def _finished(call: Turn, data: Json) -> Turn:
    if call.act == Act.RAN:
        output = re.sub(_FROM_HOOKS, "", string(part(data, "result"), "content"))
        if ending := re.search(_ENDING, output):
            return call._replace(output=output[: ending.start()], succeeded=ending[1] == "0")
    elif edits := items(data.get("fileEdits")):
        return call._replace(act=Act.EDITED, files=tuple(string(edit, "path") for edit in edits))
    return call


READER = CopilotReader()
