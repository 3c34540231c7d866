"""Serena's memories: a file for each subject."""

import os

from mcp_memory.intake.sources import agent_pages
from mcp_memory.intake.sources.record import Reader, SourceListing, listing, names_below
from mcp_memory.intake.write_ups import is_markdown

FOLDER = ".serena/memories"


def _files_in(folder: str) -> SourceListing:
    if os.path.isdir(os.path.join(folder, FOLDER)):
        folder = os.path.join(folder, FOLDER)
    return listing(folder, names_below(folder), is_markdown)


READER = Reader(_files_in, agent_pages.read)
