"""Reading from the cache, whatever has become of it.

Damage is mended by rebuilding. A cache that is locked or cannot be written is left alone, and one in memory stands in.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from mcp_memory.disk import files
from mcp_memory.errors import Refusal, Trouble
from mcp_memory.index.cache import Cache
from mcp_memory.index.database import FILE_NAME
from mcp_memory.index.faults import CacheFault
from mcp_memory.index.policy import Policy
from mcp_memory.notes.folders import NoteFolders
from mcp_memory.repo import trouble_log
from mcp_memory.repo.repo import Repo

T = TypeVar("T")
_RETRY_SECONDS = 5


class Recovery:
    def __init__(self, repo: Repo, folders: NoteFolders, policy: Policy) -> None:
        self._repo = repo
        self._folders = folders
        self._policy = policy
        self._shared: Cache | None = None
        self._stand_in: Cache | None = None
        self._retry_at = 0.0
        self._is_looking = False
        self._is_only_reading = False
        self._has_noticed_others = False  # in a look that only reads
        self._is_on_disk = True
        self.trouble: Trouble | None = None  # why the latest look had to do without something

    @property
    def has_unread_notes(self) -> bool:
        cache = self._shared or self._stand_in
        return cache is not None and cache.has_unread_notes

    def close(self) -> None:
        self._close_shared()
        self._close_stand_in()

    def _close_shared(self) -> None:
        if self._shared:
            self._shared.close()
            self._shared = None

    def _close_stand_in(self) -> None:
        if self._stand_in:
            self._stand_in.close()
            self._stand_in = None

    @contextlib.contextmanager
    def one_look(self) -> Iterator[None]:
        if self._is_looking:
            yield
            return
        self._begin_look()
        self._is_looking = True
        try:
            yield
        finally:
            self._is_looking = False

    @contextlib.contextmanager
    def only_reading(self) -> Iterator[None]:
        self._is_only_reading = True
        try:
            with self.one_look():
                yield
        finally:
            self._is_only_reading = self._has_noticed_others = False

    def _begin_look(self) -> None:
        if not os.path.isdir(self._repo.root):
            raise Refusal(f"{self._repo.root} no longer exists. Start again in the repository's new place.")
        if self._shared and self._shared.catalog.is_replaced():
            self._close_shared()
        if time.monotonic() >= self._retry_at:
            self._is_on_disk = True
            self.trouble = None
        for cache in filter(None, (self._shared, self._stand_in)):
            cache.begin_look()

    def read(self, reader: Callable[[Cache], T]) -> T:
        """`reader` may be called more than once, so it must change nothing but the cache."""
        if not self._is_looking:
            with self.one_look():
                return self.read(reader)
        if self._is_on_disk:
            try:
                return self._read_shared(reader)
            except CacheFault as fault:
                self.report(fault)
                self._close_shared()
                self._is_on_disk = False
        if self._stand_in is None:
            self._stand_in = Cache(self._repo, self._folders, self._policy, None)
        return reader(self._stand_in)

    def _read_shared(self, reader: Callable[[Cache], T]) -> T:
        # Another process may have rebuilt the cache under this one, so a fresh connection is tried first.
        for remedy in (self._close_shared, self._rebuild):
            try:
                return reader(self._opened())
            except CacheFault as fault:
                if fault.trouble != Trouble.CACHE_DAMAGED:
                    raise
                remedy()
        return reader(self._opened())

    def _opened(self) -> Cache:
        if self._shared is None:
            self._shared = Cache(self._repo, self._folders, self._policy, self._usable_folder())
            self._close_stand_in()
            self._has_noticed_others = False
        if not self._has_noticed_others:
            self._shared.catalog.notice_others()
            self._has_noticed_others = self._is_only_reading
        return self._shared

    def _usable_folder(self) -> str | None:
        """A read-only checkout, or a folder without git, is served from memory as a matter of course."""
        if not self._repo.may_keep_caches:
            return None
        try:
            self._repo.prepare_local_dir()
            os.makedirs(self._repo.cache_dir, exist_ok=True)
        except (OSError, Refusal):
            return None
        if not os.access(self._repo.cache_dir, os.W_OK):
            return None
        return self._repo.cache_dir

    def _rebuild(self) -> None:
        """The keyword index is named in the catalog, so it goes with it."""
        self._close_shared()
        trouble_log.record(self._repo, Trouble.CACHE_DAMAGED, "the catalog was rebuilt")
        for name in files.names_in(self._repo.cache_dir):
            if name.startswith(FILE_NAME):
                with contextlib.suppress(OSError):
                    os.unlink(os.path.join(self._repo.cache_dir, name))

    def report(self, fault: CacheFault) -> None:
        self.trouble = fault.trouble
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        trouble_log.record(self._repo, fault.trouble, str(fault))
