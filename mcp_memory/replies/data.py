"""Replies as data, for `--json`. These keys are public."""

from collections.abc import Iterable, Sequence
from typing import Any

from mcp_memory.errors import Problem
from mcp_memory.index.entries import NoteEntry, RuleEntry
from mcp_memory.replies.page import Page
from mcp_memory.search.results import Found, Hit, NoteDetail, Section
from mcp_memory.search.shown import Shown, ShownRule

Json = dict[str, Any]


def note(entry: NoteEntry) -> Json:
    note = entry.note
    return {
        "id": note.id,
        "title": note.title,
        "kind": note.kind,
        "scope": note.scope,
        "scope_by": note.scope_by,
        "scope_reason": note.scope_reason,
        "symptom": note.symptom,
        "status": note.status,
        "reason": note.reason,
        "privacy": note.privacy,
        "priority": note.priority,
        "confidence": note.confidence,
        "created": note.created,
        "updated": note.updated,
        "expires": note.expires,
        "review": entry.review,
        "review_by": note.due,
        "origin": note.source.origin,
        "file": note.source.file,
        "evidence": list(map(str, note.evidence)),
    }


def _rule(entry: RuleEntry) -> Json:
    return {
        "id": entry.id,
        "path": entry.file.path,
        "lines": [entry.passage.start, entry.passage.end],
        "headings": entry.passage.headings,
        "dialect": entry.file.dialect,
        "scope": list(dict.fromkeys(pattern.text for pattern in entry.scope)),
    }


def memory(shown: Shown, labels: Sequence[str]) -> Json:
    common = {"content": shown.entry.body, "labels": labels, "applies_to": list(map(str, shown.applies_to))}
    if isinstance(shown, ShownRule):
        return {"type": "rule", **_rule(shown.entry), **common}
    return {"type": "note", **note(shown.entry), **common}


def note_in_full(detail: NoteDetail) -> Json:
    return memory(detail.shown, detail.labels) | {"changes": records(filter(None, detail.changes))}


def section(found: Section, labels: Sequence[str]) -> Json:
    entry = found.shown.entry
    passage = entry.passage._replace(start=found.start, end=found.end, text=found.text, lead="")
    return memory(found.shown._replace(entry=entry._replace(passage=passage)), labels)


def paging(text: str, next_offset: int | None) -> Json:
    return {"next_offset": next_offset, "text": text}


def problems(found: Iterable[Problem]) -> list[Json]:
    return [problem.as_data() for problem in found]


def records(found: Iterable[Any]) -> list[Json]:
    """For named tuples whose fields are the public keys."""
    return [record._asdict() for record in found]


def search(found: Found, page: Page) -> Json:
    return {
        "files": list(map(str, found.targets)),
        "hits": list(map(_hit, page.hits)),
        "closest": list(map(_hit, page.closest)),
        "other_scopes": found.other_scopes,
        "total": len(found.hits),
        "problems": problems(found.problems),
        "degraded": found.troubles,
        **paging(page.text, page.next_offset),
    }


def _hit(hit: Hit) -> Json:
    score = None
    if hit.score:
        score = {name: round(part, 4) for name, part in hit.score._asdict().items()}
    return memory(hit.shown, hit.labels) | {"score": score}
