"""Finding the note files that the catalog has yet to read.

Checking a large store takes as long as the rest of a hook. Its tracked notes come through git, so they are checked
again only once git's index has changed.
"""

from mcp_memory.disk import stamps
from mcp_memory.index.catalog import Catalog, Shelf
from mcp_memory.index.sync_notes import NoteFile
from mcp_memory.notes.folders import NoteFolders
from mcp_memory.notes.record import Place
from mcp_memory.repo.repo import Repo

_SMALL_STORE_NOTES = 200
_MOST_CHECKED = 2000
_ALL_ARRIVED = "tracked notes up to date"


class Arrivals:
    def __init__(self, repo: Repo, folders: NoteFolders, catalog: Catalog) -> None:
        self._repo = repo
        self._folders = folders
        self._catalog = catalog
        self._checked = 0

    def find(self) -> list[NoteFile]:
        """The files that are new or have changed since they were read. None is opened."""
        local = self._outdated(Place.LOCAL)
        tree = self._repo.tree_stamp()
        if self._catalog.fact(_ALL_ARRIVED, tree):
            return local
        tracked = self._outdated(Place.TRACKED)
        if self._checked > _SMALL_STORE_NOTES and not tracked and self._repo.git_dir:
            self._catalog.keep_fact(_ALL_ARRIVED, True, tree)
        return local + tracked

    def _outdated(self, place: Place) -> list[NoteFile]:
        found = []
        for folder, names in self._folders.walk(place):
            recorded = self._catalog.stamps(Shelf(place, folder))
            for name, absolute in zip(names, self._folders.readable_in(place, folder, names), strict=True):
                # A name without a record costs no look at the disk, so it is found in a store of any size.
                if name not in recorded or self._has_changed(absolute, recorded[name]):
                    found.append((place, folder, name))
        return found

    def _has_changed(self, path: str, record: str) -> bool:
        if self._checked == _MOST_CHECKED:
            return False
        self._checked += 1
        return record.partition("|")[0] != stamps.stamp(path)
