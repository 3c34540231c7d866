"""`memory_search` with `source="imported"` and no query: the imported notes whose scopes are still guesses."""

from collections.abc import Sequence

from mcp_memory.answers import pages
from mcp_memory.answers.reply import Reply
from mcp_memory.replies import data, scope_check
from mcp_memory.replies.page import Layout
from mcp_memory.repo.scope import Target
from mcp_memory.search.filters import Filter
from mcp_memory.search.results import Found, Hit
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace


def waiting(
    workspace: Workspace, viewer: Viewer, targets: Sequence[Target], wanted: Filter, max_chars: int, offset: int
) -> Reply:
    """Nothing is recorded here. A note leaves the list when it has been given a scope, so a lost reply loses none."""
    notes = [shown for shown in viewer.at(targets).notes if not shown.state and wanted.keeps(shown.entry)]
    # Neighbours from one file often share a scope, and so one call.
    notes.sort(key=lambda shown: (shown.entry.note.source.imported_from or "", shown.entry.id))
    elsewhere = viewer.guessed_scopes(targets).elsewhere
    found = Found(targets, "", list(map(Hit, notes)), [], troubles=pages.troubles(workspace))
    page = scope_check.render(found, elsewhere, Layout(pages.title(workspace, targets), max_chars, offset))
    return Reply(page.text, lambda: data.search(found, page) | {"other_scopes": list(elsewhere)})
