"""Stamps: short strings that tell whether a file has changed, without reading it."""

import contextlib
import os
import stat
import time
import zlib
from collections.abc import Iterable

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable

MISSING = "-"
# File times are coarse (two seconds on FAT), so two quick saves can share one.
_SETTLE_NS = 2_100_000_000
_FRESH_MARK = "~"


def stamp(path: str) -> str:
    """Changes whenever the file does, or a folder's list of names does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return MISSING
    settled = f"{status.st_mtime_ns}.{status.st_ctime_ns}.{status.st_size}.{status.st_ino}"
    if not 0 <= time.time_ns() - status.st_mtime_ns < _SETTLE_NS:
        return settled
    return f"{settled}{_FRESH_MARK}{_checksum(path, status)}"


def stamps_of(paths: Iterable[str]) -> dict[str, str]:
    return {path: stamp(path) for path in paths}


def settled_stamp(path: str) -> str:
    """Like `stamp`, for a file that is only ever replaced whole."""
    try:
        status = os.stat(path)
    except OSError:
        return MISSING
    return f"{status.st_mtime_ns}.{status.st_size}.{status.st_ino}"


def same_stamp(recorded: str, path: str) -> bool:
    """Whether `path` is as it was when `stamp` gave `recorded`, however long ago that was."""
    now = stamp(path)
    if _FRESH_MARK not in recorded:
        return now.partition(_FRESH_MARK)[0] == recorded
    if _FRESH_MARK not in now and now != MISSING:
        with contextlib.suppress(OSError):
            now = f"{now}{_FRESH_MARK}{_checksum(path, os.stat(path))}"
    return now == recorded


def all_same(recorded: dict[str, str]) -> bool:
    return all(same_stamp(known, path) for path, known in recorded.items())


def _checksum(path: str, status: os.stat_result) -> int:
    try:
        if stat.S_ISDIR(status.st_mode):
            return zlib.crc32(os.fsencode("/".join(sorted(os.listdir(path)))))
        return zlib.crc32(files.read_bytes(path))
    except (OSError, Unreadable):
        return 0
