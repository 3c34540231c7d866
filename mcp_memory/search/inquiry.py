"""What an evidence check is asked, and what it has found so far."""

import hashlib
import json
from functools import lru_cache
from typing import Any

from mcp_memory.notes import evidence
from mcp_memory.notes.record import Evidence
from mcp_memory.repo.repo import Repo
from mcp_memory.search.results import Citation, EvidenceCheck
from mcp_memory.tuples import NamedTuple


class Inquiry(NamedTuple):
    """All of a note that a check depends on, so that one can run without the index."""

    evidence: tuple[Evidence, ...]
    anchors: tuple[str, ...]
    prefixes: tuple[str, ...]  # of its scope
    commit: str | None
    created: str
    numbers: tuple[str, ...] = ()  # in its text, where they may be versions

    @property
    def key(self) -> str:
        return _hash(json.dumps(self))

    @classmethod
    def from_row(cls, row: list[Any]) -> "Inquiry":
        cited, anchors, prefixes, commit, created, numbers = row
        return cls(tuple(map(Evidence._make, cited)), tuple(anchors), tuple(prefixes), commit, created, tuple(numbers))


class Findings:
    """One note's check while it runs. What is still to be looked for is listed, so it can stop at any point."""

    def __init__(self, repo: Repo, inquiry: Inquiry, last_holders: dict[str, str]) -> None:
        self.inquiry = inquiry
        self.citations: list[Citation] = []
        self.untraced: list[int] = []  # places in `citations`
        self.traces: dict[int, list[str]] = {}  # for those that are mostly gone: the marks of their lines
        self.unsought = list(inquiry.anchors)
        self.vanished: list[str] = []
        self.holders = dict(last_holders)  # for each name, the file in which it is or last was
        self.mentions: dict[str, str] = {}  # for a name, a file that has it only in comments
        self.contents: dict[str, str] = {}  # of each file that the result rests on
        self._repo = repo

    def read(self, path: str) -> str | None:
        """The content is noted first, so that an edit during the check voids its result."""
        self.contents.setdefault(path, content_of(self._repo, path))
        return evidence.read(self._repo, path)

    @property
    def check(self) -> EvidenceCheck:
        return EvidenceCheck(tuple(self.citations), tuple(self.vanished), not (self.untraced or self.unsought))


def content_of(repo: Repo, path: str) -> str:
    """Changes when the file's text does, but not when it is only saved or checked out again."""
    text = evidence.read(repo, path)
    if text is None:
        return f"no text: {evidence.is_a_file(repo, path)}"
    return _hash(text)


@lru_cache(maxsize=64)
def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
