"""The workspace of a personal assistant, such as OpenClaw or Hermes."""

import os
from collections.abc import Iterator

from mcp_memory.disk import files
from mcp_memory.intake.sources import agent_pages
from mcp_memory.intake.sources.record import (
    ForeignMemory,
    Found,
    Reader,
    SourceFile,
    SourceListing,
    listing,
    names_below,
)
from mcp_memory.intake.write_ups import is_markdown

_FOLDERS = ("memory", "memories", ".learnings")


def _files_in(folder: str) -> SourceListing:
    """Its other folders hold the assistant's work, not its memory."""
    if os.path.basename(os.path.abspath(folder)) in _FOLDERS:
        return listing(folder, names_below(folder), is_markdown)
    names = sorted(filter(is_markdown, files.names_in(folder)))
    for inner in _FOLDERS:
        names += [f"{inner}/{name}" for name in names_below(os.path.join(folder, inner))]
    return listing(folder, names, _is_memory)


def _is_memory(name: str) -> bool:
    return name.lower() in ("memory.md", "user.md") or ("/" in name and is_markdown(name))


def _read(file: SourceFile) -> Iterator[Found]:
    for item in agent_pages.read(file):
        if isinstance(item, ForeignMemory):
            item = item._replace(is_from_an_assistant=True)
        yield item


READER = Reader(_files_in, _read)
