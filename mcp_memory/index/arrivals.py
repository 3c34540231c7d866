"""Finding the note files that the catalog has yet to read, with few looks at the disk.

Git writes a file by replacing it, which changes its folder's stamp. So a folder that was up to date need not be
listed again while its stamp holds.
"""

from mcp_memory.disk import stamps
from mcp_memory.index.catalog import Catalog, Shelf
from mcp_memory.index.sync_notes import NoteFile
from mcp_memory.notes.folders import NOTE_PLACES, NoteFolders
from mcp_memory.notes.record import Place
from mcp_memory.repo.scope import join

_ALWAYS_CHECKED = 200  # so that a small store shows an edit in place too, which leaves the folder's stamp alone
_MOST_CHECKED = 2000
_UpToDate = dict[str, list[str]]  # for each folder, its stamp and then its subfolders


class Arrivals:
    def __init__(self, folders: NoteFolders, catalog: Catalog) -> None:
        self._folders = folders
        self._catalog = catalog
        self._checked = 0

    def find(self) -> list[NoteFile]:
        """The files that are new or have changed since they were read. None is opened."""
        return [file for place in reversed(NOTE_PLACES) for file in self._in_place(place)]

    def _in_place(self, place: Place) -> list[NoteFile]:
        fact = f"{place} folders up to date"
        edition = self._folders.left_out_edition()
        before: _UpToDate = self._catalog.fact(fact, edition) or {}
        now: _UpToDate = {}
        found = []
        pending = [""]
        for folder in pending:
            stamp = stamps.stamp(self._folders.absolute(place, folder))
            known = before.get(folder)
            if known and known[0] == stamp and self._checked >= _ALWAYS_CHECKED:
                now[folder] = known
                pending += known[1:]
                continue
            listing = self._folders.listing(place, folder)
            subfolders = [join(folder, name) for name in listing.folders]
            pending += subfolders
            outdated = self._outdated(place, folder, listing.notes)
            found += outdated
            if not outdated and stamps.has_settled(stamp):
                now[folder] = [stamp, *subfolders]
        if now != before:
            self._catalog.keep_fact(fact, now, edition)
        return found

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
