"""Codex's rollout files. Its events say what happened; the model's own items also hold injected text."""

import shlex
from collections.abc import Iterable, Iterator
from urllib.parse import urlparse
from urllib.request import url2pathname

from mcp_memory.clients.base import Json
from mcp_memory.clients.codex import home_folder
from mcp_memory.clients.past.records import files_under, has_passed, head, moment, records, stamp_of, string, text_of
from mcp_memory.clients.past.turns import Act, Tally, Transcript, TranscriptReader, Turn
from mcp_memory.clients.transcripts import part

# Each under its present name, and under the one that older versions wrote.
_ACTS = {
    "UserMessage": Act.ASKED,
    "user_message": Act.ASKED,
    "AgentMessage": Act.SAID,
    "agent_message": Act.SAID,
    "CommandExecution": Act.RAN,
    "exec_command_end": Act.RAN,
    "FileChange": Act.EDITED,
    "patch_apply_end": Act.EDITED,
}
_SCRIPT_FLAGS = ("-c", "-lc", "-Command")


class CodexReader(TranscriptReader):
    def usual_files(self) -> Iterable[str]:
        return files_under(home_folder(), "*sessions/**/rollout-*.jsonl")

    def transcripts_in(self, path: str) -> Iterable[Transcript]:
        first = next(head(path), {})
        if first.get("type") != "session_meta":
            return []
        about = part(first, "payload")
        is_delegated = "subagent" in part(about, "source")
        commit = string(part(about, "git"), "commit_hash")
        return [Transcript(path, string(about, "id"), string(about, "cwd"), stamp_of(path), is_delegated, commit)]

    def turns(self, transcript: Transcript, too_large: Tally) -> Iterator[Turn]:
        for record in records(transcript.path, too_large):
            event = part(record, "payload")
            item = event
            if event.get("type") == "item_completed":
                item = part(event, "item")
            act = _ACTS.get(string(item, "type"))
            if record.get("type") != "event_msg" or act is None:
                continue
            at = moment(event.get("completed_at_ms") or record.get("timestamp"))
            yield _filled(Turn(act, string(item, "id", "call_id"), at), item)


def _filled(turn: Turn, item: Json) -> Turn:
    if turn.act == Act.RAN:
        return turn._replace(
            text=_command(item.get("command")),
            cwd=_folder(string(item, "cwd")),
            output=string(item, "aggregated_output"),
            succeeded=has_passed(item.get("exit_code")),
        )
    if turn.act != Act.EDITED:
        return turn._replace(text=text_of(item.get("content") or item.get("message")))
    if item.get("status") != "completed" and not item.get("success"):
        return turn
    changes = part(item, "changes")
    return turn._replace(files=tuple(string(part(changes, path), "move_path") or path for path in changes))


def _command(words: object) -> str:
    if not isinstance(words, list):
        return text_of(words)
    if len(words) > 2 and words[-2] in _SCRIPT_FLAGS:
        return str(words[-1])
    return shlex.join(map(str, words))


def _folder(given: str) -> str:
    if given.startswith("file:///"):
        return url2pathname(urlparse(given).path)
    return given


READER = CodexReader()
