"""A glance at every note file, for the time until a large store is indexed.

A note anywhere can retire another, be a more private copy of it, or be filed far from its scope. Finding the files
that might takes a small part of the time that parsing them all would. Nothing found here is believed:
it only says which files to parse first.
"""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable

from mcp_memory.disk import files
from mcp_memory.index import rows
from mcp_memory.index.sync_notes import NoteFile
from mcp_memory.notes.folders import NOTE_PLACES, NoteFolders
from mcp_memory.notes.ids import derived_id, id_in_name
from mcp_memory.notes.record import ID_PATTERN, Place
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import holds, parent

_ID = re.compile(ID_PATTERN.encode())
_SCOPE = re.compile(rb"\nscope:(.*(?:\n[ \t\r#-](?!--).*|\n(?=\n))*)")
_SYMPTOM = re.compile(rb"\nsymptom:(.*(?:\n[ \t\r].*|\n(?=\n))*)")
_MIN_SHARE = 0.5
_WILDCARD = re.compile(r"[*?\[{]")
# Opening a named pipe must not block. Windows has neither the flag nor such pipes.
_READING = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Skim:
    def __init__(self, repo: Repo, folders: NoteFolders) -> None:
        self._repo = repo
        self._naming: defaultdict[bytes, list[NoteFile]] = defaultdict(list)
        self.strays: list[NoteFile] = []  # those that may apply outside the folder in which they are filed
        for place in NOTE_PLACES:
            for folder, names in folders.walk(place):
                self._skim(place, folder, names, folders.readable_in(place, folder, names))

    def take_naming(self, ids: Iterable[str]) -> set[NoteFile]:
        """The files that have or mention one of the ids. Each id is answered once."""
        found: set[NoteFile] = set()
        for note_id in ids:
            found.update(self._naming.pop(note_id.encode("ascii", "replace"), ()))
        return found

    def sharing_an_id(self) -> set[NoteFile]:
        """The files that have or mention an id that another file has or mentions too."""
        return {file for naming in self._naming.values() if len(naming) > 1 for file in naming}

    def _skim(self, place: Place, folder: str, names: list[str], paths: list[str]) -> None:
        by_scope = defaultdict(list)
        for name, path in zip(names, paths, strict=True):
            file = (place, folder, name)
            content = _content(path)
            scope = _scope_in(content)
            by_scope[scope].append(file)
            for note_id in _ids_in(name, content, scope):
                self._naming[note_id].append(file)
        for scope, alike in by_scope.items():
            if folder and not self._plainly_stays_in(folder, _entries(scope)):
                self.strays += alike

    def _plainly_stays_in(self, folder: str, scope: list[str]) -> bool:
        for entry in scope:
            path, *wild = _WILDCARD.split(entry, maxsplit=1)
            if wild:
                path = parent(path)
            # What is gone may have been renamed.
            if ".." in entry or not holds(folder, path) or not os.path.exists(self._repo.absolute(path)):
                return False
        return bool(scope)


class UnreadNotes:
    """Too many files to parse while a hook's client waits."""

    def __init__(self, unread: list[NoteFile], folders: NoteFolders) -> None:
        self._ids: dict[NoteFile, set[bytes]] = {}
        self._symptoms: dict[NoteFile, bytes] = {}
        for file in unread:
            place, folder, name = file
            [path] = folders.readable_in(place, folder, [name])
            content = _content(path)
            self._ids[file] = _ids_in(name, content, _scope_in(content))
            if stated := _SYMPTOM.search(content):
                self._symptoms[file] = stated[1]

    def likeliest_for(self, text: str, limit: int) -> list[NoteFile]:
        """The files whose symptoms `text` has most of."""
        words = set(rows.clues_in(text))
        shares = {}
        for file, symptom in self._symptoms.items():
            own = set(rows.clues_in(symptom.decode("utf-8", "replace").replace("\\n", " ")))
            shares[file] = (len(own & words) + 1) / (len(own) + 1)
        likely = [file for file in shares if shares[file] >= _MIN_SHARE]
        return sorted(likely, key=lambda file: -shares[file])[:limit]

    def naming(self, ids: Iterable[str]) -> list[NoteFile]:
        """The files that have or mention one of the ids, and so may retire or hide that note."""
        wanted = {note_id.encode("ascii", "replace") for note_id in ids}
        return [file for file, named in self._ids.items() if not wanted.isdisjoint(named)]


def _scope_in(content: bytes) -> bytes:
    stated = _SCOPE.search(content)
    return stated[1] if stated else b""


def _ids_in(name: str, content: bytes, scope: bytes) -> set[bytes]:
    usual_id = id_in_name(name) or derived_id(name, *_entries(scope))
    return {usual_id.encode(), *_ID.findall(content)}


def _entries(scope: bytes) -> list[str]:
    """Right for the usual ways to write a list. Any other gives entries that name no path."""
    items = re.split(r"[,\n]", scope.decode("utf-8", "replace"))
    stripped = [item.strip().removeprefix("- ").strip("[]\"' ") for item in items]
    return list(filter(None, stripped))


def _content(path: str) -> bytes:
    """Without the zero bytes of UTF-16. Empty if it cannot be read."""
    try:
        descriptor = os.open(path, _READING)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                return b""
            return os.read(descriptor, min(status.st_size, files.MAX_FILE_BYTES)).replace(b"\0", b"")
        finally:
            os.close(descriptor)
    except (OSError, ValueError):
        return b""
