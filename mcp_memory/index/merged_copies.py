"""The local copy of an approved note, once the default branch has had that note and deleted it.

Deleting a note there must really take it from agents. The copy stays on disk, since reading deletes nothing:
if the deletion is undone, or the commit that brought the note is, the copy counts again.
"""

import os
from collections.abc import Iterable

from mcp_memory.disk import stamps
from mcp_memory.errors import GitFailed
from mcp_memory.index.entries import NoteEntry
from mcp_memory.index.selection import Selection
from mcp_memory.notes.folders import TRACKED_FOLDER
from mcp_memory.notes.record import ID_LENGTH, Place
from mcp_memory.repo.git_state import ref_stores
from mcp_memory.repo.repo import Repo


class MergedCopies:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._deleted = repo.derived("deleted-notes", list[str])

    def without_deleted(self, selection: Selection) -> Selection:
        deleted = self._deleted_among(selection)
        if not deleted:
            return selection
        return selection.keeping(lambda entry: entry.id not in deleted)

    def with_deleted_marked(self, selection: Selection) -> Selection:
        """For people, who may bring one back. It retires no other note."""
        deleted = self._deleted_among(selection)
        if not deleted:
            return selection
        return self.without_deleted(selection)._replace(notes=selection.notes, deleted=deleted)

    def _deleted_among(self, selection: Selection) -> frozenset[str]:
        suspects = frozenset(_sole_copies(selection) if self._repo.git_dir else ())
        return suspects and suspects.intersection(self._deleted_ids())

    def _deleted_ids(self) -> list[str]:
        known = self._deleted.get()
        if known is not None:
            return known
        sources = stamps.stamps_of([self._ref_file("refs/remotes/origin/HEAD"), *ref_stores(self._repo)])
        deleted: set[str] = set()
        try:
            refs = self._default_refs()
            sources |= stamps.stamps_of(map(self._ref_file, refs))
            for ref in self._repo.git.existing_refs(refs):
                ever = _ids(self._repo.git.ever_added([ref], TRACKED_FOLDER))
                deleted |= ever - _ids(self._repo.git.files_at(ref, [TRACKED_FOLDER]))
        except GitFailed:
            return []
        return self._deleted.put(sorted(deleted), sources)

    def _default_refs(self) -> list[str]:
        refs = []
        for branch in self._repo.git.default_branches():
            refs += [f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"]
        return refs

    def _ref_file(self, ref: str) -> str:
        return os.path.join(self._repo.common_dir or "", ref)


def _sole_copies(selection: Selection) -> set[str]:
    """The ids of the approved, shareable notes that the working tree does not have."""
    local = Place.LOCAL  # an enum's member is slow to look up, and each search comes here with a whole scope
    ids = {entry.id for entry in selection.notes if entry.place == local and _is_a_spare(entry)}
    for note_id, relatives in selection.relatives.items():
        if any(copy.place == Place.TRACKED for copy in relatives.copies):
            ids.discard(note_id)
        ids.update(entry.id for entry in relatives.retirers if _is_a_spare(entry))
    return ids


def _is_a_spare(entry: NoteEntry) -> bool:
    return entry.place == Place.LOCAL and entry.is_reviewed and entry.note.privacy.is_shareable


def _ids(paths: Iterable[str]) -> set[str]:
    return {path.rpartition("/")[2][:ID_LENGTH] for path in paths}
