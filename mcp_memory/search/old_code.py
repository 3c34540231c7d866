"""The text that a citation was made from, out of git. None is trusted unless it matches the citation's digest."""

import contextlib
from collections.abc import Sequence

from mcp_memory.disk import files
from mcp_memory.errors import GitFailed, Unreadable
from mcp_memory.notes import evidence
from mcp_memory.notes.line_runs import Span
from mcp_memory.notes.record import Evidence
from mcp_memory.repo.repo import Repo
from mcp_memory.search.survey import is_object_name
from mcp_memory.text.dates import add_days
from mcp_memory.tuples import NamedTuple

_VERSIONS_TRIED = 8


class Wanted(NamedTuple):
    cited: Evidence
    commit: str | None  # the note's
    created: str


class OldCode(NamedTuple):
    blob: str
    text: str  # of the whole file
    span: Span | None

    @property
    def lines(self) -> list[str]:
        lines = self.text.split("\n")
        return lines[self.span[0] - 1 : self.span[1]] if self.span else lines


def find(repo: Repo, wanted: Sequence[Wanted]) -> dict[Wanted, OldCode]:
    """By the blob or the commit; else, as for code that was committed later or squashed, in the file's history."""
    checkable = [each for each in wanted if (each.cited.digest or "").startswith("v1:")]
    found: dict[Wanted, OldCode] = {}
    with contextlib.suppress(GitFailed):
        found |= _first_that_matches(repo, {each: _known_names(each) for each in checkable})
        later = {each: _later_versions(repo, each) for each in checkable if each not in found}
        found |= _first_that_matches(repo, later)
    return found


def _known_names(wanted: Wanted) -> list[str]:
    names = []
    if is_object_name(wanted.cited.blob):
        names.append(str(wanted.cited.blob))
    if is_object_name(wanted.commit):
        names.append(f"{wanted.commit}:./{wanted.cited.path}")
    return names


def _later_versions(repo: Repo, wanted: Wanted) -> list[str]:
    """The first few, for a note on uncommitted code, and the last few, for one that was renewed."""
    try:
        versions = repo.git.versions_since(add_days(wanted.created, -1), wanted.cited.path)
    except GitFailed:
        versions = []
    return list(
        dict.fromkeys([*versions[:_VERSIONS_TRIED], *versions[-_VERSIONS_TRIED:], f"HEAD:./{wanted.cited.path}"])
    )


def _first_that_matches(repo: Repo, candidates: dict[Wanted, list[str]]) -> dict[Wanted, OldCode]:
    blobs = repo.git.blobs_named(name for names in candidates.values() for name in names)
    found = {}
    for wanted, names in candidates.items():
        for blob, content in (blobs[name] for name in names if name in blobs):
            text = text_of(content)
            if text and (then := evidence.locate(wanted.cited, text)):
                found[wanted] = OldCode(blob, text, evidence.span_of(then))
                break
    return found


def text_of(content: bytes) -> str:
    """As `evidence.read` would give it."""
    if len(content) > evidence.MAX_CITED_BYTES:
        return ""
    try:
        return files.decode(content).removesuffix("\n")
    except Unreadable:
        return ""
