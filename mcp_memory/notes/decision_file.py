"""The record of one decision. It holds none of the note's words. docs/note-format.md defines it."""

import contextlib
import re
from datetime import datetime
from typing import Any

from mcp_memory.errors import Unreadable
from mcp_memory.notes import credentials, fields, renewals, writing
from mcp_memory.notes.decision import STATED_FIELDS, DecisionRecord, Verb
from mcp_memory.notes.record import FORMAT, Note
from mcp_memory.notes.redaction import redact
from mcp_memory.notes.screening import suspicion_of
from mcp_memory.text.characters import one_line, visible

_NAME_CHARS = 80
_FIX = "restore it from git, or delete it"


def values(decision: DecisionRecord) -> dict[str, Any]:
    """The keys of its file."""
    return {
        "format": FORMAT,
        "decision": decision.verb,
        "by": decision.by,
        "at": decision.at,
        "status": decision.status,
        "is_approved": decision.is_approved,
        "reason": decision.reason,
        "changed": decision.changed,
        "was": dict(decision.was) or None,
        "added": decision.added or None,
        "edited": decision.edited,
        "undoes": decision.undoes,
        "along_with": decision.along_with,
    }


def render(decision: DecisionRecord) -> str:
    return writing.mapping(values(decision))


def parse(name: str, text: str) -> DecisionRecord | None:
    """None for a kind of decision that a later release adds. Raises `Unreadable`."""
    data = renewals.load(text, _FIX)
    if data.get("decision") not in list(Verb):
        return None
    was = data.get("was", {})
    if not isinstance(was, dict):
        raise Unreadable("has a bad was", _FIX)
    stated = _note_fields(was)
    if "reason" in stated:
        stated["reason"] = harmless(stated["reason"])
    return DecisionRecord(
        name=name,
        verb=Verb(data["decision"]),
        by=harmless(_text(data, "by")[:_NAME_CHARS]),
        at=_time(_text(data, "at")),
        status=_note_fields(data).get("status"),
        is_approved=_flag(data, "is_approved"),
        reason=harmless(_text(data, "reason")),
        changed=tuple(field for field in _texts(data, "changed") if field in Note._fields),
        was=stated,
        added=bool(_flag(data, "added")),
        edited=_texts(data, "edited"),
        undoes=_text(data, "undoes") or None,
        along_with=_text(data, "along_with") or None,
    )


def _note_fields(data: dict[str, Any]) -> dict[str, Any]:
    try:
        stated = fields.validated({"scope": ".", **{key: data[key] for key in STATED_FIELDS if key in data}})
    except fields.BadField as error:
        raise Unreadable(f"has a bad {error.field.name}", _FIX) from None
    del stated["scope"]
    return stated


def _text(data: dict[str, Any], key: str) -> str:
    value = data.get(key, "")
    if not isinstance(value, str):
        raise Unreadable(f"has a bad {key}", _FIX)
    return value


def _texts(data: dict[str, Any], key: str) -> tuple[str, ...]:
    value = data.get(key, [])
    if not isinstance(value, list):
        raise Unreadable(f"has a bad {key}", _FIX)
    return tuple(map(str, value))


def _flag(data: dict[str, Any], key: str) -> bool | None:
    return {"true": True, "false": False}.get(_text(data, key).lower())


def _time(text: str) -> str:
    if re.fullmatch(r"2\d{3}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?", text):
        with contextlib.suppress(ValueError):
            datetime.fromisoformat(text)
            return text
    raise Unreadable("has a bad at", _FIX)


def harmless(text: str) -> str | None:
    """Git may bring any words in a record, and agents read them."""
    if not text or suspicion_of(text) or credentials.find(visible(text)):
        return None
    return one_line(redact(visible(text))[0])
