"""The words around what a note is read against. The page and the terminal share them."""

from collections.abc import Sequence

from mcp_memory.notes.record import Note
from mcp_memory.replies import code_changes
from mcp_memory.review.results import Contender, Listing, Relation, Revision, Transition
from mcp_memory.text.characters import one_line, spelled_out
from mcp_memory.text.differences import Row, count_changed

_HEADINGS = {
    Transition.EDITED: "Edited since its approval: the approved text (-) against today's (+)",
    Transition.REPLACES: "Its predecessor {title} (-) against this note (+)",
    Transition.REPLACED_BY: "This note (-) against its successor {title} (+)",
    Transition.CLOSES: "It closes {title}",
    Transition.CLOSED_BY: "{title} asks to close it",
}
_NOT_FOUND = {
    Transition.EDITED: "Edited since its approval. Neither git nor a local copy has the approved text, so read it all.",
    Transition.REPLACES: "It replaces a note that cannot be found here.",
    Transition.CLOSES: "It closes a note that cannot be found here.",
}
_RELATIONS = {
    None: "This note",
    Relation.CONFLICT: "May conflict",
    Relation.SIMILAR: "Similar",
    Relation.GROUP: "Another wording",
}


def _safe(text: str) -> str:
    return spelled_out(one_line(text))


def _title(note: Note) -> str:
    return f'"{_safe(note.title)}"'


def caption(listing: Listing) -> str:
    cited = listing.cited
    return _safe(f"{cited.place} ({code_changes.state(cited.state, cited.is_placed)})")


def remark(listing: Listing) -> str:
    change = listing.cited.change
    if change and change.withheld:
        return _safe(f"The change to {change.was_at} is not shown: {change.withheld}.")
    if change and not listing.cited.is_placed:
        return "These lines were cited, and are no longer there."
    if change and change.was_at.partition(":")[0] == listing.path:
        return "Changed since it was cited: then (-) against now (+)."
    if change:
        return _safe(f"Changed since {change.was_at} was cited: then (-) against now (+).")
    if not listing.rows:
        return "There are no lines to show: the file is empty, is not text, or is too large."
    return ""


def amount(folded: Sequence[Row]) -> str:
    words = f"{len(folded):,} more lines"
    if len(folded) == 1:
        words = "1 more line"
    if changed := count_changed(folded):
        words += f", {changed:,} changed"
    return words


def heading(revision: Revision) -> str:
    if revision.other is None:
        return _NOT_FOUND[revision.step]
    return _HEADINGS[revision.step].format(title=_title(revision.other))


def needs_other_text(revision: Revision) -> bool:
    """A closing is no new wording, so there is nothing to mark."""
    return revision.step in (Transition.CLOSES, Transition.CLOSED_BY)


def relation(contender: Contender) -> str:
    return _RELATIONS[contender.relation]


def facts(contender: Contender) -> str:
    note = contender.record.entry.note
    parts = [contender.record.standing, note.day, ", ".join(note.scope), note.privacy, note.source.origin]
    parts += [f"cites {cited}" for cited in note.evidence]
    return _safe(" · ".join(parts))


def outcome(winner: Contender, everyone: Sequence[Contender]) -> str:
    """What keeping it would do."""
    titles = {each.record.entry.id: _title(each.record.entry.note) for each in everyone}
    sentences = ["Approves this one."]
    if winner.archives:
        sentences = [f"Approves this one and archives {', '.join(titles[other] for other in winner.archives)}."]
    sentences += [f"{titles[other]} stays, since it reaches agents that this one does not." for other in winner.leaves]
    return " ".join(sentences)
