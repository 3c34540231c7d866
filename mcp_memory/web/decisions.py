"""A decision as the page sends it, and what the page is told of its outcome."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from mcp_memory.curator import Curator
from mcp_memory.errors import Refusal
from mcp_memory.notes.record import Priority, Privacy, Status
from mcp_memory.replies.data import Json
from mcp_memory.review.results import Changes, Decided, Done
from mcp_memory.text.characters import spelled_out
from mcp_memory.web.views.messages import readable


class Edits(BaseModel):
    model_config = ConfigDict(extra="forbid")
    title: str | None = None
    body: str | None = None
    symptom: str | None = None
    scope: str | None = None  # as typed
    priority: Priority | None = None
    privacy: Privacy | None = None


class Decision(BaseModel):
    id: str
    version: str
    action: Literal["approve", "release", "reject", "renew", "archive", "restore", "edit", "undo"]
    code_version: str = ""  # of the cited code that was shown
    reason: str | None = None
    changes: Edits = Edits()
    despite: str | None = None  # the warning that the person has read, and saves in spite of
    group: dict[str, str] = {}  # the version that was shown of each other wording


def decide(curator: Curator, decision: Decision) -> Json:
    """The outcome; or only a `warning`, if the person must answer that first."""
    with curator.one_look():
        return _carry_out(curator, decision)


def _carry_out(curator: Curator, decision: Decision) -> Json:
    changes = Changes(**decision.changes.model_dump(exclude={"scope"}))
    if decision.changes.scope is not None:
        scope = curator.typed_scope(decision.id, decision.changes.scope)
        if scope.warning and scope.warning != decision.despite:
            return {"warning": scope.warning}
        changes = changes._replace(scope=scope.entries)
    try:
        decided = curator.settle(_decide(curator, decision, changes), decision.group)
    except Refusal as refusal:
        raise Refusal(curator.with_titles(str(refusal))) from None
    return _outcome(curator, decided)


def _decide(curator: Curator, decision: Decision, changes: Changes) -> Decided:
    note_id, seen = decision.id, decision.version
    match decision.action:
        case "approve":
            _check_not_quarantined(curator, note_id)
            return curator.approve(note_id, seen)
        case "release":
            return curator.approve(note_id, seen)
        case "reject":
            return curator.reject(note_id, decision.reason, seen)
        case "renew":
            return curator.renew(note_id, seen, decision.code_version)
        case "archive":
            return curator.archive(note_id, seen=seen)
        case "restore":
            return curator.restore(note_id, seen)
        case "edit":
            return curator.edit(note_id, changes, seen)
        case "undo":
            return curator.undo(note_id, seen)


def _check_not_quarantined(curator: Curator, note_id: str) -> None:
    record, _ = curator.versioned(note_id)
    note = record.entry.note
    if note.status == Status.QUARANTINED:
        raise Refusal(f"{note_id} is quarantined: {note.reason}. Open it, and release it first.")


def _outcome(curator: Curator, decided: Decided) -> Json:
    record, version = curator.versioned(decided.id)
    return decided._asdict() | {
        "title": spelled_out(record.entry.note.title),
        "version": version,
        "remarks": readable(curator, decided.remarks),
        "cleared": _cleared(curator, decided),
    }


def _cleared(curator: Curator, decided: Decided) -> list[str]:
    """The notes that have left the queue, so that the page can move on before it has read the whole queue again."""
    if decided.outcome == Done.UNDONE or curator.offer(decided.id).needs:
        return []
    return [decided.id, *decided.settled]
