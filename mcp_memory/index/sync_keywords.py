"""Keeping the keyword index true to the catalog. It catches up when a query needs it.

A write to disk costs several searches, so a few new entries are searched from the catalog's log instead.
"""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import tantivy

from mcp_memory.errors import Trouble
from mcp_memory.index import keywords
from mcp_memory.index.catalog import Catalog
from mcp_memory.index.entries import RuleOrNote
from mcp_memory.index.faults import KeywordFault
from mcp_memory.index.keywords import Keywords
from mcp_memory.index.policy import Policy
from mcp_memory.index.recent import Recent, RecentEntry

FOLDER_NAME = re.compile(r"keywords-[0-9a-f]{8}")
_FACT = "keywords"  # the name of the folder in use
# A full writer starts a new segment, and each one slows every query. A server would not give the memory back.
_COMMAND_WRITER_BYTES = 100_000_000
_MAX_RECENT = 32
_INDEXED_PER_RECENT = 100  # so that they would hardly move the average length, which all scores depend on


class KeywordSync:
    def __init__(self, catalog: Catalog, policy: Policy) -> None:
        self._catalog = catalog
        self._lock_seconds = policy.lock_seconds
        self._writer_bytes = keywords.WRITER_BYTES if policy.is_resident else _COMMAND_WRITER_BYTES
        self._index: tantivy.Index | None = None
        self._name: str | None = None
        self._generation = -1
        self._loaded = b""  # the description of the index as it was last loaded
        self._recent = Recent()

    def current(self, limit: int, homes: Sequence[str] = (), in_journal: bool = False) -> Keywords:
        with keywords.reporting_faults():
            if self._index is None or self._generation != self._catalog.generation:
                self._follow_the_catalog()
            assert self._index is not None
            return Keywords(self._index.searcher(), limit, homes, in_journal, self._recent)

    def _follow_the_catalog(self) -> None:
        # The log is read before the index, so an entry that another process moves meanwhile is not missed.
        news = self._catalog.unindexed()
        recent = None
        if self._open() and len(news) <= _MAX_RECENT and all(is_present for _, is_present in news):
            recent = self._as_recent(news)
        if recent is None:
            self._write()
            self._reload()
            recent = Recent()
        self._recent = recent
        self._generation = self._catalog.generation

    def _as_recent(self, news: list[tuple[int, int]]) -> Recent | None:
        """None if they had better be written."""
        entries = self._recent_entries([row for row, _ in news])
        searcher = self._reload()
        if not entries:
            return Recent()
        if len(entries) * _INDEXED_PER_RECENT > searcher.num_docs:
            return None
        average_length = keywords.average_length(searcher, entries[0].counts)
        return Recent(entries, average_length) if average_length else None

    def _recent_entries(self, rows: list[int]) -> list[RecentEntry]:
        """New rows have higher numbers, so only those after the last known one are read."""
        entries = [entry for entry in self._recent.entries if entry.row in rows]
        if len(entries) < len(rows):
            last = entries[-1].row if entries else 0
            for home, entry in self._catalog.rules_and_notes(only_unindexed=True, after=last):
                entries.append(keywords.recent_entry(home, entry))
        return entries

    def _reload(self) -> tantivy.Searcher:
        assert self._index is not None
        description = b""
        if self._catalog.folder and self._name:
            with contextlib.suppress(OSError):
                description = Path(self._catalog.folder, self._name, "meta.json").read_bytes()
        if not description or description != self._loaded:
            self._index.reload()
            self._loaded = description
        return self._index.searcher()

    def start_afresh(self) -> None:
        self._index = None
        self._name = None
        self._catalog.keep_fact(_FACT, None)

    def _open(self) -> bool:
        """Says whether there is an index to go on with."""
        name = self._catalog.fact(_FACT)
        if not name or not self._catalog.folder:
            return bool(name)
        path = os.path.join(self._catalog.folder, name)
        if not os.path.exists(os.path.join(path, "meta.json")):
            return False
        if name != self._name:
            self._use(name, path)
        return True

    def _use(self, name: str, path: str | None) -> None:
        self._index = tantivy.Index(keywords.schema(), path)
        self._index.config_reader("manual")
        self._name = name
        self._loaded = b""

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        """tantivy allows one writer, so each process writes briefly, under a lock."""
        if not self._catalog.folder:
            yield
            return
        from filelock import FileLock

        lock = FileLock(os.path.join(self._catalog.folder, "keywords.lock"))
        try:
            lock.acquire(self._lock_seconds, poll_interval=0.01)
        except TimeoutError:
            raise KeywordFault(Trouble.CACHE_BUSY, "keyword index is locked") from None
        try:
            yield
        finally:
            lock.release()

    def _write(self) -> None:
        with self._locked():
            self._catalog.notice_others()
            news = self._catalog.unindexed()
            if not self._open():
                self._create()
                self._commit([], self._catalog.rules_and_notes())
                self._catalog.keep_fact(_FACT, self._name)
            elif news:
                # Deleting first makes it harmless to repeat the work of a process that was killed.
                self._commit([row for row, _ in news], self._catalog.rules_and_notes(only_unindexed=True))
            self._catalog.mark_indexed(news)

    def _commit(self, deleted: list[int], added: Iterable[tuple[str, RuleOrNote]]) -> None:
        assert self._index is not None
        writer = self._index.writer(self._writer_bytes, 1)
        for row in deleted:
            writer.delete_documents_by_query(tantivy.Query.term_query(keywords.schema(), "row", row))
        for home, entry in added:
            writer.add_document(keywords.document(home, entry))
        writer.commit()
        writer.wait_merging_threads()

    def _create(self) -> None:
        self._index = None  # Windows cannot delete the files of an open index
        name = f"keywords-{os.urandom(4).hex()}"
        folder = self._catalog.folder
        if not folder:
            self._use(name, None)
            return
        for old in filter(FOLDER_NAME.fullmatch, os.listdir(folder)):
            shutil.rmtree(os.path.join(folder, old), ignore_errors=True)
        os.mkdir(os.path.join(folder, name))
        self._use(name, os.path.join(folder, name))
