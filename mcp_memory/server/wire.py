"""The client's two pipes, for the SDK's stdio transport.

Left to itself the SDK crosses to anyio's thread pool three times for each call, which is a tenth of a search's time.
"""

import contextlib
import os
import select
import sys
from collections.abc import Iterator
from typing import TextIO

import anyio
from mcp.os.win32.utilities import rebind_std_handle_to_fd

from mcp_memory.server.worker import Worker

_STDIN, _STDOUT, _STDERR = 0, 1, 2


class _Requests(anyio.AsyncFile[str]):
    def __init__(self, file: TextIO) -> None:
        super().__init__(file)
        self._worker = Worker("requests")

    async def readline(self) -> str:
        return await self._worker.run(self.wrapped.readline)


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
            incoming = os.fdopen(requests, "r", encoding="utf-8", errors="replace", closefd=False)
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
