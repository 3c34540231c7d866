"""Where note files and the journal's files are. Nothing here parses one, so any call can afford it."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator

from mcp_memory.disk import files
from mcp_memory.notes.history import History
from mcp_memory.notes.record import Place
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.repo.scope import join, nfc
from mcp_memory.tuples import NamedTuple

TRACKED_FOLDER = f"{MEMORY_FOLDER}/notes"
LOCK_FILE = "notes.lock"  # these two are in the local store
SET_ASIDE_FOLDER = "replaced"
NOTE_PLACES = (Place.TRACKED, Place.LOCAL)  # those with one file to a note
_DAY_FILE = r"\d{4}-(?:0\d|1[0-2])-[0-3]\d\.md"


class FolderContents(NamedTuple):
    notes: list[str]
    folders: list[str]


class NoteFolders:
    """Paths here are relative to a place's base folder."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self.history = History(repo)
        self.bases = {
            Place.TRACKED: os.path.join(repo.root, MEMORY_FOLDER, "notes"),
            Place.LOCAL: os.path.join(repo.local_dir, "notes"),
            Place.JOURNAL: os.path.join(repo.local_dir, "journal"),
        }

    def absolute(self, place: Place, path: str) -> str:
        if not path:
            return self.bases[place]
        if place == Place.TRACKED and not path.isascii():
            return self._repo.absolute(join(TRACKED_FOLDER, path))
        return f"{self.bases[place]}{os.sep}{path}"

    def readable(self, place: Place, path: str) -> str:
        """Like `absolute`, but for a note that a sparse checkout left out it gives a copy."""
        if place == Place.TRACKED and self._repo.left_out:
            return self._repo.readable(join(TRACKED_FOLDER, path))
        return self.absolute(place, path)

    def readable_in(self, place: Place, folder: str, names: list[str]) -> list[str]:
        """Each call does this for many notes, so the usual ones take a shortcut."""
        if not all(map(str.isascii, names)) or (names and place == Place.TRACKED and self._repo.left_out):
            return [self.readable(place, join(folder, name)) for name in names]
        start = self.absolute(place, folder) + os.sep
        return [start + name for name in names]

    def is_left_out(self, place: Place, path: str) -> bool:
        return place == Place.TRACKED and self._repo.is_left_out(join(TRACKED_FOLDER, path))

    def left_out_edition(self) -> str:
        """Changes when the notes that a sparse checkout left out may have. No folder on disk shows that."""
        left_out = self._repo.left_out
        return left_out.edition() if left_out else ""

    def shown(self, place: Place, path: str) -> str:
        return self._repo.shown(self.absolute(place, path))

    def listing(self, place: Place, folder: str) -> FolderContents:
        names: list[str] = []
        folders: list[str] = []
        with contextlib.suppress(OSError, ValueError), os.scandir(self.absolute(place, folder)) as items:
            for item in items:
                if item.is_dir(follow_symlinks=False):
                    folders.append(item.name)
                else:
                    names.append(item.name)
        found = FolderContents(_composed(_notes_among(names)), _composed(folders))
        if place == Place.TRACKED and (left_out := self._repo.left_out):
            names, folders = left_out.names_in(join(TRACKED_FOLDER, folder).rstrip("/"))
            notes = {*found.notes, *_notes_among(names)}
            return FolderContents(sorted(notes), sorted({*found.folders, *folders}))
        return found

    def walk(self, place: Place) -> Iterator[tuple[str, list[str]]]:
        """Each folder, with the names of its notes."""
        folders = [""]
        for folder in folders:
            listing = self.listing(place, folder)
            folders += [join(folder, name) for name in listing.folders]
            yield folder, listing.notes

    def journal_files(self) -> list[str]:
        """Oldest first."""
        is_a_day = re.compile(_DAY_FILE).fullmatch
        return sorted(filter(is_a_day, files.names_in(self.bases[Place.JOURNAL])))


def _notes_among(names: Iterable[str]) -> list[str]:
    return [name for name in names if name[-3:] == ".md" and name[0] != "." and name != "README.md"]


def _composed(names: list[str]) -> list[str]:
    if "".join(names).isascii():
        return names
    return list(map(nfc, names))
