"""BM25 over a tantivy index, for the entries at some homes."""

import contextlib
import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import cast

import tantivy
from tantivy import Occur, Query

from mcp_memory.errors import Trouble
from mcp_memory.index.entries import NoteEntry, RuleEntry, RuleOrNote
from mcp_memory.index.faults import KeywordFault
from mcp_memory.index.recent import MAX_TERM_WEIGHT, Recent, RecentEntry
from mcp_memory.index.terms import terms as terms_of

WRITER_BYTES = 15_000_000
_EXACT_BITS = 23  # a score is a 32-bit float
_EVERYWHERE = "*"  # counts documents as BM25 does, with the deleted ones
_NOTES = "notes"  # the home that all notes share
_AVERAGE_LENGTH = re.compile(r'"value": *([\d.]+),\s*"description": *"avgdl')
_NONE_RECENT = Recent()
_CANNOT_WRITE = ("No space left", "Read-only file system", "Permission denied", "Disk quota", "File too large")


@cache
def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("row", indexed=True, fast=True)
    builder.add_text_field("home", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("text", tokenizer_name="whitespace", index_option="freq")
    return builder.build()


def document(home: str, entry: RuleOrNote) -> tantivy.Document:
    written = tantivy.Document()
    written.add_unsigned("row", entry.row)
    for term in _home_terms(home, entry):
        written.add_text("home", term)
    written.add_text("text", " ".join(_indexed_terms(entry)))
    return written


def recent_entry(home: str, entry: RuleOrNote) -> RecentEntry:
    return RecentEntry(entry.row, frozenset(_home_terms(home, entry)), Counter(_indexed_terms(entry)))


def average_length(searcher: tantivy.Searcher, terms: Iterable[str]) -> float | None:
    """tantivy tells it only in explaining a score, so the index must hold one of `terms`."""
    for term in terms:
        query = _term(term, "freq")
        for _, address in searcher.search(query, 1, count=False).hits:
            if found := _AVERAGE_LENGTH.search(query.explain(searcher, address).to_json()):
                return float(found[1])
    return None


def _home_terms(home: str, entry: RuleOrNote) -> list[str]:
    is_logged = isinstance(entry, NoteEntry) and entry.is_logged
    terms = [_home_term(home, is_logged), _EVERYWHERE]
    if isinstance(entry, NoteEntry) and not is_logged:
        terms.append(_NOTES)
    return terms


def _indexed_terms(entry: RuleOrNote) -> list[str]:
    """The nearest heading counts twice, since it says what the text is about."""
    if not isinstance(entry, RuleEntry):
        return terms_of(f"{entry.heading}\n{entry.heading}\n{entry.body}")
    name = entry.file.path.rpartition("/")[2].partition(".")[0]
    topic = "" if name.isupper() else name
    return terms_of("\n".join([topic, entry.heading, *entry.passage.headings[-1:], entry.body]))


def _home_term(home: str, in_journal: bool) -> str:
    """The journal has homes of its own, so that a year of it costs other searches nothing."""
    # A collision only adds candidates, which the scope filter then drops.
    checksum = zlib.crc32(home.casefold().encode("utf-8", "replace"))
    return f"journal{checksum:x}" if in_journal else f"{checksum:x}"


@contextlib.contextmanager
def reporting_faults() -> Iterator[None]:
    """tantivy raises `ValueError` for every fault, and for a panic a class that cannot be imported."""
    try:
        yield
    except OSError as error:
        raise KeywordFault(Trouble.CACHE_UNWRITABLE, f"keyword index: {error.strerror}") from error
    except BaseException as error:
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        for cause in _CANNOT_WRITE:
            if cause in str(error):
                raise KeywordFault(Trouble.CACHE_UNWRITABLE, f"keyword index: {cause}") from error
        raise KeywordFault(Trouble.CACHE_DAMAGED, "keyword index") from error


def in_memory(entries: Iterable[RuleOrNote]) -> "Keywords":
    """An index of just these entries, for when the shared one cannot be used."""
    index = tantivy.Index(schema())
    index.config_reader("manual")
    writer = index.writer(WRITER_BYTES, 1)
    for entry in entries:
        writer.add_document(document("", entry))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()
    return Keywords(searcher, searcher.num_docs)


class Keywords:
    """Results are by row."""

    def __init__(
        self,
        searcher: tantivy.Searcher,
        limit: int,
        homes: Sequence[str] = (),
        in_journal: bool = False,
        recent: Recent = _NONE_RECENT,
    ) -> None:
        """Without homes, all entries are searched."""
        self._searcher = searcher
        self._limit = limit
        self._homes = [_home_term(home, in_journal) for home in homes]
        self._recent = recent

    def known(self, terms: list[str]) -> list[str]:
        return [term for term in terms if self._holder_count("text", term) or self._recent.holder_count(term)]

    def holders(self, terms: list[str]) -> dict[int, int]:
        """For each row, a mask in which bit n says that it holds term n."""
        masks = self._recent.among(self._homes).holders(terms)
        for start in range(0, len(terms), _EXACT_BITS):
            batch = terms[start : start + _EXACT_BITS]
            bits = [Query.const_score_query(_term(term, "basic"), 2.0**n) for n, term in enumerate(batch)]
            for row, mask in self._search(bits, 1).items():
                masks[row] = masks.get(row, 0) | int(mask) << start
        return masks

    def scores(self, rarity: dict[str, float], least: int = 1) -> dict[int, float]:
        """BM25, with the caller's rarity of each term in place of the index's."""
        indexed = self._search(list(self._weighted(rarity).values()), least)
        return indexed | self._recent.among(self._homes).scores(rarity, least)

    def best(self, terms: list[str], least: int = 1) -> list[int]:
        """The rows that hold at least `least` of `terms`, best first."""
        if not self._recent.entries:
            return list(self._search([_term(term, "freq") for term in terms], least))
        return self._best_of(self.scores(self._rarities(terms), least))

    def notes_beating(self, rivals: Sequence[int], terms: list[str], lead: float) -> list[int]:
        """The notes, at any home, that score over `lead` times what the best of `rivals` does. The best come first."""
        rarity = self._rarities(terms)
        weighted = self._weighted(rarity)
        rival_scores = self._recent.in_rows(rivals).scores(rarity, 1)
        if rivals:
            rival_scores |= self._found(_adding(_in_rows(rivals), weighted.values()))
        bar = lead * max(rival_scores.values(), default=0)

        # Only the holders of a rare term are scored, so a large store takes little longer than a small one.
        common = _too_common_to_reach(bar, rarity)
        rare = [query for term, query in weighted.items() if term not in common]
        scores = self._recent.among([_NOTES]).scores(rarity, 1)
        if rare:
            holders = _all_of(_at_homes((_NOTES,)), _any_of(rare))
            scores |= self._found(_adding(holders, [weighted[term] for term in common]))
        return self._best_of({row: score for row, score in scores.items() if score > bar and row not in rivals})

    def _best_of(self, scores: dict[int, float]) -> list[int]:
        return sorted(scores, key=lambda row: -scores[row])[: self._limit]

    def _rarities(self, terms: list[str]) -> dict[str, float]:
        everything = self._holder_count("home", _EVERYWHERE) + len(self._recent.entries)
        rarity = {}
        for term in terms:
            rarity[term] = rarity_of(self._holder_count("text", term) + self._recent.holder_count(term), everything)
        return rarity

    def _weighted(self, rarity: dict[str, float]) -> dict[str, Query]:
        queries = {}
        with reporting_faults():
            everything = self._searcher.doc_freq("home", _EVERYWHERE)
            for term, wanted in rarity.items():
                own = rarity_of(self._searcher.doc_freq("text", term), everything)
                queries[term] = Query.boost_query(_term(term, "freq"), wanted / own)
        return queries

    def _holder_count(self, field: str, term: str) -> int:
        with reporting_faults():
            return self._searcher.doc_freq(field, term)

    def _search(self, wanted: list[Query], least: int) -> dict[int, float]:
        if not wanted:
            return {}
        query = _any_of(wanted, least)
        if self._homes:
            query = _all_of(_at_homes(tuple(self._homes)), query)
        return self._found(query)

    def _found(self, query: Query) -> dict[int, float]:
        if not self._limit:
            return {}
        with reporting_faults():
            hits = self._searcher.search(query, self._limit, count=False).hits
            if not hits:
                return {}
            scores, addresses = zip(*hits, strict=True)
            found = self._searcher.fast_field_values("row", list(addresses))
        return dict(zip(cast("list[int]", found), scores, strict=True))


def _too_common_to_reach(score: float, rarity: dict[str, float]) -> list[str]:
    """The most terms that together could not give any text more than `score`."""
    common = []
    for term in sorted(rarity, key=rarity.__getitem__):
        score -= MAX_TERM_WEIGHT * rarity[term]
        if score < 0:
            break
        common.append(term)
    return common


def rarity_of(holders: int, population: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (population - holders + 0.5) / (holders + 0.5))


@lru_cache(maxsize=8)
def _at_homes(homes: tuple[str, ...]) -> Query:
    """Like `_in_rows`, it adds nothing to a score."""
    return Query.const_score_query(_any_of([Query.term_query(schema(), "home", home, "basic") for home in homes]), 0.0)


def _in_rows(rows: Sequence[int]) -> Query:
    return Query.const_score_query(_any_of([Query.term_query(schema(), "row", row) for row in rows]), 0.0)


def _all_of(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def _adding(query: Query, extras: Iterable[Query]) -> Query:
    """They add to the score of its matches. One by one, since tantivy would score every holder of a union."""
    for extra in extras:
        query = Query.boolean_query([(Occur.Must, query), (Occur.Should, extra)])
    return query


def _term(term: str, detail: str) -> Query:
    return Query.term_query(schema(), "text", term, detail)


def _any_of(queries: list[Query], least: int = 1) -> Query:
    clauses = [(Occur.Should, query) for query in queries]
    if least <= 1:
        return Query.boolean_query(clauses)
    return Query.boolean_query(clauses, minimum_number_should_match=least)
