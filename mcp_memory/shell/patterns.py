"""The files that a pattern such as `src/*.py` names. Unlike `glob`, it gives up on a tree that is too large.

A walk through a whole tree follows no link and enters no ignored folder.
"""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from mcp_memory.disk.files import is_within
from mcp_memory.shell.calls import UNKNOWN

if TYPE_CHECKING:
    from mcp_memory.repo.ignores import IgnoreFiles

_MAX_MATCHES = 500
_MAX_PATTERN_CHARS = 300
# For all the patterns of one command.
_MAX_ENTRIES = 20_000
_ENTRIES_PER_FOLDER = 10  # what opening one costs
_MAX_READ_BYTES = 50_000_000
_MAX_COMPILED_CHARS = 2000
_WILDCARD = r"[*?[]"
# Compiling a range takes time in proportion to its width.
_WIDE_RANGE = r"\[.*-[^\0-\xff]"


class Patterns:
    def __init__(self, root: str) -> None:
        self._root = root
        self._entries_left = _MAX_ENTRIES
        self._bytes_left = _MAX_READ_BYTES
        self._compiled: set[str] = set()

    def expand(self, pattern: str, folder: str) -> list[str]:
        """A pattern stands for itself if it names nothing, and for the files that were not reached."""
        if not self._may_compile(pattern):
            return [pattern]
        start = "/" if pattern.startswith("/") else ""
        matches = self._matches(folder, start, pattern.lstrip("/").split("/"), "**" in pattern.split("/"))
        names = sorted(islice(matches, _MAX_MATCHES))
        if not names or len(names) == _MAX_MATCHES or self._entries_left <= 0:
            names.append(pattern)
        return names

    @property
    def is_spent(self) -> bool:
        return self._entries_left <= 0

    def fits(self, name: str, pattern: str) -> bool:
        return self._may_compile(pattern) and fnmatch(name.lower(), pattern.lower())

    def walk(
        self, start: str, folder: str, max_depth: int, is_excluded: Callable[[str], bool]
    ) -> Iterator[tuple[str, int, bool]]:
        """`start` and what lies below it, nearest first, each with its depth and whether it is a folder."""
        if UNKNOWN in folder + start or not os.path.isdir(os.path.join(folder, start)):
            return
        yield start, 0, True
        waiting = [(start, 1)]
        for parent, depth in waiting:
            if self.is_spent or depth > max_depth:
                return
            for entry in self._entries_in(os.path.join(folder, parent)):
                path = f"{parent.rstrip('/')}/{entry.name}"
                is_folder = entry.is_dir(follow_symlinks=False)
                if is_excluded(path) or (is_folder and not self._may_enter(entry)):
                    continue
                yield path, depth, is_folder
                if is_folder:
                    waiting.append((path, depth + 1))

    def text_of(self, path: str, max_bytes: int) -> str | None:
        """None for what is no plain file, or is too large."""
        try:
            if not os.path.isfile(path) or os.path.getsize(path) > min(max_bytes, self._bytes_left):
                return None
            with open(path, "rb") as file:
                data = file.read(max_bytes)
        except (OSError, ValueError):
            return None
        self._bytes_left -= len(data)
        return data.decode("utf-8-sig", "replace")

    @cached_property
    def _ignores(self) -> "IgnoreFiles":
        from mcp_memory.repo.ignores import IgnoreFiles
        from mcp_memory.repo.repo import Repo

        return IgnoreFiles(Repo(self._root))

    def _may_enter(self, entry: os.DirEntry[str]) -> bool:
        if not entry.is_dir(follow_symlinks=False):
            return False
        path = os.path.normpath(entry.path)
        if path == self._root or not is_within(path, self._root):
            return True
        return not self._ignores.cover(os.path.relpath(path, self._root).replace(os.sep, "/"), is_folder=True)

    def _may_compile(self, pattern: str) -> bool:
        if len(pattern) > _MAX_PATTERN_CHARS or self._entries_left <= 0 or re.search(_WIDE_RANGE, pattern):
            return False
        if sum(map(len, self._compiled)) < _MAX_COMPILED_CHARS:
            self._compiled.add(pattern)
        return pattern in self._compiled

    def _matches(self, folder: str, path: str, segments: list[str], is_recursive: bool) -> Iterator[str]:
        """The paths that go on from `path` as `segments` say."""
        self._entries_left -= 1
        if self._entries_left <= 0:
            return
        if not segments:
            if os.path.lexists(os.path.join(folder, path)):
                yield path
            return

        segment, *rest = segments
        if not re.search(_WILDCARD, segment):
            yield from self._matches(folder, os.path.join(path, segment), rest, is_recursive)
            return
        descends = is_recursive and segment == "**"
        if descends:
            yield from self._matches(folder, path, rest or ["*"], is_recursive)
        for entry in self._entries_in(os.path.join(folder, path)):
            is_hidden = entry.name.startswith(".") and not segment.startswith(".")
            if is_hidden or not fnmatch(entry.name, segment):
                continue
            below = os.path.join(path, entry.name)
            if descends and self._may_enter(entry):
                yield from self._matches(folder, below, segments, is_recursive)
            elif not descends and (not rest or os.path.isdir(entry)):
                yield from self._matches(folder, below, rest, is_recursive)

    def _entries_in(self, folder: str) -> list[os.DirEntry[str]]:
        self._entries_left -= _ENTRIES_PER_FOLDER
        try:
            with os.scandir(folder) as listing:
                entries = list(islice(listing, max(0, self._entries_left // 2)))
                if next(listing, None):
                    self._entries_left = 0
        except (OSError, ValueError):
            return []
        self._entries_left -= len(entries)
        return entries
