"""A short local record of degraded states, for `doctor`. It holds no text of any note or command."""

import contextlib
import os
import sys
import time

from mcp_memory.disk import files
from mcp_memory.errors import Refusal, Trouble, Unreadable
from mcp_memory.repo.repo import Repo
from mcp_memory.tuples import NamedTuple

_MAX_BYTES = 100_000


class Logged(NamedTuple):
    time: str
    detail: str


def path(repo: Repo) -> str:
    return os.path.join(repo.local_dir, "troubles.log")


def record(repo: Repo, trouble: Trouble, detail: str) -> None:
    _append(path(repo), f"{trouble} {' '.join(detail.split())}")


def latest(repo: Repo, since: str) -> dict[Trouble, Logged]:
    """The last entry for each kind of trouble, from the day `since` on."""
    try:
        lines = files.read_text(path(repo)).splitlines()
    except Unreadable:
        return {}
    found = {}
    for line in lines:
        with contextlib.suppress(ValueError):
            moment, name, detail = line.split(" ", 2)
            if moment >= since:
                found[Trouble(name)] = Logged(moment, detail)
    return found


def hook_faults_path(repo: Repo) -> str:
    return os.path.join(repo.local_dir, "hook-faults.log")


def report_hook_fault(repo: Repo | None, error: Exception) -> None:
    """Frames and the exception's type only: its message could quote a command."""
    import traceback

    report = f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"
    print(f"mcp-memory-hook: {report}", file=sys.stderr)
    with contextlib.suppress(OSError):
        record_hook_fault(repo or Repo.find(), report)


def record_hook_fault(repo: Repo, report: str) -> None:
    if repo.may_keep_caches:
        with contextlib.suppress(OSError, Refusal):
            repo.prepare_local_dir()
            os.makedirs(repo.local_dir, exist_ok=True)
            _append(hook_faults_path(repo), report)


def _append(path: str, text: str) -> None:
    """Never raises: the trouble may be a full disk."""
    line = f"{time.strftime('%Y-%m-%dT%H:%M:%S')} {text}\n"
    with contextlib.suppress(OSError), open(path, "a", encoding="utf-8", errors="replace") as log:
        if log.tell() > _MAX_BYTES:
            log.truncate(0)
        log.write(line)
