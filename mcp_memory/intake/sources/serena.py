"""Serena's memories: a file for each subject."""

import os
from collections.abc import Iterator

from mcp_memory.intake.sources import agent_pages
from mcp_memory.intake.sources.record import Found, Omission, Reader, SourceFile, SourceListing, listing, names_below
from mcp_memory.intake.write_ups import is_markdown

FOLDER = ".serena/memories"


def _files_in(folder: str) -> SourceListing:
    if os.path.isdir(os.path.join(folder, FOLDER)):
        folder = os.path.join(folder, FOLDER)
    return listing(folder, names_below(folder), is_markdown)


def _read(file: SourceFile) -> Iterator[Found]:
    if file.stem == "memory_maintenance" and "`mem:" in file.text:
        yield Omission("It is Serena's own guide to keeping memories.")
    else:
        yield from agent_pages.read(file)


READER = Reader(_files_in, _read)
