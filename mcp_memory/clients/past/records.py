"""Reading JSON Lines of any size, and taking values from records of any shape."""

import contextlib
import glob
import json
import os
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from mcp_memory.clients.base import Json
from mcp_memory.clients.past.turns import Tally, Turn

MAX_RECORD_BYTES = 8 * 2**20
_HEAD_RECORDS = 50
_MAX_OPEN_CALLS = 100
_SKIP_BYTES = 2**20


def files_under(folder: str, pattern: str) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True))


def stamp_of(path: str) -> str:
    status = os.stat(path)
    return f"{status.st_size} {status.st_mtime_ns}"


def records(path: str, too_large: Tally = lambda: None) -> Iterator[Json]:
    """A line of many megabytes, such as an image, is passed over without being held."""
    with open(path, "rb") as file:
        while line := file.readline(MAX_RECORD_BYTES):
            if len(line) == MAX_RECORD_BYTES and not line.endswith(b"\n"):
                too_large()
                while line and not line.endswith(b"\n"):
                    line = file.readline(_SKIP_BYTES)
            elif record := parsed(line):
                yield record


def head(path: str) -> Iterator[Json]:
    if path.endswith(".jsonl"):
        yield from islice(records(path), _HEAD_RECORDS)


def parsed(data: bytes | str) -> Json:
    if isinstance(data, bytes):
        data = data.decode("utf-8", "replace").removeprefix("\ufeff")
    try:
        record = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def string(record: Json, *keys: str) -> str:
    """The first of the keys that holds text."""
    for key in keys:
        value = record.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def items(value: object) -> list[Json]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def text_of(content: object) -> str:
    """Of a string, or of a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (string(block, "text") for block in items(content))))


def moment(value: object) -> datetime | None:
    """In local time, from an ISO time or from milliseconds since 1970."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            return datetime.fromisoformat(value).astimezone()
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000).astimezone()
    return None


def has_passed(status: object) -> bool | None:
    if isinstance(status, int):
        return status == 0
    return None


def hold(open_calls: dict[str, Turn], key: str, call: Turn) -> None:
    """Until its result comes. Some never get one, so the oldest are dropped."""
    open_calls[key] = call
    if len(open_calls) > _MAX_OPEN_CALLS:
        del open_calls[next(iter(open_calls))]
