"""Binding a note's citations to today's code."""

import hashlib
import json
from collections.abc import Sequence

from mcp_memory.errors import Refusal, WrongCall
from mcp_memory.intake.drafting import MAX_ENTRIES
from mcp_memory.notes import evidence
from mcp_memory.notes.record import Evidence, Note
from mcp_memory.repo.repo import Repo
from mcp_memory.search.results import CitationState, EvidenceCheck


def renewed(repo: Repo, note: Note, check: EvidenceCheck) -> tuple[list[Evidence], list[str]]:
    """The citations where their code is now, and remarks for the person. Refuses rather than guess a place."""
    note_id = note.id
    how_to_cite = f"`mcp-memory edit {note_id} --evidence PATH:LINES`"
    cited = []
    remarks = []
    for state, now, is_placed in check.citations:
        if state == CitationState.GONE:
            remarks.append(f"{now.path} is gone, and no longer cited. To cite other code, run {how_to_cite}.")
        elif not is_placed:
            raise Refusal(f"{note_id} cites {now}, which cannot be found in today's code. Cite it with {how_to_cite}.")
        elif state == CitationState.HOLDS:
            cited.append(now)
        else:
            cited.append(afresh(repo, now))
    places_before = set(map(str, note.evidence))
    remarks += [f"It now cites {each}." for each in cited if str(each) not in places_before]
    if check.vanished:
        remarks.append(f"Gone from the code, and no longer checked: {', '.join(check.vanished)}.")
    return cited, remarks


def lost(check: EvidenceCheck) -> list[Evidence]:
    """The citations whose file is still there, but whose lines cannot be found."""
    return [now for state, now, is_placed in check.citations if not is_placed and state != CitationState.GONE]


def code_version(repo: Repo, check: EvidenceCheck) -> str:
    """Names the code that a renewal would vouch for. Edits elsewhere in its files leave it as it is."""
    cited = []
    for citation in check.citations:
        lines = (evidence.read(repo, citation.now.path) or "").split("\n")
        first, last = evidence.span_of(citation.now) or (1, len(lines))
        cited.append([citation.now.path, lines[first - 1 : last]])
    return hashlib.sha256(json.dumps([cited, check.vanished]).encode()).hexdigest()[:16]


def check_seen(repo: Repo, check: EvidenceCheck, note_id: str, seen_code: str | None) -> None:
    if seen_code is not None and seen_code != code_version(repo, check):
        raise Refusal(f"The code that {note_id} cites changed after it was shown. Read it again, then decide.")


def afresh(repo: Repo, cited: Evidence) -> Evidence:
    text = evidence.read(repo, cited.path)
    if text is None or repo.tree.ignored([cited.path]):
        return cited
    span = evidence.span_of(cited)
    if span and span[1] > text.count("\n") + 1:
        span = None
    return evidence.with_blob(repo, evidence.capture(cited.path, text, span))


def given(repo: Repo, places: Sequence[str]) -> tuple[Evidence, ...]:
    """An empty place cites nothing, which is how a person takes all citations away."""
    if len(places) > MAX_ENTRIES:
        raise WrongCall(f"evidence has a limit of {MAX_ENTRIES} entries. Give fewer.")
    return tuple(dict.fromkeys(evidence.cite(repo, place) for place in places if place.strip()))
