"""What the local store keeps of a decision: its record, and the note as it was. None of this enters git."""

import json
from typing import Any

from mcp_memory.disk.patches import Patch
from mcp_memory.errors import Unreadable
from mcp_memory.notes import reading, writing
from mcp_memory.notes.record import FORMAT, Note, Place
from mcp_memory.tuples import NamedTuple

_BYTES_AS_TEXT = ("utf-8", "surrogateescape")


class Snapshot(NamedTuple):
    before: Note  # these two are as their renewals leave them
    after: Note
    file: bytes  # the note's file before
    paths_before: dict[Place, str]
    paths_after: dict[Place, str]
    rule: Patch | None = None  # what a promotion wrote; its path starts at the root, if it is in the repository


class Kept(NamedTuple):
    name: str
    record: str  # exactly as git would get it, so that two branches add the same file
    is_private: bool = False
    snapshot: Snapshot | None = None  # None for a decision that was made elsewhere


def render(kept: Kept) -> bytes:
    values: dict[str, Any] = {"format": FORMAT, "name": kept.name, "record": kept.record, "is_private": kept.is_private}
    if snapshot := kept.snapshot:
        values["before"] = writing.render(snapshot.before).decode()
        values["after"] = writing.render(snapshot.after).decode()
        values["file"] = _as_text(snapshot.file)
        values["paths_before"] = snapshot.paths_before
        values["paths_after"] = snapshot.paths_after
        if rule := snapshot.rule:
            values["rule"] = rule._asdict() | {"before": _as_text(rule.before), "after": _as_text(rule.after)}
    return f"{json.dumps(values, indent=1)}\n".encode()


def parse(text: str) -> Kept:
    """Raises `Unreadable`."""
    try:
        values = json.loads(text)
        if values["format"] != FORMAT:
            raise Unreadable("has a format that this version cannot read", "upgrade mcp-memory")
        return Kept(str(values["name"]), str(values["record"]), bool(values["is_private"]), _snapshot(values))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Unreadable("is damaged", "delete it") from None


def _snapshot(values: dict[str, Any]) -> Snapshot | None:
    if "before" not in values:
        return None
    patch = None
    if rule := values.get("rule"):
        patch = Patch(rule["name"], rule["path"], _as_bytes(rule["before"]), _as_bytes(rule["after"]))
    return Snapshot(
        before=reading.parse(values["before"], "", str),
        after=reading.parse(values["after"], "", str),
        file=values["file"].encode(*_BYTES_AS_TEXT),
        paths_before={Place(place): path for place, path in values["paths_before"].items()},
        paths_after={Place(place): path for place, path in values["paths_after"].items()},
        rule=patch,
    )


def _as_text(data: bytes | None) -> str | None:
    if data is None:
        return None
    return data.decode(*_BYTES_AS_TEXT)


def _as_bytes(text: str | None) -> bytes | None:
    if text is None:
        return None
    return text.encode(*_BYTES_AS_TEXT)
