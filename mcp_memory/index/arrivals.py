"""Finding the note files that the catalog has yet to read, with few looks at the disk.

A small store is checked file by file. In a large one, only what git or this product has written is looked for.
Both write a file by replacing it, which changes its folder's stamp, and git changes its own index too.
"""

from typing import Any

from mcp_memory.disk import stamps
from mcp_memory.index.catalog import Catalog, Shelf
from mcp_memory.index.sync_notes import NoteFile
from mcp_memory.notes.folders import NoteFolders
from mcp_memory.notes.record import Place
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import join

_SMALL_STORE_NOTES = 200
_MOST_CHECKED = 2000
_ALL_ARRIVED = "tracked notes up to date"
_UpToDate = dict[str, list[Any]]  # for each folder: its stamp, how many notes it has, and then its subfolders


class Arrivals:
    def __init__(self, repo: Repo, folders: NoteFolders, catalog: Catalog) -> None:
        self._repo = repo
        self._folders = folders
        self._catalog = catalog
        self._checked = 0

    def find(self) -> list[NoteFile]:
        """The files that are new or have changed since they were read. None is opened."""
        local, _ = self._in_place(Place.LOCAL)
        tree = self._repo.tree_stamp()
        if self._catalog.fact(_ALL_ARRIVED, tree):
            return local
        tracked, is_large = self._in_place(Place.TRACKED)
        if is_large and not tracked and self._repo.git_dir:
            self._catalog.keep_fact(_ALL_ARRIVED, True, tree)
        return local + tracked

    def _in_place(self, place: Place) -> tuple[list[NoteFile], bool]:
        """With whether the place has many notes."""
        fact = f"{place} folders up to date"
        edition = self._folders.left_out_edition()
        before: _UpToDate = self._catalog.fact(fact, edition) or {}
        now: _UpToDate = {}
        found = []
        notes = 0
        pending = [""]
        for folder in pending:
            stamp = stamps.stamp(self._folders.absolute(place, folder))
            known = before.get(folder)
            if known and known[0] == stamp:
                now[folder] = known
                _, count, *subfolders = known
                notes += count
                pending += subfolders
                continue
            listing = self._folders.listing(place, folder)
            subfolders = [join(folder, name) for name in listing.folders]
            pending += subfolders
            notes += len(listing.notes)
            outdated = self._outdated(place, folder, listing.notes)
            found += outdated
            if not outdated and stamps.has_settled(stamp):
                now[folder] = [stamp, len(listing.notes), *subfolders]
        is_large = notes > _SMALL_STORE_NOTES
        kept = now if is_large else {}
        if kept != before:
            self._catalog.keep_fact(fact, kept, edition)
        return found, is_large

    def _outdated(self, place: Place, folder: str, names: list[str]) -> list[NoteFile]:
        recorded = self._catalog.stamps(Shelf(place, folder))
        found = []
        for name, absolute in zip(names, self._folders.readable_in(place, folder, names), strict=True):
            # A name without a record costs no look at the disk, so it is found in a store of any size.
            if name not in recorded:
                found.append((place, folder, name))
            elif self._checked < _MOST_CHECKED:
                self._checked += 1
                if recorded[name].partition("|")[0] != stamps.stamp(absolute):
                    found.append((place, folder, name))
        return found
