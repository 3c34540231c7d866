"""A small value that is worked out from files, and kept on disk until one of them changes.

It takes no lock, so settings and guards can be read whatever another process holds.
"""

import contextlib
import json
import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from mcp_memory.disk import files, stamps
from mcp_memory.errors import Unreadable

T = TypeVar("T")


class Derived(Generic[T]):
    def __init__(self, path: str | None, decode: Callable[[Any], T]) -> None:
        """`decode` rebuilds a value from its JSON. Without a path, the value lasts as long as this object."""
        self._path = path
        self._decode = decode
        self._value: T | None = None
        self._key = ""
        self._sources: dict[str, str] = {}

    def get(self, key: str = "") -> T | None:
        """The value that was put under `key`, if its sources are as they were."""
        if self._holds(key):
            return self._value
        self._load()
        if self._holds(key):
            return self._value
        return None

    def put(self, value: T, sources: dict[str, str], key: str = "") -> T:
        """`sources` are the stamps that the files had before they were read."""
        self._value, self._sources, self._key = value, sources, key
        self._save()
        return value

    def _holds(self, key: str) -> bool:
        if self._value is None or key != self._key:
            return False
        now = stamps.stamps_of(self._sources)
        if now == self._sources:
            return True
        if not stamps.all_same(self._sources):
            return False
        # Stamps that have settled spare the next reader a checksum.
        self._sources = now
        self._save()
        return True

    def _load(self) -> None:
        if self._path is None:
            return
        with contextlib.suppress(Unreadable, ValueError, TypeError, LookupError):
            key, sources, value = json.loads(files.read_bytes(self._path))
            self._value, self._sources, self._key = self._decode(value), dict(sources), key

    def _save(self) -> None:
        if self._path is not None:
            keep(self._path, [self._key, self._sources, self._value])


def keep(path: str, value: object) -> None:
    """Write `value` as JSON, whole or not at all. A value that cannot be kept is worked out again."""
    scratch = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(scratch, "w", encoding="ascii") as file:
            file.write(json.dumps(value))
        os.replace(scratch, path)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
