"""One decision on a note, as its history tells it."""

import contextlib
import hashlib
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any

from mcp_memory.notes.record import Note, Status
from mcp_memory.tuples import NamedTuple

# The fields whose earlier values a record may state, so that any clone can take the decision back.
STATED_FIELDS = ("status", "reason", "status_by", "updated", "review_by", "expires", "approved")
_EDITABLE = ("title", "body", "symptom", "kind", "scope", "priority", "privacy", "evidence")
_TIME_IN_A_NAME = "%Y%m%dT%H%M%SZ"


class Verb(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    ARCHIVE = "archive"
    RESTORE = "restore"
    RENEW = "renew"
    EDIT = "edit"
    PROMOTE = "promote"
    UNDO = "undo"

    @property
    def noun(self) -> str:
        return _NOUNS.get(self, self.value)


_NOUNS = {
    Verb.APPROVE: "approval",
    Verb.REJECT: "rejection",
    Verb.ARCHIVE: "archiving",
    Verb.RENEW: "renewal",
    Verb.PROMOTE: "promotion",
}


class DecisionRecord(NamedTuple):
    """What is None is not known, as for a decision that an earlier release made."""

    name: str  # of its file, without the suffix
    verb: Verb
    by: str | None = None
    at: str | None = None  # a time in UTC, or only a day
    status: Status | None = None  # these two are as the decision left the note
    is_approved: bool | None = None
    reason: str | None = None
    changed: tuple[str, ...] = ()  # the names of fields
    was: Mapping[str, Any] = {}
    added: bool = False  # whether it put the note in the working tree
    edited: tuple[str, ...] = ()  # the note's `approval_digest` before and after an edit
    undoes: str | None = None  # the name of another record
    along_with: str | None = None  # the name of the record, on another note, that caused this one

    @property
    def edited_fields(self) -> list[str]:
        if self.verb != Verb.EDIT:
            return []
        return [name for name in _EDITABLE if name in self.changed]

    @property
    def undone_verb(self) -> Verb | None:
        return next((verb for verb in Verb if f"-{verb}-" in (self.undoes or "")), None)


def new_name(verb: Verb, now: datetime, earlier: Sequence[str]) -> str:
    """It sorts after all `earlier` names, even within one second, or on a clock that is behind a teammate's."""
    time = now.astimezone(UTC)
    for name in earlier:
        with contextlib.suppress(ValueError, OverflowError):
            filed = datetime.strptime(name.partition("-")[0], _TIME_IN_A_NAME).replace(tzinfo=UTC)
            time = max(time, filed + timedelta(seconds=1))
    return f"{time:{_TIME_IN_A_NAME}}-{verb}-{os.urandom(4).hex()}"


def unrecorded(verb: Verb, by: str | None, day: str) -> DecisionRecord:
    """One that only the note's own file shows. Every branch names it alike, so git merges two records of it."""
    mark = hashlib.sha256((by or "").encode(errors="replace")).hexdigest()[:8]
    return DecisionRecord(f"{day.replace('-', '')}T000000Z-{verb}-{mark}", verb, by, day)


def approval_of(note: Note) -> DecisionRecord | None:
    if not note.approved:
        return None
    return unrecorded(Verb.APPROVE, note.approved.by, note.approved.at or note.created)


def in_force(history: Sequence[DecisionRecord]) -> list[DecisionRecord]:
    undone = {decision.undoes for decision in history}
    return [decision for decision in history if decision.verb != Verb.UNDO and decision.name not in undone]
