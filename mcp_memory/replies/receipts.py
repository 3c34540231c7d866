"""What an agent is told about its proposal."""

from collections.abc import Iterator
from typing import Any

from mcp_memory.intake.receipt import Like, Outcome, Receipt, Rescoped
from mcp_memory.notes.record import Place
from mcp_memory.text.characters import one_line

_OPENINGS = {
    Outcome.SAVED: "Saved {id} as a candidate, unreviewed.",
    Outcome.DUPLICATE: "Already known as {id}: a duplicate. Nothing new is saved; yours counts as a confirmation.",
    Outcome.QUARANTINED: "Saved {id}, quarantined: no agent gets it until a person has looked.",
    Outcome.LOGGED: "Logged {id} in the journal.",
    Outcome.CLOSED: "Closed {id}: it is archived, with your reason.",
    Outcome.DISPUTED: "Saved {id}, a request to close a note; unreviewed.",
}


def render(receipt: Receipt) -> str:
    where = "in the working tree" if receipt.place == Place.TRACKED else "local, not committed"
    lines = [_OPENINGS[receipt.outcome].format(id=receipt.id)]
    if receipt.outcome != Outcome.CLOSED:
        lines += [f"Scope: {', '.join(receipt.scope)}", f"Kept: {receipt.kept} ({where})"]
    return "\n".join(map(one_line, [*lines, *_remarks(receipt)]))


def as_data(receipt: Receipt) -> dict[str, Any]:
    return {
        "id": receipt.id,
        "outcome": receipt.outcome,
        "scope": receipt.scope,
        "kept": receipt.kept,
        "place": receipt.place,
        "remarks": list(_remarks(receipt)),
        "text": render(receipt),
    }


def of_rescoping(done: Rescoped) -> dict[str, Any]:
    parts = {"Moved": done.moved, "Confirmed": done.confirmed, "Scope": done.scope}
    lines = [f"{name}: {', '.join(values)}" for name, values in parts.items() if values]
    return {"outcome": "rescoped", **done._asdict(), "text": "\n".join(map(one_line, lines))}


def _remarks(receipt: Receipt) -> Iterator[str]:
    if receipt.outcome == Outcome.DUPLICATE:
        yield f"If yours says something new, propose it again with supersedes={receipt.id}."
    if receipt.replaced:
        yield f"It replaces {receipt.replaced}, which is archived."
    if receipt.disputed:
        yield f"{receipt.disputed} stays visible, marked as disputed, until a person approves this."
    yield from map(_about, receipt.likes)
    yield from (whole.narrowing for whole in receipt.whole_files if whole.lines)
    if noisy := [whole.path for whole in receipt.whole_files if not whole.lines]:
        yield (
            f"Citing all of {', '.join(noisy)} will be noisy: any edit there flags the note. To narrow it, "
            f"propose again with supersedes={receipt.id} and lines, as in {noisy[0]}:10-20."
        )
    admission = receipt.admission
    if admission.suspicion:
        yield f"Cause: {admission.suspicion}."
    if admission.redacted:
        yield f"Redacted: {' and '.join(admission.redacted)}."
    if admission.has_dates_written_out:
        yield "Relative dates were written out."
    if receipt.hidden_as:
        yield f"It is {receipt.hidden_as}: searches will not show it."


def _about(like: Like) -> str:
    relation = "may conflict with" if like.conflicts else "is close to"
    return f"It {relation} {like.id} of {like.day}. Both are kept; use supersedes or closes if that one is wrong."
