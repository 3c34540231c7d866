"""Keeping a conversation's state between hook processes. A cache: losing it only repeats things."""

import contextlib
import json
import os
import sqlite3
from typing import Any

from mcp_memory.conversation.state import Conversation, Told
from mcp_memory.disk import files
from mcp_memory.errors import Refusal, Trouble
from mcp_memory.repo import trouble_log
from mcp_memory.repo.repo import SESSIONS_FOLDER, Repo
from mcp_memory.text.fingerprints import fingerprint

_KEEP_SECONDS = 14 * 24 * 3600
_SHARED = ""  # the owner of what is not one agent's


def _folder(repo: Repo) -> str:
    if repo.may_keep_caches:
        repo.prepare_local_dir()
        return os.path.join(repo.shared_cache_dir, SESSIONS_FOLDER)
    import platformdirs

    return os.path.join(platformdirs.user_cache_dir("mcp-memory", appauthor=False), SESSIONS_FOLDER)


class Session:
    """Holds a lock from opening to `close`, so that parallel tool calls take turns.

    Each conversation has a file of its own, so one that is suspended holds up no other.
    """

    def __init__(self, repo: Repo, session: str, agent: str, lock_seconds: float) -> None:
        self._repo = repo
        self._agent = f"agent {agent}"
        self._db: sqlite3.Connection | None = None
        self._path = ""
        self._stored: dict[str, str] = {}
        try:
            self._path = os.path.join(_folder(repo), f"{fingerprint(session)}.sqlite")
            self._open(lock_seconds)
            self.conversation = Conversation(self._load(_SHARED))
            self._agent = f"agent {agent or self.conversation.unnamed_subagent}"
            self.told = Told(self._load(self._agent))
        except (sqlite3.Error, OSError, Refusal, ValueError, TypeError) as error:
            self._give_up(error)
            self.conversation = Conversation()
            self.told = Told()

    def _open(self, lock_seconds: float) -> None:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        self._db = sqlite3.connect(self._path, timeout=lock_seconds, isolation_level=None)
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("BEGIN IMMEDIATE")
        self._db.execute("CREATE TABLE IF NOT EXISTS state (owner PRIMARY KEY, value)")

    def _load(self, owner: str) -> Any:
        if self._db:
            self._stored.update(self._db.execute("SELECT owner, value FROM state WHERE owner = ?", (owner,)))
        return json.loads(self._stored.get(owner, "{}"))

    def _give_up(self, error: Exception) -> None:
        self.close()
        if isinstance(error, sqlite3.OperationalError | OSError | Refusal):
            is_busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            trouble = Trouble.CACHE_BUSY if is_busy else Trouble.CACHE_UNWRITABLE
            trouble_log.record(self._repo, trouble, "a conversation's state")
            return
        with contextlib.suppress(OSError):
            os.unlink(self._path)

    def save(self) -> bool:
        """Says whether the next hook will know what this one did."""
        if self._db is None:
            return False
        try:
            for owner, state in ((_SHARED, self.conversation.saved()), (self._agent, self.told.saved())):
                value = json.dumps(state)
                if value != self._stored.get(owner):
                    self._db.execute("REPLACE INTO state VALUES (?, ?)", (owner, value))
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            self._give_up(error)
            return False
        return True

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def drop_old_sessions(self, now: float) -> None:
        folder = os.path.dirname(self._path)
        for name in files.names_in(folder):
            path = os.path.join(folder, name)
            with contextlib.suppress(OSError):
                if not path.startswith(self._path) and os.path.getmtime(path) < now - _KEEP_SECONDS:
                    os.unlink(path)
