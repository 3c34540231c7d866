"""Reading and adding to a note's history, which has a part in the working tree and a part in the local store.

Searches and hooks never come here: the records that they need, the renewals, have a folder of their own.
"""

import contextlib
import os
from collections.abc import Iterator

from mcp_memory.disk import files
from mcp_memory.errors import NotSaved, Problem, Unreadable
from mcp_memory.notes import decision, decision_file, undo_data
from mcp_memory.notes.decision import DecisionRecord, Verb
from mcp_memory.notes.history import DECISIONS_FOLDER, HISTORY_FOLDER, RECORD_SUFFIX, History, name_of
from mcp_memory.notes.record import Note, Place
from mcp_memory.notes.undo_data import Kept
from mcp_memory.repo.repo import Repo

_KEPT_SUFFIX = ".json"
_MAX_KEPT_BYTES = 64 * 2**20


class DecisionLog:
    """Hold the store's lock to write."""

    def __init__(self, repo: Repo, scratch_folder: str | None = None) -> None:
        self._repo = repo
        self._scratch_folder = scratch_folder
        self._renewals = History(repo)
        self._shared = History(repo, DECISIONS_FOLDER)
        self.local_folder = os.path.join(repo.local_dir, "decisions")
        self._unfinished_folder = os.path.join(self.local_folder, "unfinished")

    # Reading

    def history(self, note: Note, place: Place) -> list[DecisionRecord]:
        """Oldest first. An approval that has no record is told by the note itself."""
        found = self.recorded(note.id, place)
        approval = decision.approval_of(note)
        is_told = any(each.verb == Verb.APPROVE for each in decision.in_force(found))
        if approval and not is_told and all(each.name != approval.name for each in found):
            found.append(approval)
        return sorted(found, key=lambda each: each.name)

    def recorded(self, note_id: str, place: Place) -> list[DecisionRecord]:
        """A note in the working tree has the history of its branch, whatever was decided on other branches."""
        found = dict(self._shared_decisions(note_id))
        for kept in self._all_kept(note_id):
            is_told = place != Place.TRACKED or kept.is_private or kept.name in found
            if is_told and (parsed := _parsed(kept.name, kept.record)):
                found[kept.name] = _with_its_reason(parsed, kept)
        return [found[name] for name in sorted(found)]

    def names(self, note_id: str) -> list[str]:
        """Of all its records, without reading any."""
        return sorted({*map(name_of, self._shared_paths(note_id)), *self._kept_names(note_id)})

    def kept(self, note_id: str, name: str) -> Kept | None:
        return _read_kept(self._kept_path(note_id, name))

    def unfinished(self, note_id: str) -> Kept | None:
        return _read_kept(self._unfinished_path(note_id))

    def unfinished_ids(self) -> list[str]:
        return _names_in(self._unfinished_folder)

    def problems(self, note_id: str) -> Iterator[Problem]:
        for path in self._shared.paths(note_id):
            try:
                decision_file.parse(name_of(path), self._shared.text(path))
            except Unreadable as error:
                yield error.in_file(path)

    def local_files(self, note_id: str) -> list[str]:
        paths = [self._kept_path(note_id, name) for name in self._kept_names(note_id)]
        return list(filter(os.path.exists, [*paths, self._unfinished_path(note_id)]))

    def _shared_decisions(self, note_id: str) -> Iterator[tuple[str, DecisionRecord]]:
        for name, text in self._shared_texts(note_id):
            if parsed := _parsed(name, text):
                yield name, parsed

    def _shared_texts(self, note_id: str) -> Iterator[tuple[str, str]]:
        for path in self._shared_paths(note_id):
            # Such a renewal only goes with an edit, which has a record of its own.
            if path.startswith(HISTORY_FOLDER) and f"-{Verb.EDIT}-" in name_of(path):
                continue
            with contextlib.suppress(Unreadable):
                yield name_of(path), self._shared.text(path)

    def _shared_paths(self, note_id: str) -> list[str]:
        return self._renewals.paths(note_id) + self._shared.paths(note_id)

    def _all_kept(self, note_id: str) -> list[Kept]:
        found = [self.kept(note_id, name) for name in self._kept_names(note_id)]
        return [kept for kept in found if kept]

    def _kept_names(self, note_id: str) -> list[str]:
        return _names_in(os.path.join(self.local_folder, note_id))

    def _kept_path(self, note_id: str, name: str) -> str:
        return os.path.join(self.local_folder, note_id, name + _KEPT_SUFFIX)

    def _unfinished_path(self, note_id: str) -> str:
        return os.path.join(self._unfinished_folder, note_id + _KEPT_SUFFIX)

    # Writing

    def begin(self, note_id: str, kept: Kept) -> None:
        """Call it before the note is changed. The decision is not in the history until `finish`."""
        files.write_atomic(self._unfinished_path(note_id), undo_data.render(kept), self._scratch_folder)

    def finish(self, note_id: str, name: str) -> None:
        files.move(self._unfinished_path(note_id), self._kept_path(note_id, name))

    def abandon(self, note_id: str) -> None:
        files.remove(self._unfinished_path(note_id))

    def keep(self, note_id: str, kept: Kept) -> None:
        path = self._kept_path(note_id, kept.name)
        if not os.path.exists(path):
            files.write_atomic(path, undo_data.render(kept), self._scratch_folder)

    def keep_shared(self, note_id: str) -> None:
        """For a note that is about to leave the working tree."""
        for name, text in self._shared_texts(note_id):
            self.keep(note_id, Kept(name, text))

    def check_shareable(self, note_id: str) -> None:
        folder = self._shared.folder_of(note_id)
        if self._repo.real(folder) != folder:
            raise NotSaved(f"{DECISIONS_FOLDER} links elsewhere. Replace the link with a folder.")

    def share(self, note_id: str, kept: Kept) -> None:
        """Add it to the working tree, unless it is there, or was made while the note was not for git."""
        if kept.is_private or kept.name in map(name_of, self._shared_paths(note_id)):
            return
        self.check_shareable(note_id)
        path = f"{self._shared.folder_of(note_id)}/{kept.name}{RECORD_SUFFIX}"
        files.write_atomic(self._repo.absolute(path), kept.record.encode(), self._scratch_folder)

    def share_earlier(self, note_id: str) -> None:
        """For a note that has just entered the working tree."""
        for kept in self._all_kept(note_id):
            self.share(note_id, kept)

    def erase_local(self, note_id: str) -> None:
        for path in self.local_files(note_id):
            files.remove(path)
        with contextlib.suppress(OSError):
            os.rmdir(os.path.join(self.local_folder, note_id))


def _names_in(folder: str) -> list[str]:
    return sorted(name.removesuffix(_KEPT_SUFFIX) for name in files.names_in(folder) if name.endswith(_KEPT_SUFFIX))


def _read_kept(path: str) -> Kept | None:
    try:
        return undo_data.parse(files.read_text(path, _MAX_KEPT_BYTES))
    except Unreadable:
        return None


def _parsed(name: str, text: str) -> DecisionRecord | None:
    """One that cannot be read is left out. `lint` names it."""
    try:
        return decision_file.parse(name, text)
    except Unreadable:
        return None


def _with_its_reason(parsed: DecisionRecord, kept: Kept) -> DecisionRecord:
    """A reason that was given outside git is not in the record, which may enter git later."""
    if parsed.verb in (Verb.REJECT, Verb.ARCHIVE, Verb.PROMOTE) and kept.snapshot:
        return parsed._replace(reason=kept.snapshot.after.reason)
    return parsed
