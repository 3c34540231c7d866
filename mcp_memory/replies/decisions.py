"""The decisions in a note's history, in words."""

from datetime import datetime

from mcp_memory.notes.decision import DecisionRecord, Verb

_PAST = {
    Verb.APPROVE: "approved",
    Verb.REJECT: "rejected",
    Verb.ARCHIVE: "archived",
    Verb.RESTORE: "restored",
    Verb.RENEW: "renewed",
    Verb.EDIT: "edited",
    Verb.PROMOTE: "promoted",
}
_EDITABLE = ("title", "body", "symptom", "kind", "scope", "priority", "privacy", "evidence")


def line(made: DecisionRecord) -> str:
    return f"{day(made)}  {event(made)}"


def for_agents(made: DecisionRecord) -> str:
    """A reason may name a note that the agent must not see."""
    return f"{day(made)} {event(made._replace(reason=None))}"


def as_data(made: DecisionRecord) -> dict[str, str | None]:
    return {"decision": made.verb, "by": made.by, "at": made.at, "undoes": made.undone_verb}


def day(made: DecisionRecord) -> str:
    if time := _local_time(made):
        return time.date().isoformat()
    return made.at or ""


def event(made: DecisionRecord) -> str:
    text = f"{_what(made)} by {made.by or 'someone'}"
    if time := _local_time(made):
        text += f" at {time:%H:%M}"
    edited = [name for name in _EDITABLE if name in made.changed]
    if made.verb == Verb.EDIT and edited:
        return f"{text}: {', '.join(edited)}"
    if made.reason:
        return f"{text}: {made.reason}"
    return text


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
