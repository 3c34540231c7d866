"""Finished evidence checks, and those that wait for a server. Each is a small file, so none takes a lock."""

import contextlib
import json
import os
from typing import Any

from mcp_memory.disk import derived, files
from mcp_memory.errors import Unreadable
from mcp_memory.notes.record import Evidence
from mcp_memory.repo.repo import EVIDENCE_FOLDERS, Repo
from mcp_memory.search.inquiry import Findings, Inquiry
from mcp_memory.search.results import Citation, CitationState, EvidenceCheck
from mcp_memory.tuples import NamedTuple

_FINISHED, _WAITING = EVIDENCE_FOLDERS
_DAMAGED = (Unreadable, ValueError, TypeError, LookupError)


class TreeState(NamedTuple):
    """The working tree in which something was looked for in vain."""

    stamp: str
    commit: str | None
    uncommitted: list[str] | None  # None if they are unknown, or too many to keep
    at: float


class Verdict(NamedTuple):
    check: EvidenceCheck
    contents: dict[str, str]  # it holds while these files have this content
    holders: dict[str, str]
    traces: list[list[str]]  # the marks of each citation that is mostly gone
    tree: TreeState | None  # only if something is missing, which may turn up in any file


def of(findings: Findings, tree: TreeState | None) -> Verdict:
    return Verdict(findings.check, findings.contents, findings.holders, list(findings.traces.values()), tree)


def load(repo: Repo, inquiry: Inquiry) -> Verdict | None:
    with contextlib.suppress(*_DAMAGED):
        (cited, vanished, _), contents, holders, traces, tree = _read(_path(repo, _FINISHED, inquiry))
        citations = tuple(Citation(CitationState(state), Evidence(*now), *rest) for state, now, *rest in cited)
        check = EvidenceCheck(citations, tuple(vanished))
        return Verdict(check, dict(contents), dict(holders), list(traces), tree and TreeState(*tree))
    return None


def save(repo: Repo, inquiry: Inquiry, verdict: Verdict) -> None:
    _write(repo, _path(repo, _FINISHED, inquiry), verdict)


def postpone(repo: Repo, inquiry: Inquiry) -> None:
    path = _path(repo, _WAITING, inquiry)
    if not os.path.exists(path):
        _write(repo, path, inquiry)


def take_postponed(repo: Repo, most: int) -> list[Inquiry]:
    """If they are never finished, the next reply that needs them postpones them again."""
    folder = os.path.join(repo.cache_dir, _WAITING)
    taken = []
    for name in [name for name in files.names_in(folder) if name.endswith(".json")][:most]:
        path = os.path.join(folder, name)
        with contextlib.suppress(OSError, *_DAMAGED):
            try:
                row = _read(path)
            finally:
                os.unlink(path)
            taken.append(Inquiry.from_row(row))
    return taken


def _path(repo: Repo, folder: str, inquiry: Inquiry) -> str:
    return os.path.join(repo.cache_dir, folder, f"{inquiry.key}.json")


def _read(path: str) -> Any:
    return json.loads(files.read_bytes(path))


def _write(repo: Repo, path: str, value: object) -> None:
    if repo.git_dir or os.path.isdir(repo.local_dir):
        derived.keep(path, value)
