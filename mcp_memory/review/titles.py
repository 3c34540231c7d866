"""Naming notes by their titles, in messages that give their ids."""

import re

from mcp_memory.notes.record import ID_PATTERN
from mcp_memory.text.characters import one_line, spelled_out
from mcp_memory.workspace import Workspace

# An id stays as it is within a command or a file's name.
_MENTION = re.compile(rf"`[^`]*`|(?<![\w/\\-])(?P<id>{ID_PATTERN})(?![\w/\\-]|\.\w)")


def with_titles(workspace: Workspace, text: str) -> str:
    def named(mention: re.Match[str]) -> str:
        if not mention["id"]:
            return mention[0]
        found = workspace.index.note(mention["id"], even_if_deleted=True).records(workspace.today)
        if not found:
            return mention[0]
        return f"“{spelled_out(one_line(found[0].entry.note.title))}”"

    return _MENTION.sub(named, text)
