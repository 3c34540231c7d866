"""Keeping the local store from growing for ever. Nothing that goes here is a note, a rule or a journal entry."""

import contextlib
import os
import time
from collections.abc import Iterable

from mcp_memory.disk import files
from mcp_memory.repo.repo import EVIDENCE_FOLDERS
from mcp_memory.workspace import Workspace

_DAY_SECONDS = 24 * 3600
_VERDICT_DAYS = 90


def prune(workspace: Workspace, idle_seconds: float = 0) -> None:
    from mcp_memory.notes.counts import Counts

    workspace.index.prune(idle_seconds)
    workspace.activity.compact(workspace.today)
    Counts(workspace.repo).drop_old(workspace.today)
    scratch = workspace.repo.scratch_dir
    _remove_old(scratch, filter(files.is_scratch, files.names_in(scratch)), days=1)
    for name in EVIDENCE_FOLDERS:
        folder = os.path.join(workspace.repo.cache_dir, name)
        _remove_old(folder, files.names_in(folder), _VERDICT_DAYS)


def _remove_old(folder: str, names: Iterable[str], days: int) -> None:
    for name in names:
        with contextlib.suppress(OSError):
            if _age(os.path.join(folder, name)) > days * _DAY_SECONDS:
                os.unlink(os.path.join(folder, name))


def prune_daily(workspace: Workspace) -> None:
    """For servers and hooks, since nobody can be counted on to run `tidy`."""
    marker = os.path.join(workspace.repo.shared_cache_dir, "pruned")
    with contextlib.suppress(OSError):
        if os.path.exists(marker) and 0 <= _age(marker) < _DAY_SECONDS:
            return
        open(marker, "wb").close()
        os.utime(marker)
        prune(workspace, idle_seconds=_DAY_SECONDS)


def _age(path: str) -> float:
    return time.time() - os.path.getmtime(path)
