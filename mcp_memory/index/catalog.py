"""One worktree's parsed rules and notes, in SQLite, shared by servers, hooks and commands.

A *shelf* is a group of source files that is checked together, such as one folder of notes.
An entry's *home* is the deepest path that holds its whole scope, so the homes on the way
down to a file lead to everything that can apply to it.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from mcp_memory.index import rows
from mcp_memory.index.database import Database
from mcp_memory.index.entries import Entry, NoteEntry, ProblemEntry, RuleEntry, RuleOrNote
from mcp_memory.index.faults import damaged
from mcp_memory.index.rows import EntryType
from mcp_memory.index.selection import Selection, folders_of, relatives_among
from mcp_memory.notes.record import Place
from mcp_memory.tuples import NamedTuple

RULES = "rules"  # the area of rule files; that of a note is its place
_WITH_A_CLUE = "json_each(?) clues CROSS JOIN entries ON clue = clues.value"  # `IN` would build a table first
_MAX_DECODED = 5000  # or twice the largest selection, lest a crowded scope be decoded anew on each call
_MAX_HELD_SHELVES = 500
_BATCH = 500
_NOTE_AREAS = f"area IN ('{Place.TRACKED}', '{Place.LOCAL}')"
_OUTSIDE_THE_JOURNAL = f"area IN ('{RULES}', '{Place.TRACKED}', '{Place.LOCAL}')"
_AT_HOMES = f"home IN (SELECT value FROM json_each(?)) AND {_OUTSIDE_THE_JOURNAL}"
_HAS_A_TWIN = f"""type = '{EntryType.NOTE}' AND EXISTS (
    SELECT 1 FROM entries twin
    WHERE twin.key = entries.key AND +twin.area = entries.area AND twin.row != entries.row)"""
_OPENS_A_RULE_FILE = f"""row IN (
    SELECT min(row) FROM entries WHERE {_AT_HOMES} AND +type = '{EntryType.RULE}' GROUP BY home, key)"""
_OF_SOURCE = "area = ? AND folder = ? AND name = ?"


class Shelf(NamedTuple):
    area: str
    folder: str = ""


class Change(NamedTuple):
    """News of one source. Without a stamp it is gone; without entries only its stamp is new."""

    shelf: Shelf
    name: str
    stamp: str | None = None
    entries: list[tuple[str, Entry]] | None = None  # each with its home


class Catalog:
    """Every method may raise `CacheFault`."""

    def __init__(self, folder: str | None, lock_seconds: float) -> None:
        self.folder = folder
        self.generation = 0  # grows whenever the entries may have changed
        self._db = Database(folder, lock_seconds)
        self._decoded: dict[int, Entry] = {}
        self._max_decoded = _MAX_DECODED
        self._stamps: dict[Shelf, dict[str, str]] = {}
        self._at_home: dict[str, tuple[Selection, set[tuple[Place, str]]]] = {}
        self._facts: dict[str, tuple[str, Any] | None] = {}

    def close(self) -> None:
        self._db.close()

    def is_replaced(self) -> bool:
        return self._db.is_replaced()

    def notice_others(self) -> None:
        """Drop what is held in memory if another process has written."""
        if self._db.others_have_written():
            self._stamps.clear()
            self._facts.clear()
            self._entries_changed()

    def _entries_changed(self) -> None:
        self._at_home.clear()
        self.generation += 1

    # Source files

    def stamps(self, shelf: Shelf) -> dict[str, str]:
        """The stamp that each of a shelf's files had when it was read."""
        if shelf not in self._stamps:
            if len(self._stamps) > _MAX_HELD_SHELVES:
                self._stamps.clear()
            query = "SELECT name, stamp FROM sources WHERE area = ? AND folder = ?"
            self._stamps[shelf] = dict(self._db.rows(query, *shelf))
        return self._stamps[shelf]

    def hold_stamps(self, area: str, folders: list[str]) -> None:
        """Reads those of many shelves at once, for the calls to `stamps` that follow."""
        if len(self._stamps) > _MAX_HELD_SHELVES - len(folders):
            self._stamps.clear()
        held: dict[str, dict[str, str]] = {folder: {} for folder in folders if Shelf(area, folder) not in self._stamps}
        if not held:
            return
        query = "SELECT folder, name, stamp FROM sources WHERE area = ? AND folder IN (SELECT value FROM json_each(?))"
        for folder, name, stamp in self._db.rows(query, area, json.dumps(list(held))):
            held[folder][name] = stamp
        self._stamps |= {Shelf(area, folder): stamps for folder, stamps in held.items()}

    def drop_stamps(self, shelf: Shelf) -> None:
        """From memory alone."""
        self._stamps.pop(shelf, None)

    def folders(self, area: str) -> list[str]:
        return self._db.column("SELECT DISTINCT folder FROM sources WHERE area = ?", area)

    def apply(self, changes: list[Change]) -> None:
        if not changes:
            return
        with self._db.transaction():
            for change in changes:
                self._apply(change)

    def _apply(self, change: Change) -> None:
        source = (*change.shelf, change.name)
        self._stamps.pop(change.shelf, None)
        if change.stamp is None:
            self._db.run(f"DELETE FROM sources WHERE {_OF_SOURCE}", *source)
            self._replace_entries(source, [])
        elif change.entries is None:
            self._db.run(f"UPDATE sources SET stamp = ? WHERE {_OF_SOURCE}", change.stamp, *source)
        else:
            self._db.run("REPLACE INTO sources VALUES (?, ?, ?, ?)", *source, change.stamp)
            self._replace_entries(source, change.entries)

    def _replace_entries(self, source: tuple[str, str, str], entries: list[tuple[str, Entry]]) -> None:
        """An entry that is as it was keeps its row, and so its place in the keyword index."""
        old = dict(self._db.rows(f"SELECT payload, row FROM entries WHERE {_OF_SOURCE}", *source))
        filled = [(home, rows.filled_in(entry)) for home, entry in entries]
        new = {rows.encode(entry): (home, entry) for home, entry in filled}
        for payload, (home, entry) in new.items():
            if payload not in old:
                self._insert(source, home, entry, payload)
        for payload in old.keys() - new.keys():
            self._delete(old[payload])

    def _insert(self, source: tuple[str, str, str], home: str, entry: Entry, payload: str) -> None:
        values = (*source, home.casefold(), *rows.columns_of(entry), payload)
        row = self._db.run("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)
        self._db.run("REPLACE INTO unindexed VALUES (?, 1)", row)
        if isinstance(entry, NoteEntry):
            for target in entry.note.retires:
                self._db.run("REPLACE INTO retirements VALUES (?, ?)", row, target)
            for pattern in entry.scope:
                self._db.run("REPLACE INTO scoped VALUES (?, ?)", row, pattern.prefix)
        if self._at_home and self._bears_on_no_other(entry):
            self._at_home.pop(home.casefold(), None)
            self.generation += 1
        else:
            self._entries_changed()

    def _bears_on_no_other(self, entry: Entry) -> bool:
        """As with most new notes. What is held of other homes then stays true."""
        if not isinstance(entry, NoteEntry) or entry.note.retires:
            return False
        return len(self._db.column("SELECT row FROM entries WHERE key = ?", entry.id)) == 1

    def _delete(self, row: int) -> None:
        for table in ("entries", "retirements", "scoped"):
            self._db.run(f"DELETE FROM {table} WHERE row = ?", row)
        self._db.run("REPLACE INTO unindexed VALUES (?, 0)", row)
        self._entries_changed()

    def erase(self, note_id: str) -> None:
        """Drop a note and all derived facts. Its files are read again if they still exist."""
        with self._db.transaction():
            for row, *source in self._db.rows("SELECT row, area, folder, name FROM entries WHERE key = ?", note_id):
                self._db.run(f"DELETE FROM sources WHERE {_OF_SOURCE}", *source)
                self._delete(row)
            self._db.run("DELETE FROM facts")

    # Entries

    def at_home(self, home: str) -> Selection:
        """All but journal entries."""
        selection, _ = self._held_at(home)
        return selection

    def folders_at(self, home: str) -> set[tuple[Place, str]]:
        """Where those entries' notes, and the notes that bear on them, are filed."""
        _, folders = self._held_at(home)
        return folders

    def _held_at(self, home: str) -> tuple[Selection, set[tuple[Place, str]]]:
        home = home.casefold()
        if home not in self._at_home:
            with self._db.transaction(writes=False):
                selection = self._with_relatives(f"home = ? AND {_OUTSIDE_THE_JOURNAL}", home)
            self._at_home[home] = selection, folders_of(selection)
        return self._at_home[home]

    def at_homes_except(self, homes: list[str], content_keys: Iterable[str]) -> Selection:
        """Like `at_home`, but it is spared decoding those with these keys.

        Twins stay, so that they are reported. So does one passage of each rule file, which a client may yet load.
        """
        is_new = "content_key NOT IN (SELECT value FROM json_each(?))"
        condition = f"{_AT_HOMES} AND ({is_new} OR {_HAS_A_TWIN} OR {_OPENS_A_RULE_FILE})"
        at = json.dumps(homes)
        with self._db.transaction(writes=False):
            return self._with_relatives(condition, at, json.dumps(list(content_keys)), at)

    def note_folders_of(self, homes: list[str]) -> set[tuple[Place, str]]:
        """Where the notes with these homes are filed."""
        query = f"SELECT area, folder FROM entries WHERE {_AT_HOMES} AND area != ?"
        shelves = set(self._db.rows(query, json.dumps(homes), RULES))
        return {(Place(area), folder) for area, folder in shelves}

    def by_id(self, note_id: str) -> Selection:
        return self._with_relatives("key = ? AND area != ?", note_id, RULES)

    def by_rows(self, wanted: Iterable[int]) -> Selection:
        return self._with_relatives("row IN (SELECT value FROM json_each(?))", json.dumps(list(wanted)))

    def symptoms_in(self, text: str, normalised: str | None = None) -> list[tuple[int, str]]:
        """The row and the symptom of each note whose symptom `text` may hold.

        Given its `normalised` words, only those that it may hold whole, or that may hold all of it.
        """
        query = f"SELECT row, symptom FROM {_WITH_A_CLUE}"
        if normalised is None:
            return self._db.rows(query, _clues(text))
        # SQLite knows the case of ASCII letters alone.
        words = [word for word in normalised.split() if word.isalpha() and word.isascii()] or [""]
        query += " WHERE instr(?, second_clue) OR (symptom LIKE ? AND symptom LIKE ?)"
        return self._db.rows(query, _clues(text), normalised, f"%{words[0]}%", f"%{words[-1]}%")

    def ids_with_a_clue_in(self, text: str) -> list[str]:
        """Of the same notes."""
        return self._db.column(f"SELECT entries.key FROM {_WITH_A_CLUE}", _clues(text))

    def notes(self) -> Selection:
        return self._with_relatives(_NOTE_AREAS)

    def tasks(self) -> Selection:
        return self._with_relatives("kind = 'task'")

    def undecided(self) -> Selection:
        return self._with_relatives("waiting")

    def rules(self) -> Selection:
        return self._select("area = ?", RULES)

    def rule_file(self, path: str) -> Selection:
        return self._select("key = ? AND type = ?", path, EntryType.RULE)

    def problems(self) -> Selection:
        return self._select("type = ?", EntryType.PROBLEM)

    def journal_since(self, day: str) -> Selection:
        return self._select("area = ? AND folder = '' AND name >= ?", Place.JOURNAL, day)

    def journal_rows(self, homes: Iterable[str], since: str = "", until: str = "") -> list[int]:
        query = "SELECT row FROM entries WHERE home = ? AND area = ? AND name BETWEEN ? AND ?"
        last_file = f"{until or '9999-12-31'}.md"
        found = []
        for home in homes:
            found += self._db.column(query, home, Place.JOURNAL, since, last_file)
        return found

    def _select(self, condition: str, *values: object) -> Selection:
        if len(self._decoded) > self._max_decoded:
            self._decoded.clear()
            self._at_home.clear()
        rules: list[RuleEntry] = []
        notes: list[NoteEntry] = []
        problems: list[ProblemEntry] = []
        query = f"SELECT row, type, payload FROM entries WHERE {condition}"
        for row, entry_type, payload in self._db.rows(query, *values):
            if row not in self._decoded:
                self._decoded[row] = rows.decode(row, entry_type, payload)
            entry = self._decoded[row]
            if isinstance(entry, RuleEntry):
                rules.append(entry)
            elif isinstance(entry, NoteEntry):
                notes.append(entry)
            else:
                problems.append(entry)
        self._max_decoded = max(self._max_decoded, 2 * (len(rules) + len(notes)))
        return Selection(rules, notes, problems)

    def _with_relatives(self, condition: str, *values: object) -> Selection:
        selection = self._select(condition, *values)
        if not selection.notes:
            return selection
        ids = f"SELECT key FROM entries WHERE {condition} AND type = '{EntryType.NOTE}'"
        repeated = f"SELECT key FROM entries WHERE key IN ({ids}) GROUP BY key HAVING count(*) > 1"
        retiring = f"SELECT key FROM entries JOIN retirements USING (row) WHERE target IN ({ids})"
        same_id = self._select(f"key IN ({repeated})", *values)
        relatives = relatives_among(same_id, self._select(f"key IN ({retiring})", *values))
        # A retirer may name other notes too, whose relatives are not all known here.
        own = relatives.keys() & {entry.id for entry in selection.notes}
        return selection._replace(relatives={note_id: relatives[note_id] for note_id in own})

    def rules_and_notes(self, only_unindexed: bool = False, after: int = 0) -> Iterator[tuple[str, RuleOrNote]]:
        """Each with its home, read in batches so that no lock is held for long."""
        table = "unindexed CROSS JOIN entries USING (row)" if only_unindexed else "entries"
        query = f"SELECT row, home, type, payload FROM {table} WHERE row > ? ORDER BY row LIMIT {_BATCH}"
        while batch := self._db.rows(query, after):
            for row, home, entry_type, payload in batch:
                after = row
                entry = rows.decode(row, entry_type, payload)
                if not isinstance(entry, ProblemEntry):
                    yield home, entry

    # Counts and names

    def waiting_count(self) -> int:
        decided = "SELECT 1 FROM entries other WHERE other.key = entries.key AND other.area = ? AND NOT other.waiting"
        query = f"SELECT count(DISTINCT key) FROM entries WHERE waiting AND NOT EXISTS ({decided})"
        return int(self._db.column(query, Place.TRACKED)[0])

    def passage_count(self) -> int:
        return int(self._db.column("SELECT count(*) FROM entries WHERE type = ?", EntryType.RULE)[0])

    def note_count(self) -> int:
        query = f"SELECT count(DISTINCT key) FROM entries WHERE {_NOTE_AREAS} AND type = ?"
        return int(self._db.column(query, EntryType.NOTE)[0])

    def rule_files(self) -> list[tuple[str, str]]:
        """Each one's path, and that of the file which holds its text."""
        query = "SELECT row, type, payload FROM entries WHERE area = ? AND type = ? GROUP BY key"
        found = []
        for row in self._db.rows(query, RULES, EntryType.RULE):
            entry = rows.decode(*row)
            assert isinstance(entry, RuleEntry)
            found.append((entry.file.path, entry.file.real))
        return found

    def scoped_paths(self) -> list[str]:
        """Every file and folder that a note's scope names."""
        return self._db.column("SELECT DISTINCT path FROM scoped WHERE path != '' ORDER BY path")

    # What the keyword index has yet to learn

    def unindexed(self) -> list[tuple[int, int]]:
        """The rows that came (1) or went (0) since it last caught up."""
        return self._db.rows("SELECT row, present FROM unindexed")

    def mark_indexed(self, news: list[tuple[int, int]]) -> None:
        with self._db.transaction():
            self._db.run_many("DELETE FROM unindexed WHERE row = ? AND present = ?", news)

    # Facts: whatever else is costly to work out

    def fact(self, key: str, stamp: str = "") -> Any:
        """What `keep_fact` stored under this key and stamp, else None."""
        if key not in self._facts:
            self._facts[key] = self._stored_fact(key)
        known = self._facts[key]
        if known is None or known[0] != stamp:
            return None
        return known[1]

    def _stored_fact(self, key: str) -> tuple[str, Any] | None:
        for stamp, value in self._db.rows("SELECT stamp, value FROM facts WHERE key = ?", key):
            try:
                return stamp, json.loads(value)
            except (ValueError, TypeError) as error:
                raise damaged(error) from error
        return None

    def keep_fact(self, key: str, value: Any, stamp: str = "") -> None:
        self._db.run("REPLACE INTO facts VALUES (?, ?, ?)", key, stamp, json.dumps(value))
        self._facts.pop(key, None)


def _clues(text: str) -> str:
    """As JSON. A symptom without a telling word has the empty clue, and may be in any text."""
    return json.dumps(list({"", *rows.clues_in(text)}))
