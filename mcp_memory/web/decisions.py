"""A decision as the page sends it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from mcp_memory.curator import Curator
from mcp_memory.notes.record import Priority, Privacy
from mcp_memory.replies.data import Json
from mcp_memory.review.results import Changes, Decided


class Edits(BaseModel):
    model_config = ConfigDict(extra="forbid")
    title: str | None = None
    body: str | None = None
    scope: list[str] | None = None
    priority: Priority | None = None
    privacy: Privacy | None = None


class Decision(BaseModel):
    id: str
    version: str
    action: Literal["approve", "reject", "renew", "archive", "restore", "edit"]
    reason: str | None = None
    changes: Edits = Edits()
    group: dict[str, str] = {}  # the version that was shown of each other wording


def decide(curator: Curator, decision: Decision) -> Json:
    return curator.settle(_decide(curator, decision), decision.group)._asdict()


def _decide(curator: Curator, decision: Decision) -> Decided:
    note_id, seen = decision.id, decision.version
    match decision.action:
        case "approve":
            return curator.approve(note_id, seen)
        case "reject":
            return curator.reject(note_id, decision.reason, seen)
        case "renew":
            return curator.renew(note_id, seen)
        case "archive":
            return curator.archive(note_id, seen=seen)
        case "restore":
            return curator.restore(note_id, seen)
        case "edit":
            return curator.edit(note_id, Changes(**decision.changes.model_dump()), seen)
