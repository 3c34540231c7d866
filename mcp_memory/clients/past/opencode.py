"""opencode's database, which holds the conversations of all projects."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mcp_memory.clients.base import Json
from mcp_memory.clients.past.records import MAX_RECORD_BYTES, files_under, has_passed, items, moment, parsed, string
from mcp_memory.clients.past.turns import Act, Tally, Transcript, TranscriptReader, Turn
from mcp_memory.clients.transcripts import part

_FILE_ACTS = {"read": Act.READ} | dict.fromkeys(("write", "edit", "multiedit", "apply_patch", "patch"), Act.EDITED)
_TABLES = "SELECT count(*) FROM sqlite_master WHERE name IN ('session', 'message', 'part')"
_SESSIONS = """SELECT id, directory, parent_id, time_updated,
    (SELECT count(*) FROM part WHERE session_id = session.id) FROM session ORDER BY time_created"""
_MESSAGES = """SELECT id, json_extract(data, '$.role'), json_extract(data, '$.summary') IS 1 FROM message
    WHERE session_id = ? AND json_valid(data) ORDER BY time_created, id"""
_PARTS = """SELECT id, time_created, CASE WHEN length(data) >= ? THEN NULL ELSE ifnull(data, '') END FROM part
    WHERE message_id = ? ORDER BY id"""


class OpencodeReader(TranscriptReader):
    def usual_files(self) -> Iterable[str]:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        return files_under(data, "opencode/opencode*.db")

    def transcripts_in(self, path: str) -> Iterable[Transcript]:
        if not path.endswith(".db"):
            return []
        with _opened(path) as database:
            if database.execute(_TABLES).fetchone() != (3,):
                return []
            return [
                Transcript(path, str(session), str(folder), f"{updated} {parts}", bool(parent))
                for session, folder, parent, updated, parts in database.execute(_SESSIONS)
            ]

    def turns(self, transcript: Transcript, too_large: Tally) -> Iterator[Turn]:
        with _opened(transcript.path) as database:
            for message, role, is_a_compaction in database.execute(_MESSAGES, (transcript.id,)):
                if is_a_compaction:
                    continue
                act = Act.ASKED if role == "user" else Act.SAID
                for key, created, data in database.execute(_PARTS, (MAX_RECORD_BYTES, message)):
                    if data is None:
                        too_large()
                    else:
                        yield _filled(Turn(act, str(key), moment(created)), parsed(data))


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise OSError(0, str(error)) from None


def _filled(turn: Turn, piece: Json) -> Turn:
    if piece.get("type") == "text" and not piece.get("synthetic") and not piece.get("ignored"):
        return turn._replace(text=_unquoted(string(piece, "text")))
    state = part(piece, "state")
    if state.get("status") != "completed":
        return turn
    given, facts = part(state, "input"), part(state, "metadata")
    if piece.get("tool") == "bash":
        return turn._replace(
            act=Act.RAN,
            text=string(given, "command"),
            cwd=string(given, "workdir"),
            # The other copy of the output has what plugins added to it.
            output=string(facts, "output"),
            succeeded=has_passed(facts.get("exit")),
        )
    if act := _FILE_ACTS.get(string(piece, "tool")):
        files = [string(file, "movePath", "filePath") for file in (given, *items(facts.get("files")))]
        return turn._replace(act=act, files=tuple(files))
    return turn


def _unquoted(text: str) -> str:
    """`opencode run` puts quotes around a prompt."""
    if text.startswith('"') and text.endswith('"') and '"' not in text[1:-1].replace('\\"', ""):
        return text[1:-1].replace('\\"', '"')
    return text


READER = OpencodeReader()
