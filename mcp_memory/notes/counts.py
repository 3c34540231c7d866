"""What `stats` reports on: a local file for each day, with one line of JSON for each thing that happened.

Files are only appended to, blanked in place or deleted, so processes share them without a lock.
"""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum

from mcp_memory.disk import files
from mcp_memory.errors import NotSaved
from mcp_memory.repo.repo import Repo
from mcp_memory.text.dates import add_days
from mcp_memory.tuples import NamedTuple

KEPT_DAYS = 90
MAX_DAY_BYTES = 500_000
SECOND_COPY_SECONDS = 10
_DAY_FILE = r"(\d{4}-\d\d-\d\d)\.jsonl"


class Topic(StrEnum):
    """With what each keeps as its subject, and as its detail."""

    PUSH = "push"  # a rule file
    HOLD = "hold"  # the folder of a write that was turned back
    GUARD = "guard"  # its id; an `Effect`
    RECALL = "recall"  # a note's id; the ticket of the failure
    RERUN = "rerun"  # that ticket; an `Effect`
    ERROR = "error"  # a line of output that no note knew; the command's first words
    QUESTION = "question"  # a query without a match; a scope that may have one


class Effect(StrEnum):
    BLOCKED = "blocked"
    ASKED = "asked"
    WARNED = "warned"
    PASSED = "passed"
    FAILED = "failed"


class Count(NamedTuple):
    topic: str
    subject: str
    detail: str = ""
    path: str = ""  # where the agent was working
    characters: int = 0
    conversation: str = ""  # a fingerprint, like `event`
    event: str = ""  # the same in each copy of a hook's event
    second: int = 0


_FIELD_TYPES = list(map(type, Count("", "")))


class Counts:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self.folder = os.path.join(repo.local_dir, "counts")

    def add(self, counts: Iterable[Count], today: str) -> None:
        """Losing a count harms nothing, so a failure to write is passed over."""
        # Each line begins with its break, so that one which a crash cut short spoils no other.
        text = "".join(f"\n{json.dumps(count, separators=(',', ':'))}" for count in counts)
        if not text or not self._repo.may_keep_caches:
            return
        path = self._file(today)
        with contextlib.suppress(OSError, NotSaved):
            if not os.path.exists(path):
                self._repo.prepare_local_dir()
                os.makedirs(self.folder, exist_ok=True)
                self.drop_old(today)
            with open(path, "ab", buffering=0) as file:
                if file.tell() < MAX_DAY_BYTES:
                    file.write(text.encode())

    def drop_old(self, today: str) -> None:
        for day in self._days():
            if day < first_kept_day(today):
                with contextlib.suppress(OSError):
                    os.unlink(self._file(day))

    def since(self, first_day: str) -> Iterator[tuple[str, Count]]:
        """Each with its day, oldest first. Two installations pass on the same event, which counts once."""
        seen: dict[tuple[str, str, str], int] = {}
        for day in self._days(first_day):
            for count in self._read(day):
                key = (count.event, count.topic, count.subject)
                if count.event and key in seen and abs(count.second - seen[key]) <= SECOND_COPY_SECONDS:
                    continue
                seen[key] = count.second
                yield day, count

    def full_days(self, first_day: str) -> list[str]:
        """The days on which counting stopped early."""
        full = []
        for day in self._days(first_day):
            with contextlib.suppress(OSError):
                if os.path.getsize(self._file(day)) >= MAX_DAY_BYTES:
                    full.append(day)
        return full

    def erase(self, is_unwanted: Callable[[Count], bool]) -> None:
        """Damaged lines go too, since they may hold anything. Raises `OSError`."""
        for day in self._days():
            with contextlib.suppress(FileNotFoundError), open(self._file(day), "r+b") as file:
                for line in re.finditer(rb"\S[^\n]*", file.read()):
                    count = _parsed(line[0])
                    if count is None or is_unwanted(count):
                        file.seek(line.start())
                        file.write(b" " * len(line[0]))

    def _read(self, day: str) -> list[Count]:
        try:
            with open(self._file(day), "rb") as file:
                lines = file.read(2 * MAX_DAY_BYTES).splitlines()
        except OSError:
            return []
        return list(filter(None, map(_parsed, lines)))

    def _days(self, first_day: str = "") -> list[str]:
        names = (re.fullmatch(_DAY_FILE, name) for name in files.names_in(self.folder))
        return sorted(name[1] for name in names if name and name[1] >= first_day)

    def _file(self, day: str) -> str:
        return os.path.join(self.folder, f"{day}.jsonl")


def first_kept_day(today: str) -> str:
    return add_days(today, 1 - KEPT_DAYS)


def _parsed(line: bytes) -> Count | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(row, list) or list(map(type, row)) != _FIELD_TYPES:
        return None
    return Count(*row)
