"""What has been imported of past conversations. It is no cache, and holds only marks and ids, never text."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from mcp_memory.errors import NotSaved
from mcp_memory.repo.repo import Repo
from mcp_memory.tuples import NamedTuple

_TABLES = """
CREATE TABLE IF NOT EXISTS turns (mark INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS transcripts (mark INTEGER PRIMARY KEY, stamp TEXT, cut INTEGER);
CREATE TABLE IF NOT EXISTS forgotten (id TEXT PRIMARY KEY);
CREATE TEMP TABLE fresh (mark INTEGER PRIMARY KEY);
"""


class ImportProgress(NamedTuple):
    stamp: str = ""  # of the transcript when it was last read
    cut: int | None = None  # while entries are being written: the number of turns that they were made from


def ledger_path(repo: Repo) -> str:
    return os.path.join(repo.local_dir, "imported-conversations.sqlite")


def has_conversations(repo: Repo) -> bool:
    return os.path.exists(ledger_path(repo))


class ImportLedger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def standing(self, transcript: int) -> ImportProgress:
        row = self._database.execute("SELECT stamp, cut FROM transcripts WHERE mark = ?", (transcript,)).fetchone()
        return ImportProgress(*row or ())

    def begin_reading(self) -> None:
        self._database.execute("DELETE FROM fresh")

    def is_new(self, turn: int) -> bool:
        """It counts as imported only after `finish`."""
        if self._database.execute("SELECT 1 FROM turns WHERE mark = ?", (turn,)).fetchall():
            return False
        return self._database.execute("INSERT OR IGNORE INTO fresh VALUES (?)", (turn,)).rowcount == 1

    def begin_writing(self, transcript: int, cut: int) -> None:
        """After a crash, the same turns make the same entries, even if the conversation has gone on."""
        self._database.execute("REPLACE INTO transcripts VALUES (?, '', ?)", (transcript, cut))

    def finish(self, transcript: int, stamp: str) -> None:
        self._database.execute("BEGIN")
        self._database.execute("INSERT OR IGNORE INTO turns SELECT mark FROM fresh")
        self._database.execute("REPLACE INTO transcripts VALUES (?, ?, NULL)", (transcript, stamp))
        self._database.commit()

    def forget(self, entry_id: str) -> None:
        self._database.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", (entry_id,))

    def is_forgotten(self, entry_id: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM forgotten WHERE id = ?", (entry_id,)).fetchall())


@contextmanager
def opened(repo: Repo, dry_run: bool = False) -> Iterator[ImportLedger]:
    """A dry run works on a temporary copy."""
    path = ledger_path(repo)
    try:
        with closing(sqlite3.connect("" if dry_run else path, isolation_level=None)) as database:
            if dry_run and has_conversations(repo):
                with closing(sqlite3.connect(path)) as original:
                    original.backup(database)
            database.executescript(_TABLES)
            yield ImportLedger(database)
    except sqlite3.Error as error:
        raise NotSaved(
            f"{path} cannot be used ({error}). If it is damaged, delete it; forgotten entries may then come back."
        ) from None
