"""The code that a note cites: what is shown at first, and the folded lines when they are asked for."""

import hashlib
from collections.abc import Sequence

from mcp_memory.curator import Curator
from mcp_memory.errors import Refusal
from mcp_memory.replies import comparisons
from mcp_memory.replies.data import Json
from mcp_memory.review.results import Listing
from mcp_memory.text.differences import Row, Sign, stretches
from mcp_memory.web.rendering import highlighting
from mcp_memory.web.rendering.highlighting import Piece
from mcp_memory.web.views.query import Query, number

_ROWS_AT_ONCE = 2_000


def at_first(listing: Listing) -> Json:
    found = stretches(listing.rows)
    shown = [row for start, stop, is_folded in found if not is_folded for row in listing.rows[start:stop]]
    drawn = iter(_drawn(listing, shown))
    parts = []
    for start, stop, is_folded in found:
        if is_folded:
            parts.append(_fold(listing, start, stop))
        else:
            parts += [next(drawn) for _ in range(start, stop)]
    return {
        "caption": comparisons.caption(listing),
        "remark": comparisons.remark(listing),
        "has_changed": listing.cited.change is not None,
        "digest": _digest(listing),
        "parts": parts,
    }


def more(curator: Curator, given: Query) -> Json:
    """The lines of a fold. They are refused if they would not fit with those on display."""
    for listing in curator.listings(curator.dossier(given.get("id", ""))):
        if _digest(listing) == given.get("digest"):
            return {"parts": _unfolded(listing, number(given, "start", 0), number(given, "stop", 0))}
    raise Refusal("The code changed after it was shown. Open the note again.")


def _unfolded(listing: Listing, start: int, stop: int) -> list[Json]:
    middle = min(stop, start + _ROWS_AT_ONCE)
    parts = _drawn(listing, listing.rows[start:middle])
    if middle < stop:
        parts.append(_fold(listing, middle, stop))
    return parts


def _fold(listing: Listing, start: int, stop: int) -> Json:
    label = f"Show {comparisons.amount(listing.rows[start:stop])}"
    if stop - start > _ROWS_AT_ONCE:
        label = f"Show the next {_ROWS_AT_ONCE:,} of {comparisons.amount(listing.rows[start:stop])}"
    return {"fold": {"start": start, "stop": stop}, "label": label}


def _digest(listing: Listing) -> str:
    lines = [listing.path, *(f"{row.sign}{row.number} {row.text}" for row in listing.rows)]
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]


def _drawn(listing: Listing, rows: Sequence[Row]) -> list[Json]:
    lexer = highlighting.lexer_for_file(listing.path)
    old = highlighting.by_number(lexer, listing.old_file, [row.number for row in rows if row.sign == Sign.OLD])
    new = highlighting.by_number(lexer, listing.new_file, [row.number for row in rows if row.sign != Sign.OLD])
    pieces = {Sign.OLD: old, Sign.NEW: new, Sign.SAME: new}
    return [line(row, pieces[row.sign][row.number]) | {"number": row.number} for row in rows]


def line(row: Row, pieces: list[Piece]) -> Json:
    return {"sign": row.sign, "pieces": highlighting.with_marks(pieces, row.marks)}
