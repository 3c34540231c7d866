"""One note as `review` shows it in a terminal: its text, quoted, beside the code that it cites."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from mcp_memory.replies import comparisons
from mcp_memory.replies.decisions import about_the_scope
from mcp_memory.replies.decisions import line as history_line
from mcp_memory.review.results import Comparisons, Contender, Difference, Dossier, Listing, QueueItem, Relation
from mcp_memory.text.characters import one_line, spelled_out
from mcp_memory.text.differences import Row, Sign, stretches

_SIDE_BY_SIDE_FROM = 120
_SOURCES_SHOWN = 5
_LONGEST_LINE = 400
_QUOTE = "> "
_GAP = "  "
_BRACKETS = {Sign.OLD: ("[-", "-]"), Sign.NEW: ("{+", "+}")}
_HOW_TO_UNFOLD = "f shows all"


def headline(dossier: Dossier, position: str) -> str:
    note = dossier.record.entry.note
    return spelled_out(f"{position}  {note.id}  {one_line(note.title)}")


def fitted(text: str, width: int) -> str:
    """The program's own lines, broken between words. A path or a command is not cut, so that it can be copied."""
    rows = []
    for line in text.split("\n"):
        rows += textwrap.wrap(line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(rows)


def keys(entries: Sequence[str], width: int) -> str:
    """A row never ends between a key and its meaning."""
    rows: list[str] = []
    for entry in entries:
        if rows and len(rows[-1]) + len(_GAP) + len(entry) <= width:
            rows[-1] += _GAP + entry
        else:
            rows.append(entry)
    return "\n".join(rows)


def facts(dossier: Dossier) -> str:
    note = dossier.record.entry.note
    parts = [note.kind, ", ".join(note.scope), note.priority, note.privacy, note.source.origin, note.day]
    lines = [" · ".join(parts), *about_the_scope(dossier.record.entry), *map(history_line, dossier.decisions)]
    return spelled_out("\n".join(map(one_line, lines)))


def reasons(item: QueueItem) -> str:
    return spelled_out(one_line("; ".join(item.reasons)))


def body(item: QueueItem, dossier: Dossier, compared: Comparisons, width: int) -> str:
    if not compared.listings or width < _SIDE_BY_SIDE_FROM:
        rows = [*_prose(item, dossier, compared, width), "", *_code(compared.listings, width)]
    else:
        column = width // 2 - 2
        pairs = zip_longest(_prose(item, dossier, compared, column), _code(compared.listings, column), fillvalue="")
        rows = [f"{prose:{column}} │ {code}" for prose, code in pairs]
    return "\n".join(rows).rstrip()


def all_code(listings: Sequence[Listing], width: int) -> str:
    rows = []
    for listing in listings:
        rows += _captions(listing, width)
        rows += [part for row in listing.rows for part in _code_line(listing, row, _with_brackets(row), width)]
    return "\n".join(rows) or "This note cites no code."


def choices(contenders: Sequence[Contender]) -> str:
    """What keeping each would do, under the number that the screen gave it."""
    rows = []
    for number, contender in enumerate(contenders):
        if contender.record.is_current:
            title = spelled_out(one_line(contender.record.entry.note.title))
            rows.append(f'{number}. "{title}": {comparisons.outcome(contender, contenders)}')
    return "\n".join(rows)


def in_order(item: QueueItem, contenders: Sequence[Contender]) -> list[Contender]:
    """The note, its group and then the rest, so that a wording's number is also the key that chooses it."""
    first = [item.entry.id, *item.versions_of_group]
    places = {note_id: place for place, note_id in enumerate(first)}
    return sorted(contenders, key=lambda contender: places.get(contender.record.entry.id, len(first)))


def _prose(item: QueueItem, dossier: Dossier, compared: Comparisons, width: int) -> list[str]:
    note = dossier.record.entry.note
    rows = []
    if note.symptom:
        rows += _quoted(f"Symptom: {note.symptom}", width)
    rows += _quoted(note.body, width)
    for revision in compared.revisions:
        rows += ["", *_wrapped(comparisons.heading(revision), width), *_differences(revision.differences, width)]
        if revision.other and comparisons.needs_other_text(revision):
            rows += _quoted(revision.other.text, width)
    for number, rival in enumerate(in_order(item, compared.contenders)[1:], 1):
        rows += ["", *_rival(number, rival, rival.record.entry.id in item.versions_of_group, width)]
    for source in item.sources[-_SOURCES_SHOWN:]:
        rows += _quoted(f"Source {source.id} of {source.note.day}: {source.note.title}", width)
    return rows


def _rival(number: int, rival: Contender, is_in_group: bool, width: int) -> list[str]:
    caption = "In its group" if is_in_group else "Another live note"
    if rival.relation == Relation.CONFLICT:
        caption += ", which may conflict"
    elif not is_in_group:
        caption += ", which is similar"
    rows = _wrapped(f"{number}. {caption} ({comparisons.facts(rival)}):", width)
    rows += _quoted(rival.record.entry.note.text, width)
    if rival.relation == Relation.CONFLICT and rival.differences:
        rows += ["This note (-) against that one (+)", *_differences(rival.differences, width)]
    return rows


def _wrapped(text: str, width: int) -> list[str]:
    """Later rows are indented, since a title or a path may be among the words."""
    return textwrap.wrap(text, max(width, 10), subsequent_indent="  ")


def _quoted(text: str, width: int) -> list[str]:
    """So that no line of a note can pass for the program's own, even where it wraps."""
    rows = []
    for line in spelled_out(text).split("\n"):
        wrapped = textwrap.wrap(line, max(1, width - len(_QUOTE))) or [""]
        rows += [(_QUOTE + row).rstrip() for row in wrapped]
    return rows


def _differences(found: Sequence[Difference], width: int) -> list[str]:
    rows = []
    for field, lines in found:
        rows.append(f"{field}:")
        for line in lines:
            rows += [f"{line.sign} {row}" for row in _quoted(_with_brackets(line), width - 2)]
    return rows


def _with_brackets(row: Row) -> str:
    """Changed words are marked as `git diff --word-diff` marks them."""
    text = row.text
    for start, stop in reversed(row.marks):
        opening, closing = _BRACKETS[row.sign]
        text = f"{text[:start]}{opening}{text[start:stop]}{closing}{text[stop:]}"
    return text


def _code(listings: Sequence[Listing], width: int) -> list[str]:
    rows = []
    for listing in listings:
        rows += _captions(listing, width)
        for start, stop, is_folded in stretches(listing.rows):
            lines = listing.rows[start:stop]
            if is_folded:
                rows += _wrapped(f"… {comparisons.amount(lines)}: {_HOW_TO_UNFOLD}", width)
            else:
                rows += [part for line in lines for part in _code_line(listing, line, _shortened(line), width)]
    return rows


def _captions(listing: Listing, width: int) -> list[str]:
    return _wrapped(comparisons.caption(listing), width) + _wrapped(comparisons.remark(listing), width)


def _shortened(row: Row) -> str:
    text = _with_brackets(row)
    if len(text) <= _LONGEST_LINE:
        return text
    return f"{text[:_LONGEST_LINE]}… ({_HOW_TO_UNFOLD})"


def _code_line(listing: Listing, row: Row, text: str, width: int) -> list[str]:
    """Each row starts with a number or spaces, so none can pass for a line of the program's."""
    margin = f"{row.number:5} "
    if listing.old_file:
        margin += f"{row.sign} "
    room = max(1, width - len(margin))
    text = text.expandtabs(4)
    rows = [margin + text[:room]]
    rows += [" " * len(margin) + text[start : start + room] for start in range(room, len(text), room)]
    return rows
