"""Gathering what a person needs to decide on one note."""

from mcp_memory.index.selection import Record
from mcp_memory.notes import evidence
from mcp_memory.repo.repo import Repo
from mcp_memory.review import records
from mcp_memory.review.results import CitedCode, Dossier
from mcp_memory.search import code_changes
from mcp_memory.search.evidence_check import check_evidence
from mcp_memory.search.results import Citation, CodeChange
from mcp_memory.workspace import Workspace

_CODE_LINES = 30


def dossier(workspace: Workspace, note_id: str) -> Dossier:
    record, version = versioned(workspace, note_id)
    citations = check_evidence(workspace, record.entry).citations
    changes = code_changes.changes(workspace.repo, record.entry.note, citations)
    return Dossier(
        record=record,
        decisions=workspace.store.decisions.history(record.entry.note, record.entry.place),
        version=version,
        path=workspace.folders.shown(record.entry.place, record.entry.path),
        code=[_cited_code(workspace.repo, *each) for each in zip(citations, changes, strict=True)],
        citations=citations,
    )


def versioned(workspace: Workspace, note_id: str) -> tuple[Record, str]:
    """The note and its version, without the cost of checking its code."""
    entry = records.by_id(workspace, note_id).entry
    version = workspace.store.version(entry.place, entry.path)
    # Read again after the version is taken, so that what is shown is never older than it.
    return records.by_id(workspace, note_id), version


def _cited_code(repo: Repo, citation: Citation, change: CodeChange | None) -> CitedCode:
    """How it starts now. `listings` has all of it."""
    first, last = evidence.span_of(citation.now) or (1, _CODE_LINES)
    last = min(last, first + _CODE_LINES - 1)
    lines = (evidence.read(repo, citation.now.path) or "").split("\n")[first - 1 : last]
    # Whatever stands at the old numbers of lost code has nothing to do with the note.
    if not citation.is_placed or not any(lines):
        lines = []
    return CitedCode(str(citation.now), citation.state, first, lines, citation.is_placed, change)
