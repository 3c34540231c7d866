"""The `*** Begin Patch` format, which several clients' edit tools take."""

import os
import re
from collections.abc import Iterator

from mcp_memory.clients.events import Event
from mcp_memory.guards.changes import FileEdit, How

_FILE = r"(?m)^\s*\*\*\* (?:\w+ File|Move to): (.+?)\s*$"
_ADDED_LINE = r"(?m)^\+(.*)"
_HEADING = r"(?m)^[ \t]*\*\*\* (\w+) File: (.+)\n?(?:\*\*\* Move to: (.+)\n?)?"
_HUNK_HEADING = r"(?m)^((?:@@.*\n)+)"


def with_patch(event: Event, patch: str) -> Event:
    files = tuple(re.findall(_FILE, patch))
    new_text = "\n".join(re.findall(_ADDED_LINE, patch))
    return event._replace(writes=files, new_text=new_text, changes=tuple(changes_in(patch)))


def changes_in(patch: str, folder: str = "") -> Iterator[FileEdit]:
    _, *parts = re.split(_HEADING, patch.replace("\r\n", "\n"))
    for start in range(0, len(parts), 4):
        verb, path, moved_to, body = parts[start : start + 4]
        path = os.path.join(folder, path.strip())
        body = re.split(r"(?m)^\*\*\* End Patch", body)[0]
        if moved_to:
            source, path = path, os.path.join(folder, moved_to.strip())
            yield FileEdit(path, How.MOVE, at=source)
        if verb == "Add":
            yield FileEdit(path, How.WRITE, _side(body, "+"))
        elif verb == "Update":
            yield from _hunks(path, body)


def _hunks(path: str, body: str) -> Iterator[FileEdit]:
    parts = ["", *re.split(_HUNK_HEADING, body)]
    for heading, lines in zip(parts[::2], parts[1::2], strict=True):
        if lines.strip():
            landmarks = "\n".join(line.strip("@ ") for line in heading.split("\n"))
            yield FileEdit(path, How.HUNK, _side(lines, "+"), _side(lines, "-"), landmarks)


def _side(hunk: str, sign: str) -> str:
    """The lines with that sign, among those that stay. An empty line may lack its leading space."""
    lines = hunk.rstrip("\n").split("\n")
    return "".join(f"{line[1:]}\n" for line in lines if line[:1] in (sign, " ", ""))
