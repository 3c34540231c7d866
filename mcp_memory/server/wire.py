"""The client's two pipes, for the SDK's stdio transport.

Left to itself the SDK crosses to anyio's thread pool three times for each call, which is a tenth of a search's time.
That is avoided for pipes and sockets, which the event loop can watch. Files, and all of Windows, are left to the SDK.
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

from mcp_memory.server.worker import Worker

_STDIN, _STDOUT, _STDERR = 0, 1, 2
_CHUNK_BYTES = 65_536


class _Requests(anyio.AsyncFile[str]):
    def __init__(self, file: TextIO) -> None:
        super().__init__(file)
        self._descriptor = file.fileno()
        self._unread = bytearray()

    async def readline(self) -> str:
        has_a_line = b"\n" in self._unread
        while not has_a_line and (more := await self._read()):
            self._unread += more
            has_a_line = b"\n" in more
        line, line_end, self._unread = self._unread.partition(b"\n")
        return (line + line_end).decode("utf-8", "replace")

    async def _read(self) -> bytes:
        await _until_readable(self._descriptor)
        return os.read(self._descriptor, _CHUNK_BYTES)


def _can_be_watched(descriptor: int) -> bool:
    """By the event loop."""
    if sys.platform == "win32":
        return False
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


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
        if len(text.encode()) > select.PIPE_BUF:
            return False
        _, writable, _ = select.select([], [self.wrapped], [], 0)
        return bool(writable)

    def _send(self, text: str) -> None:
        self.wrapped.write(text)
        self.wrapped.flush()


@contextlib.contextmanager
def pipes() -> Iterator[tuple[anyio.AsyncFile[str] | None, anyio.AsyncFile[str] | None]]:
    """Meanwhile no library or child process can take a request, and what they print goes to stderr."""
    if not (sys.stdin and sys.stdout and sys.stderr and _can_be_watched(_STDIN)):
        yield None, None
        return
    with (
        open(os.devnull, "rb") as nothing,
        _diverted(_STDIN, nothing.fileno()) as requests,
        _diverted(_STDOUT, _STDERR) as replies,
    ):
        # It is not closed: a thread may still be writing to it.
        outgoing = os.fdopen(replies, "w", encoding="utf-8", newline="\n", closefd=False)
        yield _Requests(os.fdopen(requests, "r", encoding="utf-8", closefd=False)), _Replies(outgoing)


@contextlib.contextmanager
def _diverted(standard: int, target: int) -> Iterator[int]:
    """Gives a private copy of a standard descriptor, which meanwhile leads to `target`."""
    private = os.dup(standard)
    os.dup2(target, standard)
    try:
        yield private
    finally:
        os.dup2(private, standard)
