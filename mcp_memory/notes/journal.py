"""The journal's files: one of Markdown per day, only ever appended to. docs/continuity.md gives the format."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from mcp_memory.disk import files
from mcp_memory.errors import ProblemCode, Unreadable
from mcp_memory.notes import fields
from mcp_memory.notes.record import FORMAT, Kind, Note, Source, Status
from mcp_memory.text.frontmatter import MAX_HEAD_CHARS
from mcp_memory.tuples import NamedTuple

MAX_DAY_BYTES = 16 * 2**20
_ENTRY = re.compile(r"## (?P<time>\d\d:\d\d) (?P<title>.*)\n<!-- (?P<facts>\{.*\}) -->\n(?P<body>(?:>.*\n?)*+)\s*")
_ENTRY_START = re.compile(r"(?m)^(?=## )")
_KEYS = {field.journal_key: field.name for field in fields.FIELDS if field.journal_key}
_REQUIRED_KEYS = {"format", "id", "status", "privacy", "origin"}


class RawEntry(NamedTuple):
    line: int
    text: str


def append(path: str, note: Note, time: str) -> None:
    """Call with the store's lock held."""
    folder = os.path.dirname(path)
    data = _rendered(note, time).encode()
    try:
        files.make_folders(folder)
        with open(path, "ab", buffering=0) as file:
            start = file.tell()
            try:
                if file.write(data) != len(data):
                    raise OSError(0, "the disk is full")
                os.fsync(file.fileno())
            except OSError:
                file.truncate(start)
                raise
    except OSError as error:
        raise files.not_saved(folder, error) from None
    if not start:
        files.sync_folder(folder)


def _rendered(note: Note, time: str) -> str:
    facts: dict[str, Any] = {"format": FORMAT}
    facts |= {key: getattr(note, name) for key, name in _KEYS.items()}
    facts |= note.source._asdict()
    facts["evidence"] = [(cited.path, cited.lines) for cited in note.evidence]
    stated = {key: value for key, value in facts.items() if value}
    comment = json.dumps(stated, ensure_ascii=False).replace(">", "\\u003e")
    # Quoted, so that no text can pass for the start of another entry.
    body = "".join(f"> {line}\n" if line else ">\n" for line in note.body.split("\n"))
    return f"\n## {time} {note.title}\n<!-- {comment} -->\n{body}"


def split(text: str) -> Iterator[RawEntry]:
    """Headings in a row that have no facts below them are one fault, so only the first is given."""
    line = 1
    follows_a_stray = False
    for part in _ENTRY_START.split(text):
        if part.strip() and not part.lstrip().startswith("# "):
            is_stray = "\n<!-- {" not in part
            if not (is_stray and follows_a_stray):
                yield RawEntry(line, part)
            follows_a_stray = is_stray
        line += part.count("\n")


def parse(text: str, day: str) -> tuple[str, Note]:
    """One entry's time and content. Raises `Unreadable`."""
    damaged = Unreadable("has an entry that is cut short or altered", "correct it or remove it")
    entry = _ENTRY.fullmatch(text)
    if not entry or len(entry["facts"]) > MAX_HEAD_CHARS:
        raise damaged
    try:
        facts = json.loads(entry["facts"])
        json.dumps(facts, ensure_ascii=False).encode()  # JSON can spell a lone surrogate, which no cache can store
        if facts["format"] != FORMAT:
            cause = "has an entry in a format that this version cannot read"
            raise Unreadable(cause, "upgrade mcp-memory", code=ProblemCode.NEWER_FORMAT)
        if not all(map(facts.get, _REQUIRED_KEYS)):
            raise damaged
        values = fields.validated(_as_frontmatter(facts))
    except (ValueError, KeyError, TypeError, RecursionError, fields.BadField):
        raise damaged from None
    body = re.sub(r"(?m)^> ?", "", entry["body"]).rstrip("\n")
    if values["status"] not in (Status.ACTIVE, Status.QUARANTINED):
        raise damaged
    return entry["time"], Note(title=entry["title"], body=body, created=day, kind=Kind.LOG, **values)


def _as_frontmatter(facts: dict[str, Any]) -> dict[str, Any]:
    data = {name: facts[key] for key, name in _KEYS.items() if facts.get(key)}
    data["source"] = {name: facts[name] for name in Source._fields if name in facts}
    data["evidence"] = [{"path": path, "lines": lines} for path, lines in facts.get("evidence", ())]
    return data


def remove(path: str, note_id: str) -> None:
    own = re.compile(rf'.*\n<!-- \{{[^\n]*?"id": "{note_id}"')
    parts = _ENTRY_START.split(files.read_text(path, MAX_DAY_BYTES))
    files.write_atomic(path, "".join(part for part in parts if not own.match(part)).encode())
