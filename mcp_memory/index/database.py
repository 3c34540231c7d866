"""The catalog's SQLite file: its schema, and its errors as `CacheFault`."""

import contextlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mcp_memory.index.faults import from_sqlite

FILE_NAME = "catalog.sqlite"
_CACHE_KILOBYTES = 400  # a server holds what it has decoded, and the system holds the file
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sources (area, folder, name, stamp, PRIMARY KEY (area, folder, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS entries (
    row INTEGER PRIMARY KEY AUTOINCREMENT, area, folder, name, home,
    type, key, kind, waiting, clue, second_clue, symptom, content_key, payload);
CREATE INDEX IF NOT EXISTS by_source ON entries (area, folder, name);
CREATE INDEX IF NOT EXISTS by_home ON entries (home, area, name);
CREATE INDEX IF NOT EXISTS by_key ON entries (key);
CREATE INDEX IF NOT EXISTS by_waiting ON entries (key) WHERE waiting;
CREATE INDEX IF NOT EXISTS by_clue ON entries (clue, second_clue, symptom) WHERE clue IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_task ON entries (key) WHERE kind = 'task';
CREATE TABLE IF NOT EXISTS retirements (row INTEGER, target, PRIMARY KEY (row, target)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_target ON retirements (target);
CREATE TABLE IF NOT EXISTS scoped (row INTEGER, path, PRIMARY KEY (row, path)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS unindexed (row INTEGER PRIMARY KEY, present);
CREATE TABLE IF NOT EXISTS facts (key PRIMARY KEY, stamp, value) WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""


class Database:
    def __init__(self, folder: str | None, lock_seconds: float) -> None:
        """Without a folder, it lives in memory."""
        self._path = folder and os.path.join(folder, FILE_NAME)
        try:
            self._db = sqlite3.connect(
                self._path or ":memory:", timeout=lock_seconds, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise from_sqlite(error) from error
        try:
            self._prepare()
        except sqlite3.Error as error:
            self._db.close()  # or Windows would not let a broken file be deleted
            raise from_sqlite(error) from error
        self._identity = self._file_identity()
        self._data_version = None

    def _prepare(self) -> None:
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("PRAGMA secure_delete = ON")
        self._db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        if not self._db.execute("PRAGMA user_version").fetchone()[0]:
            self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def _file_identity(self) -> int | None:
        if not self._path:
            return None
        try:
            return os.stat(self._path).st_ino
        except OSError:
            return None

    def is_replaced(self) -> bool:
        return self._file_identity() != self._identity

    def others_have_written(self) -> bool:
        """Since this was last asked."""
        [(version,)] = self.rows("PRAGMA data_version")
        is_new: bool = version != self._data_version
        self._data_version = version
        return is_new

    def rows(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise from_sqlite(error) from error

    def column(self, statement: str, *values: object) -> list[Any]:
        return [value for (value,) in self.rows(statement, *values)]

    def run(self, statement: str, *values: object) -> int:
        """Returns the number of the row that it inserts."""
        try:
            return self._db.execute(statement, values).lastrowid or 0
        except sqlite3.Error as error:
            raise from_sqlite(error) from error

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._db.executemany(statement, rows)
        except sqlite3.Error as error:
            raise from_sqlite(error) from error

    @contextlib.contextmanager
    def transaction(self, writes: bool = True) -> Iterator[None]:
        self.run("BEGIN IMMEDIATE" if writes else "BEGIN")
        try:
            with self._db:
                yield
        except sqlite3.Error as error:
            raise from_sqlite(error) from error
