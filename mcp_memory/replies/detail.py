"""One memory in full, as `memory_get` gives it."""

from collections.abc import Callable, Sequence

from mcp_memory.errors import WrongCall
from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes.decision import DecisionRecord, Verb
from mcp_memory.notes.record import Note
from mcp_memory.replies import blocks, code_changes, decisions
from mcp_memory.search.results import Citation, NoteDetail, Section
from mcp_memory.text.characters import one_line
from mcp_memory.tuples import NamedTuple


class Paged(NamedTuple):
    text: str
    next_offset: int | None


def rule(title: str, section: Section, labels: Sequence[str], max_chars: int, offset: int) -> Paged:
    label = blocks.rule_label(section.shown.entry, section.start, section.end, labels)
    return _paged(f"{title}\n\n{blocks.RULES}\n{label}", section.text, blocks.rule_text, max_chars, offset)


def note(title: str, detail: NoteDetail, history: Sequence[DecisionRecord], max_chars: int, offset: int) -> Paged:
    entry = detail.shown.entry
    head = f"{title}\n\n{blocks.NOTES}\n{blocks.note_label(entry, detail.labels)}"
    prose = "\n".join(filter(None, [blocks.note_heading(entry), entry.body]))
    # The facts come from the note's file too, so they are quoted like its prose.
    text = prose + "\n\n" + "\n".join(map(one_line, _facts(detail, history)))
    for change in filter(None, detail.changes):
        text += "\n\n" + "\n".join(code_changes.rows(change))
    return _paged(head, text, blocks.quoted, max_chars, offset)


def _facts(detail: NoteDetail, history: Sequence[DecisionRecord]) -> list[str]:
    note = detail.shown.entry.note
    facts = {
        "Evidence": ", ".join(map(_citation, detail.evidence.citations)),
        "Origin": _origin(note),
        "History": _history(note),
        "Decisions": _decisions(note, history),
        "Standing": f"{note.status}, priority {note.priority}, privacy {note.privacy}",
        "Confidence": note.confidence,
        "Violates": note.violates,
        "Closing reason": " ".join(other.body for other in detail.closers),
        "Supersedes": _named(detail.superseded),
        "May conflict with": _named(detail.rivals),
        "Links": _named(detail.linked),
    }
    return [f"{name}: {value}" for name, value in facts.items() if value not in (None, "")]


def _citation(cited: Citation) -> str:
    return f"{cited.now} ({code_changes.state(cited.state, cited.is_placed)})"


def _origin(note: Note) -> str:
    source = note.source
    return _listed(
        ("", source.origin),
        ("via ", source.client),
        ("on ", source.branch),
        ("at ", source.commit),
        ("from ", source.imported_from),
    )


def _history(note: Note) -> str:
    approval = None
    if note.approved:
        approval = f"{note.approved.at or ''} by {note.approved.by or 'someone'}".strip()
    return _listed(
        ("created ", note.created),
        ("updated ", note.updated),
        ("approved ", approval),
        ("review by ", note.due),
        ("expires ", note.expires),
        (f"{note.status}: ", note.reason),
    )


def _decisions(note: Note, history: Sequence[DecisionRecord]) -> str:
    """The line before it already tells of an approval."""
    if note.approved and [made.verb for made in history] == [Verb.APPROVE]:
        return ""
    return decisions.for_agents(history)


def _listed(*parts: tuple[str, str | None]) -> str:
    return ", ".join(lead + value for lead, value in parts if value)


def _named(entries: list[NoteEntry]) -> str:
    return "; ".join(f"{entry.id} ({entry.note.day}) {entry.note.title}" for entry in entries)


def _paged(head: str, text: str, dress: Callable[[str], str], max_chars: int, offset: int) -> Paged:
    if offset and offset >= len(text):
        raise WrongCall(f"offset={offset} is past the end: the text has {len(text)} characters.")
    end = min(len(text), offset + max_chars)
    while end > offset:
        reply = Paged(f"{head}\n{dress(text[offset:end])}", None)
        if end < len(text):
            reply = Paged(f"{reply.text}\n\n{len(text) - end} more characters: offset={end}", end)
        excess = len(reply.text) - max_chars
        if excess <= 0:
            return reply
        # Quoting can make a text three times as long.
        end = _at_a_line_end(text, offset, max(offset, end - max(1, excess // 3)))
    raise WrongCall(f"max_chars={max_chars} leaves no room for the text. Give {len(head) + 100} or more.")


def _at_a_line_end(text: str, start: int, end: int) -> int:
    """If there is one in the last tenth."""
    line_end = text.rfind("\n", end - (end - start) // 10, end)
    return line_end + 1 if line_end > start else end
