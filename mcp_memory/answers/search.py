"""`memory_search`."""

from collections.abc import Sequence

from mcp_memory.answers import pages
from mcp_memory.answers.reply import Reply
from mcp_memory.errors import Trouble
from mcp_memory.replies import data
from mcp_memory.replies.brief import MAX_CHARS as BRIEF_CHARS
from mcp_memory.replies.page import Layout
from mcp_memory.repo.scope import Target
from mcp_memory.search import finder
from mcp_memory.search.filters import Filter
from mcp_memory.search.named_paths import view_with_named_paths
from mcp_memory.search.shown import ShownNote
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace

_LEAST_CHARS_FOR_A_BRIEF = 800


def search(
    workspace: Workspace,
    viewer: Viewer,
    targets: Sequence[Target],
    query: str,
    wanted: Filter,
    max_chars: int,
    offset: int,
) -> Reply:
    view = view_with_named_paths(workspace.repo, viewer, targets, query)
    found = finder.find(workspace, viewer, view, query, wanted)
    troubles = pages.troubles(workspace)
    if query and not found.hits and workspace.index.text.model_fault:
        troubles.append(Trouble.NO_MODEL)
    found = found._replace(troubles=troubles)
    opening = Reply("")
    is_at_the_start = [target.path for target in targets] == [""] and not (query or offset or wanted.is_narrow)
    if is_at_the_start and max_chars >= _LEAST_CHARS_FOR_A_BRIEF:
        from mcp_memory.answers.prompts import brief

        opening = brief(workspace, viewer, targets[0], min(BRIEF_CHARS, max_chars * 5 // 8))
    layout = Layout(pages.title(workspace, view.targets), max_chars, offset, opening=opening.text)
    page = pages.show(workspace, view, found, layout)
    notes = [hit.shown.entry.id for hit in page.hits if isinstance(hit.shown, ShownNote)]
    reply = Reply(page.text, lambda: data.search(found, page), elsewhere=found.elsewhere)
    if query:
        is_unanswered = not (found.hits or wanted.is_narrow or Trouble.INDEXING in troubles)
        return reply._replace(recalled=notes, is_unanswered=is_unanswered)
    return reply._replace(listed=[*notes, *opening.listed])


def count_if_unanswered(workspace: Workspace, reply: Reply, query: str, target: Target) -> None:
    if not reply.is_unanswered or not workspace.config.stats:
        return
    from mcp_memory.notes import kept_text
    from mcp_memory.notes.counts import Count, Counts, Topic

    other_scope = reply.elsewhere[0].scope if reply.elsewhere else ""
    count = Count(Topic.QUESTION, kept_text.of_question(query), other_scope, str(target))
    Counts(workspace.repo).add([count], workspace.today)
