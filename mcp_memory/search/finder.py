"""Answering a search from what is in view: narrow, order, and look further if nothing matches."""

import math
from collections.abc import Sequence

from mcp_memory.index.terms import query_terms, query_words
from mcp_memory.search.bearing import bearings
from mcp_memory.search.filters import Filter, Where
from mcp_memory.search.other_scopes import better_elsewhere
from mcp_memory.search.overview import overview
from mcp_memory.search.ranking import rank
from mcp_memory.search.results import Found, Hit
from mcp_memory.search.shown import View
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace

_JOURNAL_TERMS = 100
_SHORT_QUERY = 6
_UNASKED_COVERAGE = 0.5  # journal entries that nobody asked for must hold half of the query


def find(workspace: Workspace, viewer: Viewer, view: View, query: str, wanted: Filter) -> Found:
    narrowed = _narrowed(view, wanted)
    closest: Sequence[Hit] = ()
    if query:
        hits, closest = rank(workspace, query, narrowed)
    else:
        hits = list(map(Hit, overview(narrowed.rules, narrowed.notes, bearings(workspace, narrowed), workspace.today)))
    found = Found(view.targets, query, hits, [*view.problems, *workspace.config.problems], wanted.is_narrow)
    is_a_miss = bool(query) and not hits
    if query and wanted.source in (Where.ALL, Where.NOTES):
        found = found._replace(elsewhere=better_elsewhere(workspace, viewer, narrowed, query, hits or closest, wanted))
    is_worth_a_look = is_a_miss and not wanted.is_narrow and _journal_may_answer(workspace, view, query)
    if wanted.asks_for_journal or is_worth_a_look:
        found = _with_journal(workspace, viewer, view, found, wanted)
    return found._replace(problems=sorted(set(found.problems)), closest=() if found.hits else closest)


def _narrowed(view: View, wanted: Filter) -> View:
    if not wanted.is_narrow:
        return view
    notes = [shown for shown in view.notes if wanted.keeps(shown.entry)]
    return view.narrowed_to(view.rules if wanted.keeps_rules else [], notes)


def _journal_may_answer(workspace: Workspace, view: View, query: str) -> bool:
    terms = query_terms(query)[-_JOURNAL_TERMS:]
    least = math.ceil(min(_SHORT_QUERY, len(query_words(query))) * _UNASKED_COVERAGE)
    return bool(terms) and workspace.index.text.journal_may_hold(view.source.homes, terms, least)


def _with_journal(workspace: Workspace, viewer: Viewer, view: View, found: Found, wanted: Filter) -> Found:
    days = (wanted.since or "", wanted.until or "")
    journal = _narrowed(viewer.journal(view, days, query_terms(found.query)[-_JOURNAL_TERMS:]), wanted)
    if not found.query:
        newest_first = sorted(journal.notes, key=lambda shown: shown.entry.written_order, reverse=True)
        hits = list(map(Hit, newest_first))
    elif wanted.asks_for_journal:
        hits = rank(workspace, found.query, journal).hits
    else:
        hits = rank(workspace, found.query, journal, _UNASKED_COVERAGE).hits
        found = found._replace(is_from_journal=bool(hits))
    return found._replace(hits=found.hits + hits, problems=found.problems + journal.problems)
