"""One thread that runs jobs in turn, so that the event loop stays free for pings and cancellations."""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Unlike an executor's thread, it does not keep the process alive once the client has gone."""

    def __init__(self, name: str = "calls") -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        threading.Thread(target=self._work, name=name, daemon=True).start()

    def submit(self, job: Callable[[], T]) -> "Future[T]":
        future: Future[T] = Future()
        self._jobs.put(lambda: _run_for_a_thread(job, future))
        return future

    async def run(self, job: Callable[[], T]) -> T:
        """If it is cancelled while it waits its turn, it never runs."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put(lambda: _run_for_a_task(job, future))
        return await future

    def _work(self) -> None:
        while True:
            self._jobs.get()()


def _run_for_a_thread(job: Callable[[], T], future: "Future[T]") -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)


def _run_for_a_task(job: Callable[[], T], future: "asyncio.Future[T]") -> None:
    if future.cancelled():
        return
    try:
        _tell(future, future.set_result, job())
    except BaseException as error:
        _tell(future, future.set_exception, error)


def _tell(future: "asyncio.Future[T]", settle: Callable[[Any], None], outcome: object) -> None:
    def unless_cancelled() -> None:
        if not future.cancelled():
            settle(outcome)

    with contextlib.suppress(RuntimeError):  # the loop has closed
        future.get_loop().call_soon_threadsafe(unless_cancelled)
