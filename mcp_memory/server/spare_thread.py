"""A spare thread, for work that replies and hooks had no time for."""

import logging
import threading
from collections.abc import Callable

_log = logging.getLogger("mcp_memory")
_PAUSE_SECONDS = 1


class SpareThread:
    def __init__(self, step: Callable[[], bool]) -> None:
        """`step` says whether it found anything to do."""
        self._step = step
        self._closed = threading.Event()
        threading.Thread(target=self._work, name="backlog", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _work(self) -> None:
        while not self._closed.wait(_PAUSE_SECONDS):
            try:
                while self._step() and not self._closed.is_set():
                    pass
            except Exception:
                _log.exception("work in the background failed")
