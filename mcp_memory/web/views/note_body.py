"""What a note says, and what it is read against: its code, its old text and its rivals."""

from collections.abc import Sequence

from mcp_memory.curator import Curator
from mcp_memory.notes.record import Note
from mcp_memory.replies import comparisons
from mcp_memory.replies.data import Json
from mcp_memory.review.results import Contender, Difference, Dossier, Relation, Revision
from mcp_memory.text.characters import spelled_out
from mcp_memory.web.rendering import markdown
from mcp_memory.web.rendering.highlighting import Piece
from mcp_memory.web.views import cited_code


def body(curator: Curator, dossier: Dossier, group: Sequence[str]) -> Json:
    compared = curator.comparisons(dossier, group)
    return _texts(dossier.record.entry.note) | {
        "code": list(map(cited_code.at_first, compared.listings)),
        "revisions": list(map(_revision, compared.revisions)),
        "contenders": [_contender(each, compared.contenders) for each in compared.contenders],
    }


def _texts(note: Note) -> Json:
    return {
        "symptom": spelled_out(note.symptom or ""),
        "content": spelled_out(note.body),
        "rendered": markdown.tree(note.body),
    }


def _revision(revision: Revision) -> Json:
    shown: Json = {"heading": comparisons.heading(revision), "differences": _differences(revision.differences)}
    if revision.other and comparisons.needs_other_text(revision):
        shown["other"] = _texts(revision.other)
    return shown


def _differences(found: Sequence[Difference]) -> list[Json]:
    return [
        {"field": field, "lines": [cited_code.line(row, [Piece(row.text)]) for row in rows]} for field, rows in found
    ]


def _contender(contender: Contender, everyone: list[Contender]) -> Json:
    note = contender.record.entry.note
    return _texts(note) | {
        "id": note.id,
        "version": contender.version,
        "title": spelled_out(note.title),
        "relation": comparisons.relation(contender),
        "is_conflict": contender.relation == Relation.CONFLICT,
        "facts": comparisons.facts(contender),
        "differences": _differences(contender.differences),
        "can_be_kept": contender.record.is_current,
        "archives": contender.archives,
        "outcome": comparisons.outcome(contender, everyone),
    }
