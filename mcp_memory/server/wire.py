"""The client's two pipes, for the SDK's stdio transport.

Left to itself the SDK crosses to anyio's thread pool three times for each call, which is a tenth of a search's time.
"""

import asyncio
import contextlib
import os
import select
import stat
import sys
from collections.abc import Iterator
from typing import TextIO

import anyio
from mcp.os.win32.utilities import rebind_std_handle_to_fd

from mcp_memory.server.worker import Worker

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_CHUNK_BYTES = 65_536


class _Requests(anyio.AsyncFile[str]):
    def __init__(self, file: TextIO) -> None:
        super().__init__(file)
        self._descriptor = file.fileno()
        self._unread = bytearray()
        self._worker = None if _can_be_watched(self._descriptor) else Worker("requests")

    async def readline(self) -> str:
        has_a_line = b"\n" in self._unread
        while not has_a_line and (more := await self._read()):
            self._unread += more
            has_a_line = b"\n" in more
        line, line_end, self._unread = self._unread.partition(b"\n")
        return (line + line_end).decode("utf-8", "replace")

    async def _read(self) -> bytes:
        if self._worker:
            return await self._worker.run(lambda: os.read(self._descriptor, _CHUNK_BYTES))
        await _until_readable(self._descriptor)
        return os.read(self._descriptor, _CHUNK_BYTES)


def _can_be_watched(descriptor: int) -> bool:
    """By the event loop."""
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


async def _until_readable(descriptor: int) -> None:
    loop = asyncio.get_running_loop()
    is_readable = asyncio.Event()
    loop.add_reader(descriptor, is_readable.set)
    try:
        await is_readable.wait()
    finally:
        loop.remove_reader(descriptor)


class _Replies(anyio.AsyncFile[str]):
    def __init__(self, file: TextIO) -> None:
        super().__init__(file)
        self._worker = Worker("replies")
        self._unsent = ""

    async def write(self, text: str) -> int:
        self._unsent += text
        return len(text)

    async def flush(self) -> None:
        """A client that is slow to read must not stop the event loop, so a write that could wait goes to a thread."""
        text, self._unsent = self._unsent, ""
        if self._has_room_for(text):
            self._send(text)
        else:
            await self._worker.run(lambda: self._send(text))

    def _has_room_for(self, text: str) -> bool:
        if sys.platform == "win32" or len(text.encode()) > select.PIPE_BUF:
            return False
        _, writable, _ = select.select([], [self.wrapped], [], 0)
        return bool(writable)

    def _send(self, text: str) -> None:
        self.wrapped.write(text)
        self.wrapped.flush()


@contextlib.contextmanager
def pipes() -> Iterator[tuple[anyio.AsyncFile[str], anyio.AsyncFile[str]]]:
    """Meanwhile no library or child process can take a request, and what they print goes to stderr."""
    with open(os.devnull, "r+b") as nothing:
        log = _STDERR if sys.stderr else nothing.fileno()
        with _diverted(_STDIN, nothing.fileno()) as requests, _diverted(_STDOUT, log) as replies:
            # Neither is closed: a thread may still be waiting on it.
            incoming = os.fdopen(requests, "r", encoding="utf-8", closefd=False)
            outgoing = os.fdopen(replies, "w", encoding="utf-8", newline="\n", closefd=False)
            yield _Requests(incoming), _Replies(outgoing)


@contextlib.contextmanager
def _diverted(standard: int, target: int) -> Iterator[int]:
    """Gives a private copy of a standard descriptor, which meanwhile leads to `target`."""
    private = os.dup(standard)
    _point(standard, target)
    try:
        yield private
    finally:
        _point(standard, private)


def _point(standard: int, target: int) -> None:
    os.dup2(target, standard)
    with contextlib.suppress(OSError):
        rebind_std_handle_to_fd(standard)
