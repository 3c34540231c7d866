"""The decisions in a note's history, in words."""

from collections.abc import Sequence
from datetime import datetime

from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes.decision import DecisionRecord, Verb
from mcp_memory.notes.record import Scoper

_PAST = {
    Verb.APPROVE: "approved",
    Verb.REJECT: "rejected",
    Verb.ARCHIVE: "archived",
    Verb.RESTORE: "restored",
    Verb.RENEW: "renewed",
    Verb.EDIT: "edited",
    Verb.PROMOTE: "promoted",
}
_TOLD_TO_AGENTS = 5


def line(made: DecisionRecord) -> str:
    return f"{day(made)}  {event(made)}"


def for_agents(history: Sequence[DecisionRecord]) -> str:
    """Only the latest, since a history grows without end. No reasons: one may name a note that is not for the agent."""
    told = [f"{day(made)} {_what_and_who(made)}" for made in history[-_TOLD_TO_AGENTS:]]
    if earlier := len(history) - len(told):
        told.insert(0, f"{earlier} earlier")
    return "; ".join(told)


def as_data(made: DecisionRecord) -> dict[str, str | None]:
    return {"decision": made.verb, "by": made.by, "at": made.at, "undoes": made.undone_verb}


def day(made: DecisionRecord) -> str:
    if time := _local_time(made):
        return time.date().isoformat()
    return made.at or ""


def event(made: DecisionRecord) -> str:
    text = _what_and_who(made)
    if time := _local_time(made):
        text += f" at {time:%H:%M}"
    if made.edited_fields:
        return f"{text}: {', '.join(made.edited_fields)}"
    if made.reason:
        return f"{text}: {made.reason}"
    return text


def _what_and_who(made: DecisionRecord) -> str:
    return f"{_what(made)} by {made.by or 'someone'}"


def _what(made: DecisionRecord) -> str:
    if made.verb != Verb.UNDO:
        return _PAST[made.verb]
    if made.undone_verb:
        return f"{made.undone_verb.noun} undone"
    return "undone"


def _local_time(made: DecisionRecord) -> datetime | None:
    if not made.at or "T" not in made.at:
        return None
    return datetime.fromisoformat(made.at).astimezone()


def about_the_scope(entry: NoteEntry) -> list[str]:
    """A line for the reviewer of an imported note whose scope no person has chosen."""
    if entry.has_a_guessed_scope:
        return ["scope guessed by import"]
    if entry.note.scope_by == Scoper.AGENT:
        return [": ".join(filter(None, ["scope chosen by an agent", entry.note.scope_reason]))]
    return []
