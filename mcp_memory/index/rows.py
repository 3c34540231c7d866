"""An entry as one row of the catalog, and back."""

import json
import re
from enum import StrEnum
from typing import Any

from mcp_memory.errors import Problem
from mcp_memory.index.entries import BrokenNote, Entry, NoteEntry, ProblemEntry, RuleEntry, RuleOrNote, whole_text
from mcp_memory.index.faults import damaged
from mcp_memory.notes.record import Kind, Note, Place, Privacy, Review, Status, member_of
from mcp_memory.repo.scope import scope_from_rows
from mcp_memory.rules.record import Passage, RuleFile
from mcp_memory.text.fingerprints import fingerprint
from mcp_memory.text.mentions import mentions
from mcp_memory.tuples import NamedTuple

_place = member_of(Place)
_review = member_of(Review)


class EntryType(StrEnum):
    RULE = "rule"
    NOTE = "note"
    PROBLEM = "problem"


class Columns(NamedTuple):
    """What an entry is looked up by."""

    type: EntryType
    key: str | None = None  # a rule file's path, or a note's id
    kind: Kind | None = None
    is_waiting: bool = False
    clue: str | None = None  # a word that any output with a note's symptom holds
    second_clue: str = ""  # another, which only the very same error must hold
    symptom: str | None = None
    content_key: str = ""


def columns_of(entry: Entry) -> Columns:
    """Of an entry that is `filled_in`."""
    if isinstance(entry, RuleEntry):
        return Columns(EntryType.RULE, entry.file.path, content_key=entry.content_key)
    if isinstance(entry, NoteEntry):
        clue = _clue(entry)
        key = entry.content_key
        columns = Columns(EntryType.NOTE, entry.id, entry.note.kind, _is_waiting(entry), content_key=key)
        if clue is None:
            return columns
        return columns._replace(clue=clue, second_clue=_second_clue(entry, clue), symptom=entry.note.symptom)
    return Columns(EntryType.PROBLEM, entry.note and entry.note.id)


def clues_in(text: str) -> list[str]:
    """Paths are left out, since they differ from one checkout to the next."""
    kept = [word for word in text.lower().split() if "/" not in word and "\\" not in word]
    return re.findall(r"\b[^\W\d]+\b", " ".join(kept))


def _clue(entry: NoteEntry) -> str | None:
    """The symptom's longest word, or "" if it has none."""
    if entry.is_logged or not entry.note.symptom:
        return None
    # A file with a position is left out: the error may recur in another.
    kept = [word for word in entry.note.symptom.split() if not re.search(r"\.\w++[:(]\[?\d", word)]
    return max(clues_in(" ".join(kept)), key=len, default="")


def _second_clue(entry: NoteEntry, clue: str) -> str:
    from mcp_memory.text.lasting_words import lasting_words

    return max((word for word in lasting_words(entry.note.symptom or "") if word != clue), key=len, default="")


def _content_key(entry: RuleOrNote) -> str:
    if isinstance(entry, NoteEntry):
        return fingerprint(f"{entry.id}{entry.note.text}")
    headings = entry.passage.headings
    reach = [(pattern.prefix, pattern.regex, pattern.negated) for pattern in entry.scope]
    return fingerprint(f"{reach}{headings[1:] or headings}{entry.body}")


def _is_waiting(entry: NoteEntry) -> bool:
    """Whether it is a proposal that no person has decided on."""
    if entry.is_reviewed or entry.note.kind == Kind.LOG:
        return False
    if entry.note.status in (Status.CANDIDATE, Status.QUARANTINED):
        return True
    return entry.place == Place.LOCAL and entry.note.status.is_live


def filled_in(entry: Entry) -> Entry:
    """With the fields that are worked out from its text."""
    if isinstance(entry, RuleEntry) or (isinstance(entry, NoteEntry) and not entry.is_logged):
        entry = entry._replace(mentions=mentions(whole_text(entry)))
    if not isinstance(entry, ProblemEntry):
        entry = entry._replace(content_key=_content_key(entry))
    return entry


def encode(entry: Entry) -> str:
    *fields, _row = entry
    return json.dumps(fields, separators=(",", ":"))


def decode(row: int, entry_type: str, payload: str) -> Entry:
    try:
        patterns, *fields = json.loads(payload)
        scope = scope_from_rows(patterns)
        if entry_type == EntryType.RULE:
            file, position, passage, named, key = fields
            return RuleEntry(scope, RuleFile(*_tuples(file)), position, Passage(*_tuples(passage)), named, key, row)
        if entry_type == EntryType.NOTE:
            stored, place, path, review, position, time, named, key = fields
            note = Note.from_row(stored)
            return NoteEntry(scope, note, _place(place), path, _review(review), position, time, named, key, row)
        problem, broken = fields
        return ProblemEntry(scope, Problem.from_row(problem), broken and _broken_note(broken), row)
    except (ValueError, TypeError, LookupError) as error:
        raise damaged(error) from error


def _broken_note(values: list[Any]) -> BrokenNote:
    broken = BrokenNote(*values)
    return broken._replace(place=Place(broken.place), privacy=Privacy(broken.privacy))


def _tuples(values: list[Any]) -> list[Any]:
    return [tuple(value) if type(value) is list else value for value in values]
