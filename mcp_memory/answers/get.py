"""`memory_get`."""

from mcp_memory.answers import pages
from mcp_memory.answers.reply import Reply
from mcp_memory.index.entries import NoteEntry
from mcp_memory.notes.decision import DecisionRecord
from mcp_memory.notes.ids import is_id
from mcp_memory.replies import data, decisions, detail
from mcp_memory.repo.scope import Target
from mcp_memory.search import lookup
from mcp_memory.search.labels import Labeller
from mcp_memory.search.results import Hit
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace


def get(workspace: Workspace, viewer: Viewer, target: Target, reference: str, max_chars: int, offset: int) -> Reply:
    reference = reference.strip()
    if reference.startswith("[") and reference.endswith("]"):
        reference = reference[1:-1]
    view = viewer.at([target])
    labeller = Labeller(workspace, view)
    title = pages.title(workspace, [target])
    if is_id(reference):
        note = labeller.detail(lookup.note(viewer, view, reference), viewer)
        history = _history(workspace, note.shown.entry)
        paged = detail.note(title, note, history, max_chars, offset)
        decided = {"decisions": list(map(decisions.as_data, history))}
        return Reply(paged.text, lambda: data.note_in_full(note) | decided | data.paging(*paged), [reference])
    section = lookup.section(workspace.repo, viewer, view, lookup.parse_reference(reference, view))
    [hit] = labeller.labelled([Hit(section.shown)])
    paged = detail.rule(title, section, hit.labels, max_chars, offset)
    return Reply(paged.text, lambda: data.section(section, hit.labels) | data.paging(*paged))


def _history(workspace: Workspace, entry: NoteEntry) -> list[DecisionRecord]:
    return workspace.store.decisions.history(entry.note, entry.place)
