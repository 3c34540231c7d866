"""Asking the agent to check the scopes that import has guessed, a page of notes at a time."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from mcp_memory.index.entries import NoteEntry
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
_BODY_CHARS = 1200
_LEAST_SECTION_CHARS = 110
_OUTLINE_CHARS = 1800
_CODE_BLOCK = re.compile(r"(?s)```.*?(?:```|\Z)")
_BEFORE_A_HEADING = re.compile(r"(?m)^(?=#{1,6} )")
_PATH_CHARS = 150
_LISTED_SCOPES = 20

_REQUEST = """\
Import made these notes and guessed their scopes. A note reaches agents only for files in its scope, so one that is \
too wide misleads them, one that is too narrow is lost, and an empty one wastes their attention. First see how the \
repository is laid out. A long note is only outlined here; memory_get, with an active_file in its scope, has all of it.
For each note:
1. Ask what lasting thing it teaches about this project: a cause, a fix, a constraint, a decision, or how something is \
built or run. One such thing is enough to keep it, even if today's code contradicts it; tell the user of that.
2. If there is none, read all of it and retire it. Such are reports of progress, status or deployments, plans, advice \
that would fit any project ("check the logs"), template text, and scraps that need their neighbours. Call \
memory_propose with closes=its id, an active_file in its scope, scope=["."], and the reason as title and body.
3. Otherwise find where an agent would need it, by searching the code for its names. Its scope is each app, service, \
package or main folder that it concerns, with its tests, and no other. A few folders are better than many files. "." \
is right if it concerns the process, the tooling or most parts, or the main code of a repository that is one program.
4. Call memory_propose with active_file=".", rescopes=[its id], that scope, and the reason as title and body. Do so \
too if the guess is right, or you can do no better. One such call takes all the ids that share a scope."""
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
    text = "\n".join(filter(None, [blocks.note_heading(entry), _outline(entry.body)]))
    label = blocks.note_label(entry, ["unreviewed", f"from {source}"])
    return f"{label}\n{blocks.quoted(text)}"


def _outline(body: str) -> str:
    """The start of each section, since a write-up opens with its background and decides further down."""
    if len(body) <= _BODY_CHARS:
        return body
    sections = _BEFORE_A_HEADING.split(_CODE_BLOCK.sub("[code]", body))
    share = max(_BODY_CHARS // len(sections), _LEAST_SECTION_CHARS)
    starts = [one_line(" ".join(section.split()), share) for section in sections if section.strip()]
    return excerpt("\n".join(starts), _OUTLINE_CHARS)


def _closing(found: Found, elsewhere: Counter[str], shown: int, left: int) -> Iterator[str]:
    if left and not shown:
        yield f"No note fits. Call again with max_chars={_ROOMY_CHARS}."
    elif left:
        yield f"{left + elsewhere.total()} more to come. Settle these, then make the same call again."
    elif elsewhere:
        scopes = json.dumps([scope for scope, _ in elsewhere.most_common(_LISTED_SCOPES)], ensure_ascii=False)
        first = "Settle these, then call" if shown else "Call"
        yield one_line(f"{elsewhere.total()} more in other scopes. {first} again with other_files={scopes}")
    elif shown:
        yield f"These are the last. {_AFTERWARDS}"
    elif found.hits:
        yield "Nothing more at this offset. Call again without one."
    else:
        yield f"No match found: no imported note is left to check. {_AFTERWARDS}"
