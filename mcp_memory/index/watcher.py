"""Noticing changes in note folders that a call would not look at, such as a misfiled note.

Events can be late or lost, so they only add to the checks that each call makes.
"""

import contextlib
import os
import threading

from watchdog import events
from watchdog.observers import Observer

from mcp_memory.disk.files import is_within
from mcp_memory.notes.record import Place
from mcp_memory.repo.scope import nfc

# Without a filter, every read of a note would be an event too.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class Watcher(events.FileSystemEventHandler):
    """`bases` gives the folder of each place where notes are kept."""

    def __init__(self, bases: dict[Place, str]) -> None:
        self._bases = bases
        # Events arrive on the observer's thread. The lock guards the three fields below it.
        self._lock = threading.Lock()
        self._watched: dict[str, int] = {}  # the inode of each base folder
        self._changed_folders: set[tuple[Place, str]] = set()
        self._anything_may_have_changed = False
        self._observer = Observer()
        self._observer.start()

    def stop(self) -> None:
        self._observer.stop()

    def news(self) -> set[tuple[Place, str]] | None:
        """The places and folders that changed since the last call; None if any may have."""
        for base in self._bases.values():
            self._keep_watching(base)

        with self._lock:
            folders = self._changed_folders
            anything_may_have_changed = self._anything_may_have_changed
            self._changed_folders = set()
            self._anything_may_have_changed = False
        if anything_may_have_changed:
            return None
        return folders

    def _keep_watching(self, base: str) -> None:
        """Notice a base folder that is new, replaced or gone."""
        inode = _inode(base)
        with self._lock:
            if self._watched.get(base) == inode:
                return
            self._anything_may_have_changed = True
            if inode is None:
                del self._watched[base]
                return
            self._watched[base] = inode

        # Outside the lock: the observer may hold its own while it waits in `on_any_event` for ours.
        # If the system is out of watches, well-filed notes are still checked on each call.
        with contextlib.suppress(OSError):
            self._schedule(base)

    def _schedule(self, base: str) -> None:
        watch = self._observer.schedule(self, base, recursive=True, event_filter=_CHANGES)
        # For a folder that was deleted and made again, the observer hands back the watch that died with it.
        is_dead = any(emitter.watch == watch and not emitter.is_alive() for emitter in self._observer.emitters)
        if is_dead:
            self._observer.unschedule(watch)
            self._observer.schedule(self, base, recursive=True, event_filter=_CHANGES)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._lock:
            for path in (event.src_path, event.dest_path):
                if path:
                    self._record(os.fsdecode(path), event.is_directory)
            if isinstance(event, events.DirMovedEvent):
                self._anything_may_have_changed = True

    def _record(self, path: str, is_folder: bool) -> None:
        """The caller holds the lock."""
        folder = path if is_folder else os.path.dirname(path)
        for place, base in self._bases.items():
            if path == base:
                self._watched.pop(base, None)
            elif is_within(path, base):
                below_base = folder[len(base + os.sep) :].replace(os.sep, "/")
                self._changed_folders.add((place, nfc(below_base)))


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None
