"""Reading and writing the note files: the tracked ones in the working tree, and the local ones beside git's data."""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable, Iterator

from filelock import FileLock

from mcp_memory.disk import files
from mcp_memory.errors import NotSaved, Problem, Refusal, Trouble, Unreadable
from mcp_memory.notes import decision_file, history, journal, renewals, salvage, writing
from mcp_memory.notes.decision import DecisionRecord
from mcp_memory.notes.decision_log import DecisionLog
from mcp_memory.notes.folders import LOCK_FILE, SET_ASIDE_FOLDER, TRACKED_FOLDER, NoteFolders
from mcp_memory.notes.loading import NoteLoader
from mcp_memory.notes.record import Note, Place
from mcp_memory.repo import trouble_log
from mcp_memory.repo.globs import note_scope
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import home_of, join, looks_like_a_file, parent

LOCK_SECONDS = 6
_POLL_SECONDS = 0.005
_SLUG_CHARS = 40
# git tracks nothing below a `.git`, and Windows forbids some characters, and great length, in names.
_UNUSABLE_FOLDER = re.compile(r'(?i)(?:^|/)(?:\.git(?:/|$)|[^/]*[<>:"|?]|[^/]{200})')


class Store:
    def __init__(self, repo: Repo, folders: NoteFolders, on_change: Callable[[Place, str], None]) -> None:
        """`on_change` is told the place and path of each note file that has been written or removed."""
        self._repo = repo
        self._folders = folders
        self._on_change = on_change
        self._loader = NoteLoader(repo, folders)
        self._set_aside_folder = os.path.join(repo.local_dir, SET_ASIDE_FOLDER)
        self.scratch_folder = os.path.join(repo.scratch_dir, "locked")  # for those who hold the lock
        self._lock = FileLock(os.path.join(repo.local_dir, LOCK_FILE))
        self.decisions = DecisionLog(repo, self.scratch_folder)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other processes from writing between a look at the notes and a change to them."""
        try:
            self._repo.prepare_local_dir()
            files.make_folders(self._repo.local_dir)
            self._lock.acquire(LOCK_SECONDS, _POLL_SECONDS)
        except TimeoutError:
            trouble_log.record(self._repo, Trouble.CACHE_BUSY, "the note store's lock")
            raise NotSaved(
                f"another process has held the note store's lock for {LOCK_SECONDS} seconds. "
                "If an mcp-memory command or server is suspended, resume or end it; then try again."
            ) from None
        except OSError as error:
            raise files.not_saved(self._repo.local_dir, error) from None
        try:
            self._clear_scratch_folder()
            yield
        finally:
            self._lock.release()

    def _clear_scratch_folder(self) -> None:
        """Whoever wrote there held the lock, and so is gone."""
        for name in files.names_in(self.scratch_folder):
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(self.scratch_folder, name))

    def check_changeable(self, place: Place, path: str) -> None:
        if self._folders.is_left_out(place, path):
            shown = self._folders.shown(place, path)
            raise Refusal(f"{shown} is outside the sparse checkout. Run `git sparse-checkout add .memory` first.")

    def read(self, place: Place, path: str) -> Note:
        """The note exactly as its file has it."""
        try:
            return self._loader.parse(place, path, self._loader.text(place, path))
        except Unreadable as error:
            raise Refusal(str(error.in_file(self._folders.shown(place, path)))) from None

    def renewed(self, place: Place, path: str, written: Note) -> Note:
        """`written`, which the file holds, as its renewals leave it."""
        return self._loader.renewed(place, path, written)

    def without_renewal(self, place: Place, path: str, name: str) -> Note | None:
        """The note as its other renewals leave it. None if it has no such record that counts."""
        if place != Place.TRACKED:
            return None
        return self._loader.without_renewal(self.read(place, path), name)

    def content(self, place: Place, path: str) -> bytes:
        try:
            return files.read_bytes(self._folders.absolute(place, path))
        except Unreadable as error:
            raise NotSaved(f"{error.in_file(self._folders.shown(place, path))}.") from None

    def exists(self, place: Place, path: str) -> bool:
        return os.path.lexists(self._folders.absolute(place, path))

    def add_renewal(self, path: str, written: Note, renewed: Note, decision: DecisionRecord) -> str:
        """For a note in the working tree, whose file is left alone. Returns the record's path from the root."""
        data = renewals.render(
            written, renewed, self._loader.standing_renewals(written), decision_file.values(decision)
        )
        try:
            renewals.parse("", files.decode(data))
        except Unreadable as error:
            raise NotSaved(f"the renewal {error}.") from None
        folder = self._folders.history.folder_of(written.id)
        if self._repo.real(folder) != folder:
            raise NotSaved(f"{history.HISTORY_FOLDER} links elsewhere. Replace the link with a folder.")
        record = f"{folder}/{decision.name}{history.RECORD_SUFFIX}"
        files.write_atomic(self._repo.absolute(record), data, self.scratch_folder)
        self._on_change(Place.TRACKED, path)
        return record

    def records(self, note_id: str) -> list[str]:
        """The paths of those in the working tree."""
        return self._folders.history.paths(note_id) + history.History(self._repo, history.DECISIONS_FOLDER).paths(
            note_id
        )

    def remove_history(self, note_id: str) -> list[str]:
        """From the working tree. Returns the folders of the records that were removed."""
        paths = self.records(note_id)
        for path in paths:
            if self._repo.is_left_out(path):
                raise Refusal(f"{path} is outside the sparse checkout. Run `git sparse-checkout add .memory` first.")
        for path in paths:
            files.remove(self._repo.absolute(path))
        folders = sorted(set(map(parent, paths)))
        for folder in folders:
            with contextlib.suppress(OSError):
                os.rmdir(self._repo.absolute(folder))
        return folders

    def history_problems(self, note_id: str) -> Iterator[Problem]:
        for path in self._folders.history.paths(note_id):
            try:
                self._loader.renewal(path)
            except Unreadable as error:
                yield error.in_file(path)
        yield from self.decisions.problems(note_id)

    def version(self, place: Place, path: str) -> str:
        """Names a file's exact content and its records, so that a decision can be bound to what a person saw."""
        try:
            data = files.read_bytes(self._folders.readable(place, path))
        except Unreadable:
            return ""
        if note_id := salvage.apparent_id(path.rpartition("/")[2], data.decode(errors="replace")):
            data += os.fsencode("".join(self.decisions.names(note_id)))
        return hashlib.sha256(data).hexdigest()[:16]

    def folder_for(self, note: Note) -> str:
        """Where a note belongs: the common ancestor of its scopes."""
        folder = home_of(note_scope(note.scope))
        absolute = self._repo.absolute(folder)
        if os.path.isfile(absolute) or (not os.path.isdir(absolute) and looks_like_a_file(folder)):
            folder = parent(folder)
        return _UNUSABLE_FOLDER.split(folder)[0]

    def path_for(self, note: Note) -> str:
        words = re.findall(r"[a-z0-9]+", note.title.lower())
        slug = "-".join(words)[:_SLUG_CHARS].strip("-") or "note"
        return join(self.folder_for(note), f"{note.id}-{slug}.md")

    def check(self, note: Note) -> None:
        """Raises `Unreadable` if the note, once written, could not be read again."""
        self._loader.parse(Place.LOCAL, "", files.decode(writing.render(note)))

    def add(self, place: Place, note: Note) -> str:
        path = self.path_for(note)
        self.write(place, path, writing.render(note))
        return path

    def rewritten(self, place: Place, path: str, new: Note) -> bytes:
        """The file's content, changed to hold `new`."""
        old = self.read(place, path)
        data = writing.rewrite(files.read_bytes(self._folders.absolute(place, path)), old, new)
        try:
            is_faithful = self._loader.parse(place, path, files.decode(data)) == new
        except Unreadable as error:
            raise NotSaved(f"the note then {error}.") from None
        if not is_faithful:
            raise NotSaved(f"{self._folders.shown(place, path)} cannot be changed safely. Simplify its YAML.")
        return data

    def earlier_content(self, place: Place, path: str, earlier: bytes, wanted: Note) -> bytes | None:
        """`earlier`, if it holds `wanted` and the file has had no other change since, not even to a comment."""
        now = self.read(place, path)
        try:
            then = self._loader.parse(place, path, files.decode(earlier))
        except Unreadable:
            return None
        if then == wanted and writing.rewrite(earlier, then, now) == self.content(place, path):
            return earlier
        return None

    def update(self, place: Place, path: str, new: Note) -> None:
        self.write(place, path, self.rewritten(place, path, new))

    def write(self, place: Place, path: str, data: bytes) -> None:
        files.write_atomic(self._writable(place, path), data, self.scratch_folder)
        self._on_change(place, path)

    def _writable(self, place: Place, path: str) -> str:
        absolute = self._folders.absolute(place, path)
        if place == Place.LOCAL:
            self._repo.prepare_local_dir()
        elif not self._loader.leads_inside(absolute):
            raise NotSaved(f"{TRACKED_FOLDER} links elsewhere. Replace the link with a folder.")
        return absolute

    def remove(self, place: Place, path: str) -> None:
        files.remove(self._folders.absolute(place, path))
        self._on_change(place, path)

    def move(self, place: Place, old: str, new: str) -> None:
        """In one step, so that a crash never leaves two files with one id."""
        target = self._writable(place, new)
        files.move(self._folders.absolute(place, old), target)
        self._on_change(place, old)
        self._on_change(place, new)

    def set_aside(self, place: Place, path: str, note_id: str) -> str:
        """Keep a copy of a file that is about to be replaced, where no agent gets it. Returns the copy's name."""
        data = self.content(place, path)
        copy = os.path.join(self._set_aside_folder, f"{note_id}-{self.version(place, path)}.md")
        files.write_atomic(copy, data, self.scratch_folder)
        return self._repo.shown(copy)

    def leftovers(self, note_id: str) -> list[str]:
        """The files that hold a note's text without being the note."""
        names = files.names_in(self._set_aside_folder)
        set_aside = [os.path.join(self._set_aside_folder, name) for name in names if name.startswith(note_id)]
        return set_aside + self.decisions.local_files(note_id)

    def scratch_files(self) -> list[str]:
        """Those that killed processes left beside notes. Call it with the lock held."""
        found = []
        records = map(self._repo.absolute, (history.HISTORY_FOLDER, history.DECISIONS_FOLDER))
        for base in (*self._folders.bases.values(), self._set_aside_folder, self.decisions.local_folder, *records):
            for folder, _, names in os.walk(base):
                found += [os.path.join(folder, name) for name in names if files.is_scratch(name)]
        return found

    def log(self, note: Note, time_of_day: str) -> str:
        """Add an entry to the journal. Returns the name of its file."""
        name = f"{note.created}.md"
        with self.locked():
            journal.append(self._folders.absolute(Place.JOURNAL, name), note, time_of_day)
        return name

    def unlog(self, name: str, note_id: str) -> None:
        journal.remove(self._folders.absolute(Place.JOURNAL, name), note_id)
