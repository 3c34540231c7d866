"""Whether a note in another scope answers a query better than anything in this one."""

from collections.abc import Sequence

from mcp_memory.index.entries import NoteEntry, whole_text
from mcp_memory.index.terms import query_terms, query_words, terms, word_terms
from mcp_memory.search import pointers
from mcp_memory.search.filters import Filter
from mcp_memory.search.results import Hit
from mcp_memory.search.shown import Elsewhere, View
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace

_MAX_TERMS = 60
_LEAD = 1.1  # by which its keyword score must beat the best hit's
_ENOUGH_WORDS = 4
_ENOUGH_SHARE = 0.5


def better_elsewhere(
    workspace: Workspace, viewer: Viewer, view: View, query: str, hits: Sequence[Hit], wanted: Filter
) -> list[Elsewhere]:
    is_for_any_note = wanted == Filter(wanted.source)
    with_the_symptom = pointers.with_the_symptom(viewer, query, view.targets) if is_for_any_note else []
    words = {word_terms(word)[0] for word in query_words(query)}
    here = [hit.shown.entry for hit in hits]
    selection = workspace.index.text.notes_beating(query_terms(query)[-_MAX_TERMS:], here, _LEAD)

    def is_a_match(entry: NoteEntry) -> bool:
        held = len(words.intersection(terms(whole_text(entry))))
        return wanted.keeps(entry) and (held >= _ENOUGH_WORDS or held > _ENOUGH_SHARE * len(words))

    return pointers.first_scopes(with_the_symptom + viewer.elsewhere(selection, view.targets, is_a_match))
