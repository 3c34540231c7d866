"""Searching the index's entries by keywords and by meaning. It is reached as `Index.text`."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mcp_memory.config import CurrentConfig
from mcp_memory.embeddings import model_files
from mcp_memory.embeddings.embedder import Embedder
from mcp_memory.errors import Trouble
from mcp_memory.index import keywords, meanings
from mcp_memory.index.cache import Cache
from mcp_memory.index.entries import RuleOrNote, whole_text
from mcp_memory.index.faults import KeywordFault
from mcp_memory.index.keywords import Keywords
from mcp_memory.index.policy import Policy
from mcp_memory.index.recovery import Recovery
from mcp_memory.index.selection import Selection, joined
from mcp_memory.notes.import_ledger import has_conversations
from mcp_memory.repo import trouble_log
from mcp_memory.repo.repo import Repo

T = TypeVar("T")
_NOTES_COMPARED = 12
_MAX_RIVALS = 10
_JOURNAL_PAGE = 200
_ENOUGH_JOURNAL_ENTRIES = 100
_JOURNAL_ENTRIES_BY_MEANING = 2000
_EMBEDDING_BATCH = 32
_MAX_EMBEDDING_THREADS = 4


class TextSearch:
    def __init__(self, repo: Repo, config: CurrentConfig, policy: Policy, recovery: Recovery) -> None:
        self._repo = repo
        self._config = config
        self._policy = policy
        self._recovery = recovery
        self._embedder: Embedder | None = None
        self._logged_fault: str | None = None

    def close(self) -> None:
        meanings.stop_embedders(self._repo)

    # By keywords

    def measure(self, selection: Selection, measure: Callable[[Keywords], T]) -> T:
        """Calls `measure`, perhaps more than once, with a keyword index that holds all of `selection`."""
        in_journal = any(entry.is_logged for entry in selection.notes[:1])

        def read(cache: Cache) -> T:
            if cache.edition == selection.edition:
                results = self._with_keywords(cache, measure, selection.size, selection.homes, in_journal)
                if results:
                    return results[0]
            return measure(keywords.in_memory([*selection.rules, *selection.notes]))

        return self._recovery.read(read)

    def _with_keywords(
        self,
        cache: Cache,
        use: Callable[[Keywords], T],
        limit: int,
        homes: Sequence[str] = (),
        in_journal: bool = False,
    ) -> list[T]:
        """What `use` gives, or nothing if the shared index cannot be had."""
        if self._recovery.trouble and cache.catalog.folder:
            return []
        for is_last_try in (False, True):
            try:
                return [use(cache.keywords.current(limit, homes, in_journal))]
            except KeywordFault as fault:
                if fault.trouble != Trouble.CACHE_DAMAGED or is_last_try:
                    self._recovery.report(fault)
                    break
                trouble_log.record(self._repo, fault.trouble, "the keyword index was rebuilt")
                cache.keywords.start_afresh()
        return []

    def _best_rows(
        self, cache: Cache, terms: list[str], least: int, limit: int, journal_homes: Sequence[str] = ()
    ) -> list[int] | None:
        results = self._with_keywords(cache, lambda index: index.best(terms, least), limit, journal_homes, True)
        return results[0] if results else None

    def notes_beating(self, terms: list[str], rivals: Sequence[RuleOrNote], lead: float) -> Selection:
        """The best notes, in any scope, whose score is `lead` times that of the best of `rivals`."""
        rival_rows = [entry.row for entry in rivals[:_MAX_RIVALS]]

        def beating(index: Keywords) -> list[int]:
            return index.notes_beating(rival_rows, terms, lead)

        def read(cache: Cache) -> Selection:
            results = self._with_keywords(cache, beating, _NOTES_COMPARED)
            rows = results[0] if results else []
            if not rows:
                return Selection()
            found = cache.checked(lambda: cache.catalog.by_rows(rows))
            return found._replace(notes=sorted(found.notes, key=lambda entry: rows.index(entry.row)))

        return self._recovery.read(read)

    def journal_may_hold(self, homes: Sequence[str], terms: list[str], least: int) -> bool:
        """A cheap look, since every search that finds nothing comes here."""

        def read(cache: Cache) -> bool:
            cache.notes.refresh_journal(trusting_past_days=True)
            return cache.notes.has_journal() and self._best_rows(cache, terms, least, 1, homes) != []

        return self._recovery.read(read)

    def journal_at(
        self, homes: Sequence[str], days: tuple[str, str], terms: list[str], count_in: Callable[[Selection], int]
    ) -> Selection:
        """With terms and a long journal only the best matches are read, until enough of them count."""
        seeks_meaning = bool(terms) and has_conversations(self._repo) and self.embedder() is not None

        def read(cache: Cache) -> Selection:
            cache.notes.refresh_journal(days[0])
            rows = cache.catalog.journal_rows(homes, *days)
            size = len(cache.catalog.journal_rows(homes)) if any(days) else len(rows)
            best = None
            if terms and len(rows) > _JOURNAL_PAGE:
                best = self._best_rows(cache, terms, 1, size, homes)
            if best is None:
                found = cache.catalog.by_rows(rows)
            else:
                in_time = set(rows)
                found = _until_enough(cache, [row for row in best if row in in_time], count_in)
                if seeks_meaning:
                    found = joined([found, _embedded_among(cache, in_time - {entry.row for entry in found.notes})])
            return found._replace(homes=homes, size=size, edition=cache.edition)

        return self._recovery.read(read)

    def catch_up(self) -> None:
        self._recovery.read(lambda cache: self._best_rows(cache, [], 1, 0))

    # By meaning

    def embedder(self) -> Embedder | None:
        """None where embeddings are switched off."""
        config = self._config.get()
        if not config.semantic or self._policy.model_seconds is None:
            return None
        folder = self._recovery.read(lambda cache: cache.catalog.folder)
        embedder = meanings.embedder_for(self._repo, config.model, is_kept=folder is not None)
        if embedder is not self._embedder and self._policy.is_resident and folder:
            embedder.later(meanings.backlog(folder, config.model))
        self._embedder = embedder
        return embedder

    def embed_new_entries(self) -> None:
        """In the background. The first pass ends where the catalog did at the time."""
        if self._embedder:
            self._embedder = None
            self.embedder()

    @property
    def model_fault(self) -> str | None:
        """Why the model that the config names is not in use, if it has been tried."""
        return self._embedder.fault if self._embedder else None

    def similarities(self, query: str, entries: Sequence[RuleOrNote], is_needed: bool = True) -> list[float] | None:
        """Cosines, or None. A server waits for the model only when words alone are not enough."""
        embedder = self.embedder()
        if embedder is None or not any(map(meanings.is_embedded, entries)):
            return None
        patience = self._policy.model_seconds or 0
        if self._policy.is_resident and not is_needed:
            patience = 0
        cosines = embedder.similarities(query, list(map(whole_text, entries)), patience)
        if embedder.fault and embedder.fault != self._logged_fault:
            self._logged_fault = embedder.fault
            trouble_log.record(self._repo, Trouble.NO_MODEL, embedder.fault)
        return cosines

    def load_model(self, may_download: bool = False) -> Embedder | None:
        """Waits until the model is ready. None where embeddings are off. Raises `NoModel`."""
        embedder = self.embedder()
        if embedder is None:
            return None
        if may_download:
            model_files.fetch(embedder.model, self._repo.root)
        if not embedder.is_ready(None):
            raise model_files.NoModel(embedder.fault)
        return embedder

    def embed_everything(self, embedder: Embedder) -> tuple[int, Iterator[int]]:
        """The number of batches, and for each as it is done, how many of its embeddings were new."""

        def read(cache: Cache) -> list[str]:
            entries = (entry for _, entry in cache.catalog.rules_and_notes())
            return list(dict.fromkeys(map(whole_text, filter(meanings.is_embedded, entries))))

        texts = self._recovery.read(read)
        batches = [texts[start : start + _EMBEDDING_BATCH] for start in range(0, len(texts), _EMBEDDING_BATCH)]
        return len(batches), _embedded(embedder, batches)


def _embedded(embedder: Embedder, batches: list[list[str]]) -> Iterator[int]:
    with ThreadPoolExecutor(min(_MAX_EMBEDDING_THREADS, os.cpu_count() or 1)) as pool:
        yield from pool.map(embedder.embed_now, batches)


def _embedded_among(cache: Cache, rows: set[int]) -> Selection:
    """An entry may answer a query with which it shares no word."""
    latest = cache.catalog.by_rows(sorted(rows)[-_JOURNAL_ENTRIES_BY_MEANING:])
    return latest._replace(notes=list(filter(meanings.is_embedded, latest.notes)))


def _until_enough(cache: Cache, rows: list[int], count_in: Callable[[Selection], int]) -> Selection:
    pages = []
    count = 0
    for start in range(0, len(rows), _JOURNAL_PAGE):
        page = cache.catalog.by_rows(rows[start : start + _JOURNAL_PAGE])
        pages.append(page)
        count += count_in(page)
        if count >= _ENOUGH_JOURNAL_ENTRIES:
            break
    return joined(pages)
