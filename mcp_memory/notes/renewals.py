"""The record of a renewal, and a note as its renewals leave it. docs/note-format.md defines both."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import Any

import yaml

from mcp_memory.errors import ProblemCode, Unreadable
from mcp_memory.notes import fields, writing, yaml_head
from mcp_memory.notes.digests import approval_digest, basis_digest, renewal_digest, review_state
from mcp_memory.notes.history import RECORD_SUFFIX
from mcp_memory.notes.record import FORMAT, Evidence, Note, Review
from mcp_memory.text.frontmatter import MAX_HEAD_CHARS
from mcp_memory.tuples import NamedTuple

RENEWED_FIELDS = ("review_by", "evidence", "anchors")
_FIX = "restore it from git, or delete it and run `mcp-memory renew`"


class Renewal(NamedTuple):
    name: str  # of its file, without the suffix
    of: str  # the `basis_digest` of the note's file when it was made
    after: tuple[str, ...]  # the names of the renewals that it replaces
    review_by: str | None = None
    evidence: tuple[Evidence, ...] = ()
    anchors: tuple[str, ...] = ()
    undoes: str | None = None  # the name of the renewal that it takes back


class Fit(Enum):
    """How a citation agrees with the working tree."""

    HOLDS = auto()
    DIFFERS = auto()
    GONE = auto()


def render(written: Note, renewed: Note, after: Sequence[Renewal], decision: Mapping[str, Any]) -> bytes:
    """`decision` has the keys that every record has."""
    basis = basis_digest(written)
    values = {
        **decision,
        "of": basis,
        "after": tuple(renewal.name for renewal in after),
        **{name: getattr(renewed, name) for name in RENEWED_FIELDS},
        "digest": renewal_digest(basis, renewed.evidence),
    }
    return writing.mapping(values).encode()


def parse(name: str, text: str) -> Renewal | None:
    """None for the record of a decision that renews nothing. Raises `Unreadable`."""
    data = load(text, _FIX)
    if "of" not in data:
        return None
    stated = {key: data[key] for key in RENEWED_FIELDS if key in data}
    try:
        values = fields.validated({"scope": ".", **stated})
    except fields.BadField as error:
        raise Unreadable(f"has a bad {error.field.name}", _FIX) from None
    del values["scope"]
    after = data.get("after", [])
    if not isinstance(after, list):
        raise Unreadable("has a bad after", _FIX)
    renewal = Renewal(name.removesuffix(RECORD_SUFFIX), str(data["of"]), tuple(map(str, after)), **values)
    if data.get("digest") != renewal_digest(renewal.of, renewal.evidence):
        raise Unreadable("differs from what was renewed", _FIX)
    return renewal._replace(undoes=str(data.get("undoes", "")) or None)


def load(text: str, fix: str) -> dict[str, Any]:
    """The keys of any record. Raises `Unreadable`."""
    if len(text) > 2 * MAX_HEAD_CHARS:
        raise Unreadable("is too long for a record", fix, code=ProblemCode.TOO_LARGE)
    try:
        data = yaml_head.plain(yaml_head.composed(text))
    except (yaml.YAMLError, ValueError, OverflowError):
        raise Unreadable("is not valid YAML", fix) from None
    if not isinstance(data, dict):
        raise Unreadable("has no keys", fix)
    if data.get("format") != str(FORMAT):
        cause = "has a format that this version cannot read"
        raise Unreadable(cause, "upgrade mcp-memory", code=ProblemCode.NEWER_FORMAT)
    return data


def standing(written: Note, renewals: Sequence[Renewal]) -> list[Renewal]:
    """Those of this version of the note that no other replaces, newest first. Only a merge leaves several."""
    basis = basis_digest(written)
    own = [renewal for renewal in renewals if renewal.of == basis]
    replaced = {name for renewal in own for name in renewal.after}
    return [renewal for renewal in reversed(own) if renewal.name not in replaced]


def standing_without(written: Note, renewals: Sequence[Renewal], name: str) -> list[Renewal] | None:
    """As if that renewal, and those already taken back, had never been. None if it is not of this version."""
    basis = basis_digest(written)
    if not any(renewal.name == name and renewal.of == basis for renewal in renewals):
        return None
    undone = {name, *(renewal.undoes for renewal in renewals)}
    return standing(written, [renewal for renewal in renewals if renewal.name not in undone and not renewal.undoes])


def applied(written: Note, renewals: Sequence[Renewal], fit: Callable[[Evidence], Fit]) -> Note:
    """`renewals` are the standing ones."""
    if not renewals:
        return written
    newest, *others = renewals
    cited = newest.evidence
    anchors = newest.anchors
    for other in others:
        cited = _merged(cited, other.evidence, fit)
        anchors = tuple(name for name in anchors if name in other.anchors)
    review_by = max((renewal.review_by for renewal in renewals if renewal.review_by), default=None)
    return with_renewed_fields(written, written._replace(review_by=review_by, evidence=cited, anchors=anchors))


def with_renewed_fields(note: Note, source: Note) -> Note:
    """`note` with those of `source`. A valid approval carries over, though it covers the cited paths."""
    changed = note._replace(**{name: getattr(source, name) for name in RENEWED_FIELDS})
    if note.approved and review_state(note) == Review.REVIEWED:
        return changed._replace(approved=note.approved._replace(digest=approval_digest(changed)))
    return changed


def _merged(
    newer: Sequence[Evidence], older: Sequence[Evidence], fit: Callable[[Evidence], Fit]
) -> tuple[Evidence, ...]:
    """Citation by citation, since each branch may have changed the code of a different one."""
    kept = []
    for ours, theirs in _paired(newer, older):
        present = [cited for cited in (ours, theirs) if cited]
        best = min(present, key=lambda cited: fit(cited).value)
        was_dropped = len(present) == 1 and fit(best) == Fit.GONE
        if not was_dropped:
            kept.append(best)
    return tuple(dict.fromkeys(kept))


def _paired(newer: Sequence[Evidence], older: Sequence[Evidence]) -> list[tuple[Evidence | None, Evidence | None]]:
    """A renewal keeps the order of citations, so those of one file pair off in order, and then those that moved."""
    unpaired = list(older)
    partners: dict[int, Evidence] = {}
    tests: list[Callable[[Evidence, Evidence], bool]] = [
        lambda ours, theirs: (ours.path, ours.digest) == (theirs.path, theirs.digest),
        lambda ours, theirs: ours.path == theirs.path,
        lambda ours, theirs: ours.digest is not None and ours.digest == theirs.digest,
        lambda ours, theirs: len(newer) == len(older) and newer.index(ours) == older.index(theirs),
    ]
    for is_partner in tests:
        for position, ours in enumerate(newer):
            found = [theirs for theirs in unpaired if is_partner(ours, theirs)]
            if found and position not in partners:
                partners[position] = found[0]
                unpaired.remove(found[0])
    pairs = [(ours, partners.get(position)) for position, ours in enumerate(newer)]
    return [*pairs, *((None, theirs) for theirs in unpaired)]
