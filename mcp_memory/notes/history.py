"""Where the records of decisions on committed notes are. Nothing here parses one, so any call can afford it.

Each record is a file of its own that is never changed, so branches that add some cannot conflict. They are filed
by the note's id alone, so a note can move on one branch while another adds a record.
"""

import json
import os

from mcp_memory.disk import files, stamps
from mcp_memory.errors import ProblemCode, Unreadable
from mcp_memory.notes.record import ID_LENGTH
from mcp_memory.repo import sparse
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo

HISTORY_FOLDER = f"{MEMORY_FOLDER}/history"  # renewals, which change how a note reads
DECISIONS_FOLDER = f"{MEMORY_FOLDER}/decisions"  # all other records, apart so that hooks and searches never meet them
RECORD_SUFFIX = ".yaml"

Sources = dict[str, str]  # the stamp of each file, other than its own, that a note was read from


class History:
    """Paths here are relative to the repository's root."""

    def __init__(self, repo: Repo, folder: str = HISTORY_FOLDER) -> None:
        self._repo = repo
        self._folder = folder
        self._base = repo.absolute(folder)
        self._listed: tuple[str, frozenset[str]] = ("", frozenset())

    def ids(self) -> frozenset[str]:
        """Of the notes that have a folder of records."""
        left_out = self._repo.left_out
        stamp = stamps.stamp(self._base) + (left_out.edition() if left_out else "")
        if stamp != self._listed[0]:
            self._listed = stamp, frozenset(self._names_in(self._folder))
        return self._listed[1]

    def folder_of(self, note_id: str) -> str:
        return f"{self._folder}/{note_id}"

    def paths(self, note_id: str) -> list[str]:
        """Oldest first."""
        folder = self.folder_of(note_id)
        names = [name for name in self._names_in(folder) if name.endswith(RECORD_SUFFIX) and name[0] != "."]
        return [f"{folder}/{name}" for name in sorted(names)]

    def text(self, path: str) -> str:
        """Raises `Unreadable`."""
        if os.path.islink(self._repo.absolute(path)):
            raise Unreadable("is a link", "replace it with the record itself", code=ProblemCode.BAD_LINK)
        return sparse.read_text(self._repo.readable(path))

    def sources(self, note_id: str) -> Sources:
        """Take them before reading the records."""
        watched = [self._repo.absolute(self.folder_of(note_id))]
        if self._repo.left_out:
            watched.append(os.path.join(self._repo.git_dir or "", "index"))
        return stamps.stamps_of(watched) | stamps.stamps_of(map(self._repo.absolute, self.paths(note_id)))

    def _names_in(self, folder: str) -> set[str]:
        names = set(files.names_in(self._repo.absolute(folder)))
        # What a link leads to is not ours to read or to erase.
        if names and self._repo.real(folder) != folder:
            return set()
        if left_out := self._repo.left_out:
            names.update(*left_out.names_in(folder))
        return names


def name_of(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(RECORD_SUFFIX)


def packed(sources: Sources) -> str:
    """As text to add to the stamp of the note's own file, which holds no bar."""
    return f"|{json.dumps(sources)}" if sources else ""


def is_unchanged(name: str, packed_sources: str, ids: frozenset[str]) -> bool:
    """For the note in a file called `name`. One that has no records, and its id in its name, needs no sources."""
    if not packed_sources:
        return name[:ID_LENGTH] not in ids
    return stamps.all_same(json.loads(packed_sources))
