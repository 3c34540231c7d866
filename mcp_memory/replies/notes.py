"""Notes as a person sees them: in a list, in the queue, and once decided on."""

import heapq

from mcp_memory.index.selection import Record
from mcp_memory.replies import data, decisions
from mcp_memory.review.results import Decided, Dossier, NoteList, Promotion, QueueItem
from mcp_memory.text.characters import one_line, spelled_out

_INDENT = " " * 14


def listing(found: NoteList) -> str:
    lines = list(map(_listed, found.records)) or ["No notes to list."]
    lines += [one_line(f"Problem: {problem}") for problem in found.problems]
    return spelled_out("\n".join(lines))


def _listed(record: Record) -> str:
    note = record.entry.note
    title = f"Close {note.closes}: {note.title}" if note.closes else note.title
    facts = [note.kind, record.state or note.status, record.entry.review, note.privacy, note.day, ", ".join(note.scope)]
    return f"{note.id}  {one_line(title)}\n{_INDENT}{one_line(' · '.join(facts))}"


def listed_as_data(record: Record, path: str) -> data.Json:
    return data.note(record.entry) | {"state": record.state, "place": record.entry.place, "path": path}


def queued_as_data(item: QueueItem, dossier: Dossier, guard: str | None) -> data.Json:
    entry = dossier.record.entry
    sources = []
    for source in item.sources:
        sources.append({"id": source.id, "day": source.note.day, "title": source.note.title, "content": source.body})
    return data.note(entry) | {
        "content": entry.body,
        "version": dossier.version,
        "score": item.score,
        "reasons": item.reasons,
        "rescope": item.rescope,
        "sources": sources,
        "group": [other.entry.id for other in item.group],
        "guard": guard,
        "decisions": list(map(decisions.as_data, dossier.decisions)),
        "code": data.records(dossier.code),
    }


def decided(result: Decided) -> str:
    lines = [f"{result.outcome.capitalize()} {result.id}: {result.path}", *result.remarks]
    return "\n  ".join(map(one_line, lines))


def history(dossier: Dossier, confirmations: list[str]) -> list[str]:
    record = dossier.record
    note, source = record.entry.note, record.entry.note.source
    author = ", ".join(filter(None, [source.origin, source.client, source.branch, source.imported_from]))
    events = [(note.created, f"written ({author})")]
    events += [(note.created, f"replaces {old}") for old in note.retires]
    events += [(day, "confirmed by a repeat") for day in sorted(set(confirmations))]
    if note.updated and not any("updated" in made.changed for made in dossier.decisions):
        events.append((note.updated, "updated"))
    for other in record.relatives.retirers:
        verb = "retired" if other.is_reviewed or record.state else f"disputed ({other.note.status})"
        events.append((other.note.day, f"{verb} by {other.id}"))
    written, *others = [f"{day}  {event}" for day, event in events]
    # Decisions keep their own order, even where somebody's clock was wrong.
    decided = map(decisions.line, dossier.decisions)
    lines = [written, *heapq.merge(sorted(others, key=_day_of), decided, key=_day_of)]
    lines += decisions.about_the_scope(record.entry)
    if note.reason:
        lines.append(f"now {note.status}: {note.reason}")
    return lines


def _day_of(line: str) -> str:
    return line.partition(" ")[0]


def promotion(planned: Promotion) -> str:
    change = planned.patch.diff() or f"It is in {planned.destination} already, so only the note is archived."
    return spelled_out("\n".join([change, *planned.remarks]))
