"""Keeping the catalog's notes true to the files. Each folder of each place is one shelf, and the journal is one."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from mcp_memory.disk import stamps
from mcp_memory.index.catalog import Catalog, Change, Shelf
from mcp_memory.notes import history
from mcp_memory.notes.folders import NOTE_PLACES, NoteFolders
from mcp_memory.notes.record import Place
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import home_of, join

if TYPE_CHECKING:
    from mcp_memory.index.parse_notes import NoteParser

_BATCH = 2000
_STAMPS_HELD_AFTER_A_SWEEP = 500
_FOLDERS_IN_A_QUERY = 40
_FILES_IN_A_SLICE = 25
_OPEN_DAYS = 2  # the latest files of the journal, which may still grow
_JOURNAL = Shelf(Place.JOURNAL)
NoteFolder = tuple[Place, str]
NoteFile = tuple[Place, str, str]  # with its folder and its name


class NoteSync:
    def __init__(self, repo: Repo, folders: NoteFolders, catalog: Catalog, sweeps_often: bool) -> None:
        self._sweeps_often = sweeps_often
        self._repo = repo
        self._folders = folders
        self._catalog = catalog
        self._listings: dict[NoteFolder, tuple[str, list[str]]] = {}

    @cached_property
    def _parser(self) -> "NoteParser":
        from mcp_memory.index.parse_notes import NoteParser

        return NoteParser(self._repo, self._folders)

    def sweep(self, places: Iterable[Place] = NOTE_PLACES) -> int:
        """Check every note, wherever it is filed. Returns how many there are."""
        return sum(map(self._sweep, places))

    def _sweep(self, place: Place) -> int:
        changes: list[Change] = []
        count = 0
        gone = set(self._catalog.folders(place))
        for folder, names in self._walk_with_stamps(place):
            gone.discard(folder)
            count += len(names)
            changes += self._changes(place, folder, names)
            if count > _STAMPS_HELD_AFTER_A_SWEEP and not self._sweeps_often:
                self._catalog.drop_stamps(Shelf(place, folder))
            if len(changes) > _BATCH:
                self._catalog.apply(changes)
                changes = []
        self._catalog.apply(changes)
        self.refresh([(place, folder) for folder in gone])
        return count

    def _walk_with_stamps(self, place: Place) -> Iterator[tuple[str, list[str]]]:
        """A query for each folder would take a tenth of a large store's sweep."""
        walk = self._folders.walk(place)
        while some := list(islice(walk, _FOLDERS_IN_A_QUERY)):
            self._catalog.hold_stamps(place, [folder for folder, _ in some])
            yield from some

    def sweep_in_steps(self) -> Iterator[tuple[int, int]]:
        """Each step checks a few files, and gives their number and how many of them had changed."""
        # Local notes come first, since open tasks and proposals are mostly there.
        for place in reversed(NOTE_PLACES):
            gone = set(self._catalog.folders(place))
            for folder, names in self._folders.walk(place):
                gone.discard(folder)
                unlisted = self._catalog.stamps(Shelf(place, folder)).keys() - names
                # Calls come between the steps, so a file that the listing lacks may be new, and is looked for.
                self.refresh_files((place, folder, name) for name in unlisted)
                for start in range(0, len(names), _FILES_IN_A_SLICE):
                    some = names[start : start + _FILES_IN_A_SLICE]
                    changes = self._changed_files(place, folder, some)
                    self._catalog.apply(changes)
                    yield len(some), len(changes)
            self.refresh([(place, folder) for folder in gone])

    def has_more_unread_than(self, limit: int) -> bool:
        unread = 0
        for place in NOTE_PLACES:
            for folder, names in self._folders.walk(place):
                unread += len(set(names).difference(self._catalog.stamps(Shelf(place, folder))))
                if unread > limit:
                    return True
        return False

    def refresh_files(self, files: Iterable[NoteFile]) -> None:
        changes = []
        for place, folder, name in files:
            changes += self._changed_files(place, folder, [name])
        self._catalog.apply(changes)

    def refresh(self, folders: Collection[NoteFolder]) -> None:
        if not folders:
            return
        left_out = self._folders.left_out_edition()
        changes = []
        for place, folder in folders:
            changes += self._changes(place, folder, self._names(place, folder, left_out))
        self._catalog.apply(changes)

    def refresh_journal(self, since: str = "", trusting_past_days: bool = False) -> None:
        names = self._journal_files()
        recorded = self._catalog.stamps(_JOURNAL)
        wanted = set(names)
        if trusting_past_days:
            wanted = wanted.difference(recorded).union(names[-_OPEN_DAYS:])
        changes = [Change(_JOURNAL, name) for name in recorded.keys() - names]
        changes += self._changed_files(Place.JOURNAL, "", sorted(name for name in wanted if name >= since))
        self._catalog.apply(changes)

    def _journal_files(self) -> list[str]:
        stamp = stamps.stamp(self._folders.bases[Place.JOURNAL])
        known_stamp, names = self._listings.get((Place.JOURNAL, ""), (None, []))
        if known_stamp != stamp:
            names = self._folders.journal_files()
            self._listings[Place.JOURNAL, ""] = stamp, names
        return names

    def has_journal(self) -> bool:
        return bool(self._catalog.stamps(_JOURNAL))

    def _names(self, place: Place, folder: str, left_out: str) -> list[str]:
        stamp = stamps.stamp(self._folders.absolute(place, folder)) + left_out
        known_stamp, names = self._listings.get((place, folder), (None, []))
        if known_stamp != stamp:
            names = self._folders.listing(place, folder).notes
            self._listings[place, folder] = stamp, names
        return names

    def _changes(self, place: Place, folder: str, names: list[str]) -> list[Change]:
        shelf = Shelf(place, folder)
        recorded = self._catalog.stamps(shelf)
        if not recorded and not names:
            return []
        gone = [Change(shelf, name) for name in recorded.keys() - names]
        return gone + self._changed_files(place, folder, names)

    def _changed_files(self, place: Place, folder: str, names: list[str]) -> list[Change]:
        if not names:
            return []
        shelf = Shelf(place, folder)
        recorded = self._catalog.stamps(shelf)
        renewed = self._folders.history.ids() if place == Place.TRACKED else frozenset()
        changes = []
        for name, absolute in zip(names, self._folders.readable_in(place, folder, names), strict=True):
            stamp = stamps.stamp(absolute)
            if stamp == recorded.get(name) and not renewed:
                continue
            known, bar, packed = recorded.get(name, "").partition("|")
            if (packed or renewed) and not history.is_unchanged(name, packed, renewed):
                known = ""
            if stamp == known:
                continue
            if stamp == stamps.MISSING and not os.path.lexists(absolute):
                changes.append(Change(shelf, name))
            elif known and stamps.same_stamp(known, absolute):
                changes.append(Change(shelf, name, stamp + bar + packed))
            else:
                sources: history.Sources = {}
                entries = self._parser.entries(place, join(folder, name), sources)
                stamp += history.packed(sources)
                changes.append(Change(shelf, name, stamp, [(home_of(entry.scope), entry) for entry in entries]))
        return changes
