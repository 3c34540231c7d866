"""Embeddings on disk, by the hash of their text. All worktrees share them."""

import contextlib
import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterable, Sequence

import numpy as np

from mcp_memory.embeddings.encoder import Vectors

FILE_PREFIX = "embeddings-"
_BATCH = 500  # keys in one query, within SQLite's limit on parameters
_STORED_TYPE = np.dtype("<f2")
_LOCK_TIMEOUT_SECONDS = 10
_CACHE_KILOBYTES = 100  # the embedder holds each vector that it has read


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=16).digest()


def erase(path: str, texts: Sequence[str]) -> None:
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA secure_delete = ON")
        db.executemany("DELETE FROM vectors WHERE key = ?", [(_key(text),) for text in texts])


class VectorStore:
    """Never raises: a vector that cannot be read or kept is computed again."""

    def __init__(self, folder: str | None, model: str, size: int) -> None:
        self._path: str | None = None  # without one, vectors are kept in memory
        if folder:
            self._path = os.path.join(folder, f"{FILE_PREFIX}{model}.sqlite")
        self._vector_bytes = size * _STORED_TYPE.itemsize
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None

    def load(self, texts: Sequence[str]) -> dict[str, Vectors]:
        texts_by_key = {_key(text): text for text in texts}
        keys = list(texts_by_key)
        found = {}
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            placeholders = ",".join("?" * len(batch))
            rows = self._run(f"SELECT key, vector FROM vectors WHERE key IN ({placeholders})", [batch])
            for key, blob in rows:
                if isinstance(blob, bytes) and len(blob) == self._vector_bytes:
                    found[texts_by_key[key]] = np.frombuffer(blob, _STORED_TYPE).astype(np.float32)
        return found

    def save(self, vectors: dict[str, Vectors]) -> None:
        rows = []
        for text, vector in vectors.items():
            rows.append((_key(text), vector.astype(_STORED_TYPE).tobytes()))
        if rows:
            self._run("REPLACE INTO vectors VALUES (?, ?)", rows)

    def _run(self, statement: str, parameter_sets: Iterable[Sequence[object]]) -> list[tuple[bytes, bytes]]:
        """Run `statement` once for each set of parameters, all in one transaction."""
        with self._lock:
            try:
                rows = []
                with self._connection() as db:
                    for parameters in parameter_sets:
                        rows += db.execute(statement, parameters).fetchall()
                return rows
            except sqlite3.Error as error:
                self._recover_from(error)
                return []

    def _connection(self) -> sqlite3.Connection:
        was_deleted = self._path is not None and not os.path.exists(self._path)
        if self._db is None or was_deleted:
            self._db = sqlite3.connect(self._path or ":memory:", timeout=_LOCK_TIMEOUT_SECONDS, check_same_thread=False)
            self._db.execute("PRAGMA synchronous = OFF")
            self._db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
            self._db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector)")
        return self._db

    def _recover_from(self, error: sqlite3.Error) -> None:
        if self._db:
            self._db.close()
        self._db = None
        # An operational error, such as a lock or a full disk, says nothing against the file.
        is_damaged = not isinstance(error, sqlite3.OperationalError)
        if self._path and is_damaged:
            with contextlib.suppress(OSError):
                os.unlink(self._path)
