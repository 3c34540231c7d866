"""Asking the agent to check the scopes that import has guessed, a page of notes at a time."""

from collections import Counter
from collections.abc import Iterator

from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes.record import Note
from mcp_memory.replies import blocks
from mcp_memory.replies.excerpts import excerpt
from mcp_memory.replies.notices import notices
from mcp_memory.replies.page import Layout, Page
from mcp_memory.search.results import Found
from mcp_memory.text.characters import one_line

_ROOMY_CHARS = 24_000  # clients cut, or warn of, a much longer reply
INVITATION = (
    f'Call memory_search with active_file=".", source="imported" and max_chars={_ROOMY_CHARS}, '
    "and do as it asks until no note is left."
)
_EXCERPT_CHARS = 550
_PATH_CHARS = 150
_LISTED_SCOPES = 20

_REQUEST = """\
Import guessed the scopes of these notes. A note reaches agents only for files in its scope, so one that is too wide \
misleads them and one that is too narrow is lost. First see how the repository is laid out. Then settle each note:
1. Find where an agent would need it. Search the code for its names; memory_get has the whole text.
2. Choose its scope: each app, service, package or main folder that it concerns, with its tests, and no other. \
A few folders are better than many files. "." is right if it concerns the process, the tooling or most parts, or the \
main code of a repository that is one program.
3. Call memory_propose with active_file=".", rescopes=[its id], that scope, and the reason as title and body. \
Do so for a right guess too. One call takes all the ids that share a scope.
If a note teaches nothing lasting by itself (progress, a plan, template text, a scrap that needs its neighbours), \
retire it instead: closes=its id, scope=["."], active_file in its scope, and the reason as body. In doubt, keep it. \
If today's code contradicts a note, keep it and tell the user."""
_AFTERWARDS = "At the end, tell the user what you moved and retired, and that `mcp-memory review` is next."


def render(found: Found, elsewhere: Counter[str], layout: Layout) -> Page:
    hits = found.hits[layout.offset :]
    items = [_item(hit.shown.entry) for hit in hits if isinstance(hit.shown.entry, NoteEntry)]

    def text_with(count: int) -> str:
        closing = "\n".join(_closing(found, elsewhere, count, len(items) - count))
        notes = [_REQUEST, blocks.NOTES, *items[:count]] if count else []
        return blocks.paragraphs(layout.title, *notes, closing, notices(found, layout.max_chars // 4))

    count = 0
    while count < len(items) and len(text_with(count + 1)) <= layout.max_chars:
        count += 1
    text = text_with(count)
    if len(text) > layout.max_chars:
        text = text[: layout.max_chars - 1] + "…"
    next_offset = layout.offset + count if 0 < count < len(items) else None
    return Page(text, hits[:count], next_offset)


def _item(entry: NoteEntry) -> str:
    source = one_line(entry.note.source.imported_from or "", _PATH_CHARS)
    text = "\n".join(filter(None, [blocks.note_heading(entry), _gist(entry.note)]))
    label = blocks.note_label(entry, ["unreviewed", f"from {source}"])
    return f"{label}\n{blocks.quoted(text)}"


def _gist(note: Note) -> str:
    """A write-up opens with its background, so the stretch that is most about its title is shown too."""
    if len(note.body) <= 2 * _EXCERPT_CHARS:
        return note.body
    opening = excerpt(note.body, _EXCERPT_CHARS)
    rest = note.body[_EXCERPT_CHARS:].partition("\n")[2]
    return f"{opening}\n{excerpt(rest, _EXCERPT_CHARS, note.title)}"


def _closing(found: Found, elsewhere: Counter[str], shown: int, left: int) -> Iterator[str]:
    if left and not shown:
        yield f"No note fits. Call again with max_chars={_ROOMY_CHARS}."
    elif left:
        yield f"{left + elsewhere.total()} more to come. Settle these, then make the same call again."
    elif elsewhere:
        scopes = [one_line(scope, _PATH_CHARS) for scope, _ in elsewhere.most_common(_LISTED_SCOPES)]
        first = "Settle these, then call" if shown else "Call"
        yield f"{elsewhere.total()} more in other scopes. {first} again with other_files: {', '.join(scopes)}"
    elif shown:
        yield f"These are the last. {_AFTERWARDS}"
    elif found.hits:
        yield "Nothing more at this offset. Call again without one."
    else:
        yield f"No match found: no imported note is left to check. {_AFTERWARDS}"
