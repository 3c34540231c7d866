"""From a note's file to its record, with what the file leaves unstated."""

import contextlib
import os
from datetime import date

from mcp_memory.disk import files, stamps
from mcp_memory.errors import GitFailed, ProblemCode, Unreadable
from mcp_memory.notes import evidence, reading, renewals
from mcp_memory.notes.folders import TRACKED_FOLDER, NoteFolders
from mcp_memory.notes.history import Sources
from mcp_memory.notes.record import Evidence, Note, Place
from mcp_memory.notes.renewals import Fit, Renewal
from mcp_memory.repo import sparse
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.repo.scope import holds, join


class NoteLoader:
    def __init__(self, repo: Repo, folders: NoteFolders) -> None:
        self._repo = repo
        self._folders = folders
        self._safe_folder = ("", "")  # with its stamp
        self._days_commit: str | None = None
        self._days_first_committed: dict[str, str] = {}

    def text(self, place: Place, path: str) -> str:
        """Raises `Unreadable`."""
        if self._folders.is_left_out(place, path):
            return sparse.read_text(self._folders.readable(place, path))
        absolute = self._folders.absolute(place, path)
        if place == Place.TRACKED and not self._stays_inside(absolute):
            cause = f"links outside {MEMORY_FOLDER}"
            raise Unreadable(cause, "replace the link with the note itself", code=ProblemCode.BAD_LINK)
        return files.read_text(absolute)

    def parse(self, place: Place, path: str, text: str) -> Note:
        """Raises `Unreadable`."""
        return reading.parse(text, path.rpartition("/")[2], lambda: self._day_written(place, path))

    def renewed(self, place: Place, path: str, written: Note, sources: Sources | None = None) -> Note:
        """The note as its renewals leave it. `sources` gains the stamps of what that depends on."""
        if place != Place.TRACKED:
            return written
        history = self._folders.history
        if path.rpartition("/")[2].startswith(written.id) and written.id not in history.ids():
            return written
        if sources is None:
            sources = {}
        sources.update(history.sources(written.id))
        return renewals.applied(written, self.standing_renewals(written), lambda cited: self._fit(cited, sources))

    def standing_renewals(self, written: Note) -> list[Renewal]:
        return renewals.standing(written, self._renewals(written))

    def without_renewal(self, written: Note, name: str) -> Note | None:
        """The note as its other renewals leave it. None if that one does not count for this version of it."""
        rest = renewals.standing_without(written, self._renewals(written), name)
        if rest is None:
            return None
        return renewals.applied(written, rest, lambda cited: self._fit(cited, {}))

    def _renewals(self, written: Note) -> list[Renewal]:
        """One that cannot be read vouches for nothing. `lint` names it."""
        found = []
        for path in self._folders.history.paths(written.id):
            with contextlib.suppress(Unreadable):
                found.append(self.renewal(path))
        return [renewal for renewal in found if renewal]

    def renewal(self, path: str) -> Renewal | None:
        """Raises `Unreadable`."""
        return renewals.parse(path.rpartition("/")[2], self._folders.history.text(path))

    def _fit(self, cited: Evidence, sources: Sources) -> Fit:
        if "\0" in cited.path or self._repo.real(cited.path) is None:
            return Fit.GONE
        absolute = self._repo.absolute(cited.path)
        sources.setdefault(absolute, stamps.stamp(absolute))
        if not os.path.isfile(self._repo.readable(cited.path)):
            return Fit.GONE
        if evidence.locate(cited, evidence.read(self._repo, cited.path) or ""):
            return Fit.HOLDS
        return Fit.DIFFERS

    def leads_inside(self, absolute: str) -> bool:
        return holds(MEMORY_FOLDER, self._repo.relative(os.path.realpath(absolute)) or "")

    def _stays_inside(self, absolute: str) -> bool:
        """Notes are read a folder at a time, so the way to the last folder is not walked again."""
        if os.path.islink(absolute):
            return self.leads_inside(absolute)
        folder = os.path.dirname(absolute)
        stamped = (folder, stamps.settled_stamp(folder))
        if stamped != self._safe_folder and not self.leads_inside(folder):
            return False
        self._safe_folder = stamped
        return True

    def _day_written(self, place: Place, path: str) -> str:
        if place == Place.TRACKED and (day := self._day_first_committed(path)):
            return day
        try:
            return date.fromtimestamp(os.path.getmtime(self._folders.absolute(place, path))).isoformat()
        except OSError:
            return date.today().isoformat()

    def _day_first_committed(self, path: str) -> str | None:
        commit = self._repo.head().commit
        if commit != self._days_commit:
            self._days_commit = commit
            self._days_first_committed = {}
            with contextlib.suppress(GitFailed):
                self._days_first_committed = self._repo.git.days_first_committed(TRACKED_FOLDER)
        return self._days_first_committed.get(join(TRACKED_FOLDER, path))
