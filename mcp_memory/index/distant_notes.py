"""Noticing changes to notes that are filed away from the files of a call, such as a misfiled one."""

import contextlib
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from mcp_memory.index.catalog import Catalog
from mcp_memory.index.policy import Policy, Scan
from mcp_memory.index.renames import outdate_renames
from mcp_memory.index.selection import Selection
from mcp_memory.index.sync_notes import NoteFolder, NoteSync
from mcp_memory.notes.folders import NOTE_PLACES, NoteFolders
from mcp_memory.repo.repo import Repo

if TYPE_CHECKING:
    from mcp_memory.index.backlog import Backlog
    from mcp_memory.index.watcher import Watcher

_WATCH_FROM_NOTES = 200  # a smaller store is quicker to sweep
_SWEEP_LASTS_SECONDS = 0.5
_ALL_READ = "all notes read"
_SKIMMED = "skimmed by a hook"
_MOST_SKIMMED_BY_A_HOOK = 20_000  # with more, the client might stop the hook before it is done
_READ_FOR_A_FAILURE = 50
_READ_AT_ONCE = 1000  # with more unread notes than this, the first answer does not wait for them
_STRAYS_AT_ONCE = 200
_NOTES_IN_A_STEP = 50
_NOTES_IN_A_COMMAND = 500  # it has no time after its answer, and a store that only commands use must get indexed too
_CHECKS_IN_A_STEP = 2000


class DistantNotes:
    def __init__(self, repo: Repo, folders: NoteFolders, catalog: Catalog, sync: NoteSync, policy: Policy) -> None:
        self._repo = repo
        self._folders = folders
        self._catalog = catalog
        self._sync = sync
        self._policy = policy
        self._scan = policy.scan
        self._watcher: Watcher | None = None
        self._count = 0
        self._swept_at = 0.0
        self._left_out = ""
        self.backlog: Backlog | None = None  # while a large store is being read for the first time

    def close(self) -> None:
        if self._watcher:
            self._watcher.stop()
            self._watcher = None

    def check(self) -> bool:
        """Says whether every note was checked."""
        if self._scan == Scan.NEVER:
            self._skim_once()
            return False
        if self.backlog:
            self._follow_changes()
            return False
        if self._is_too_much_to_read_now():
            self._begin_backlog()
            if not self._policy.is_resident:
                self._read_some(_NOTES_IN_A_COMMAND, sys.maxsize)
            return False
        is_watchable = self._count >= _WATCH_FROM_NOTES and self._left_out == self._folders.left_out_edition()
        if self._scan == Scan.WATCHED and is_watchable:
            # Setting up the watch can wait until the first answer is out.
            if self._watcher is None and time.monotonic() - self._swept_at < _SWEEP_LASTS_SECONDS:
                return False
            news = self._news()
            if news is not None:
                self._sync.refresh(news)
                return False
        self.sweep()
        return True

    def sweep(self) -> None:
        self._left_out = self._folders.left_out_edition()
        self._count = self._sync.sweep()
        self._swept_at = time.monotonic()
        self._mark_all_read()

    def _mark_all_read(self) -> None:
        if not self._catalog.fact(_ALL_READ):
            outdate_renames(self._catalog)
            self._catalog.keep_fact(_ALL_READ, True)

    def _skim_once(self) -> None:
        """Reads the notes that may retire or hide another, for this hook and all later ones."""
        if not self._catalog.folder or self._catalog.fact(_ALL_READ) or self._catalog.fact(_SKIMMED):
            return
        if not self._sync.has_more_unread_than(_MOST_SKIMMED_BY_A_HOOK):
            from mcp_memory.index.skim import Skim

            self._sync.refresh_files(Skim(self._repo, self._folders).sharing_an_id())
        self._catalog.keep_fact(_SKIMMED, True)

    def read_new_notes(self, error: str, in_scope: Callable[[], Selection]) -> None:
        """Notes that came with a clone or a pull are unknown to hooks until something reads them."""
        from mcp_memory.index.arrivals import Arrivals

        outdated = Arrivals(self._repo, self._folders, self._catalog).find()[:_MOST_SKIMMED_BY_A_HOOK]
        if len(outdated) <= _READ_FOR_A_FAILURE:
            self._sync.refresh_files(outdated)
            return
        from mcp_memory.index.skim import UnreadNotes

        unread = UnreadNotes(outdated, self._folders)
        self._sync.refresh_files(unread.likeliest_for(error, _READ_FOR_A_FAILURE))
        # Any note that may be sent or pointed to, new or not, may be retired or hidden by a file that is still unread.
        ids = self._catalog.ids_with_a_clue_in(error) + [entry.id for entry in in_scope().notes]
        self._sync.refresh_files(unread.naming(ids))

    # A large store's first reading

    def _is_too_much_to_read_now(self) -> bool:
        # What a command leaves for later is lost if its catalog is in memory.
        has_a_later = self._policy.is_resident or self._catalog.folder
        if not self._policy.may_answer_early or not has_a_later or self._catalog.fact(_ALL_READ):
            return False
        return self._sync.has_more_unread_than(_READ_AT_ONCE)

    def _begin_backlog(self) -> None:
        from mcp_memory.index.backlog import Backlog

        self._count = 0
        self._left_out = self._folders.left_out_edition()
        self.backlog = Backlog(self._repo, self._folders, self._sync)
        self.read_strays(_STRAYS_AT_ONCE)

    def read_strays(self, limit: int | None = None) -> None:
        if self.backlog and self.backlog.read_strays(limit):
            outdate_renames(self._catalog)

    def _follow_changes(self) -> None:
        news = self._watcher.news() if self._watcher else set()
        if news is None or self._left_out != self._folders.left_out_edition():
            self._begin_backlog()
        else:
            self._sync.refresh(news)

    def step(self) -> None:
        """Reads a little of the backlog. The watch comes first, so that no sweep is needed at the end."""
        if self._watcher is None:
            self._news()
        self._read_some(_NOTES_IN_A_STEP, _CHECKS_IN_A_STEP)

    def _read_some(self, most_read: int, most_checked: int) -> None:
        # Steps that have raised yield no more, which must not pass for the end. So a fault drops the backlog.
        backlog, self.backlog = self.backlog, None
        assert backlog
        read = checked = 0
        for count, changed in backlog.steps:
            self._count += count
            checked += count
            read += changed
            if read >= most_read or checked >= most_checked:
                self.backlog = backlog
                return
        self._mark_all_read()

    # The watch

    def _news(self) -> set[NoteFolder] | None:
        """None if anything may have changed."""
        if self._watcher is None:
            from mcp_memory.index.watcher import Watcher

            with contextlib.suppress(OSError):
                self._watcher = Watcher({place: self._folders.bases[place] for place in NOTE_PLACES})
        return self._watcher.news() if self._watcher else None
