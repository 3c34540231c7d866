"""`memory_search` with `source="imported"` alone: the imported notes whose scopes are still guesses."""

from collections.abc import Sequence

from mcp_memory.answers import pages
from mcp_memory.answers.reply import Reply
from mcp_memory.errors import Refusal
from mcp_memory.replies import data, scope_check
from mcp_memory.replies.page import Layout
from mcp_memory.repo.scope import Target
from mcp_memory.search.results import Found, Hit
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace


def waiting(
    workspace: Workspace, viewer: Viewer, targets: Sequence[Target], may_propose: bool, max_chars: int, offset: int
) -> Reply:
    """Nothing is recorded here. A note leaves the list when it has been given a scope, so a lost reply loses none."""
    if not may_propose:
        raise Refusal("This server runs with --read-only, so it cannot change a scope. Tell the user.")
    guessed, elsewhere = viewer.guessed_scopes(targets)
    view = viewer.at(targets)
    notes = [shown for entry in guessed if (shown := view.note(entry.id)) and not shown.state]
    # Neighbours from one file often share a scope, and so one call.
    notes.sort(key=lambda shown: (shown.entry.note.source.imported_from or "", shown.entry.id))
    found = Found(targets, "", list(map(Hit, notes)), [], troubles=pages.troubles(workspace))
    page = scope_check.render(found, elsewhere, Layout(pages.title(workspace, targets), max_chars, offset))
    return Reply(page.text, lambda: data.search(found, page) | {"other_scopes": list(elsewhere)})
