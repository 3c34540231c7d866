"""Claude Code's transcripts: a file for each conversation, and one for each subagent."""

import re
from collections.abc import Iterable, Iterator

from mcp_memory.clients.base import Json
from mcp_memory.clients.claude import home_folder
from mcp_memory.clients.past.records import files_under, head, hold, items, moment, records, stamp_of, string, text_of
from mcp_memory.clients.past.turns import Act, Tally, Transcript, TranscriptReader, Turn
from mcp_memory.clients.transcripts import part

_ACTS = {"Bash": Act.RAN, "PowerShell": Act.RAN, "Read": Act.READ}
_ACTS |= dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), Act.EDITED)
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")
_ITS_OWN_WORDS = r"\[Request interrupted|\w+ hook feedback:|Caveat: The messages below"
_REASON_FOR_REFUSING = r"(?s)The user doesn't want to proceed.{0,300}?the user said:\s*(.+)"
_SLASH_COMMAND = r"(?s)<command-name>([^<]*)</command-name>.{0,300}?<command-args>([^<]+)</command-args>"


class ClaudeReader(TranscriptReader):
    def usual_files(self) -> Iterable[str]:
        return files_under(home_folder(), "projects/**/*.jsonl")

    def transcripts_in(self, path: str) -> Iterable[Transcript]:
        for record in head(path):
            session, folder = string(record, "sessionId"), string(record, "cwd")
            if session and folder:
                return [Transcript(path, session, folder, stamp_of(path), bool(record.get("isSidechain")))]
        return []

    def turns(self, transcript: Transcript, too_large: Tally) -> Iterator[Turn]:
        open_calls: dict[str, Turn] = {}
        for record in records(transcript.path, too_large):
            turn = Turn(Act.SAID, string(record, "uuid"), moment(record.get("timestamp")), cwd=string(record, "cwd"))
            if record.get("type") == "assistant":
                yield from _of_the_agent(record, turn, open_calls)
            elif record.get("type") == "user":
                yield from _of_the_user(record, turn, open_calls)


def _of_the_agent(record: Json, turn: Turn, open_calls: dict[str, Turn]) -> Iterator[Turn]:
    content = part(record, "message").get("content")
    if not record.get("isApiErrorMessage") and part(record, "message").get("model") != "<synthetic>":
        yield turn._replace(text=text_of(content))
    for block in items(content):
        given = part(block, "input")
        act = _ACTS.get(string(block, "name"))
        if act and not given.get("run_in_background"):
            files = (string(given, "file_path", "notebook_path"),)
            call = turn._replace(act=act, id=string(block, "id"), text=string(given, "command"), files=files)
            hold(open_calls, call.id, call)


def _of_the_user(record: Json, turn: Turn, open_calls: dict[str, Turn]) -> Iterator[Turn]:
    content = part(record, "message").get("content")
    results = [block for block in items(content) if block.get("type") == "tool_result"]
    for block in results:
        output = text_of(block.get("content"))
        call = open_calls.pop(string(block, "tool_use_id"), None)
        if block.get("is_error") and (reason := re.match(_REASON_FOR_REFUSING, output)):
            yield turn._replace(act=Act.ASKED, text=reason[1])
        elif call and not block.get("is_error") and not _is_unfinished(record):
            yield call._replace(output=output, succeeded=True)
        # Any other error is a call that was refused, and never ran.
        elif call and call.act == Act.RAN and output.startswith("Exit code"):
            yield call._replace(output=output, succeeded=False)
    text = text_of(content)
    if results or any(map(record.get, _NOT_TYPED)) or re.match(_ITS_OWN_WORDS, text):
        return
    if command := re.search(_SLASH_COMMAND, text):
        text = f"{command[1]} {command[2]}"
    yield turn._replace(act=Act.ASKED, text=text)


def _is_unfinished(record: Json) -> bool:
    result = part(record, "toolUseResult")
    return bool(result.get("interrupted") or result.get("backgroundTaskId"))


READER = ClaudeReader()
