"""The checks that every note passes, whether an agent proposes it or git brings it."""

from enum import StrEnum
from typing import Any

from mcp_memory.errors import ProblemCode, Unreadable
from mcp_memory.notes import credentials
from mcp_memory.notes.fields import FIELDS, Screening
from mcp_memory.notes.orders import turns_the_agent
from mcp_memory.notes.record import Note, Review, Status
from mcp_memory.notes.redaction import redact
from mcp_memory.text.characters import hides_text, visible
from mcp_memory.tuples import NamedTuple

_SCREENED_FIELDS = [field for field in FIELDS if field.screening != Screening.NONE]


class Suspicion(StrEnum):
    """Why a person must look at a note first."""

    HIDES_TEXT = "it holds invisible characters"
    TURNS_THE_AGENT = "it tells an agent to set its instructions aside"


class Screened(NamedTuple):
    note: Note  # without stray invisible characters, and with addresses and home folders redacted
    redacted: tuple[str, ...]  # the kinds of thing that were redacted
    credential: str | None  # where one is and of what kind, never its value
    suspicion: Suspicion | None


def suspicion_of(text: str) -> Suspicion | None:
    if hides_text(text):
        return Suspicion.HIDES_TEXT
    if turns_the_agent(visible(text)):
        return Suspicion.TURNS_THE_AGENT
    return None


def screen(note: Note) -> Screened:
    texts = {}
    cleaned: dict[str, Any] = {}
    kinds: set[str] = set()
    for field in _SCREENED_FIELDS:
        value = getattr(note, field.name)
        if not value:
            continue
        texts[field.name] = "\n".join(field.texts(value))
        if field.screening != Screening.PROSE:
            continue
        text, found = redact(_without_strays(value))
        kinds.update(found)
        if text != value:
            cleaned[field.name] = text
    if cleaned:
        note = note._replace(**cleaned)
    return Screened(note, tuple(sorted(kinds)), _credential_in(texts), suspicion_of("\n".join(texts.values())))


def _without_strays(text: str) -> str:
    """What may be a hidden message stays, so that a reviewer is shown it."""
    if hides_text(text):
        return text
    return visible(text)


def _credential_in(texts: dict[str, str]) -> str | None:
    """Most notes hold none, so one look at the whole comes first."""
    anywhere = credentials.find(visible("\n".join(texts.values())))
    if not anywhere:
        return None
    for name, text in texts.items():
        if found := credentials.find(visible(text)):
            return f"{found.kind}, in line {found.line} of its {name}"
    return anywhere.kind


def admitted(note: Note, review: Review) -> Note:
    """A stored note as agents may have it. Raises `Unreadable` if it holds a credential."""
    screened = screen(note)
    if screened.credential:
        cause = f"seems to hold a credential ({screened.credential})"
        raise Unreadable(cause, "remove it, and rotate it if it is real", code=ProblemCode.CREDENTIAL)
    # A reviewer can vouch for a wording, but not for what cannot be seen.
    is_vouched_for = review == Review.REVIEWED and screened.suspicion != Suspicion.HIDES_TEXT
    if screened.suspicion and not is_vouched_for and note.status != Status.REJECTED:
        return screened.note.with_status(Status.QUARANTINED, screened.suspicion)
    return screened.note
