"""The few newest entries, searched beside the keyword index until there are enough to be worth a write to disk."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from mcp_memory.tuples import NamedTuple

# BM25 as tantivy has it.
_K1 = 1.2
_B = 0.75
MAX_TERM_WEIGHT = _K1 + 1  # times its rarity, however often a text has it
_EXACT_LENGTHS = 24
_LENGTH_BITS = 4


class RecentEntry(NamedTuple):
    row: int
    homes: frozenset[str]
    counts: Counter[str]  # by term


class Recent(NamedTuple):
    entries: Sequence[RecentEntry] = ()
    average_length: float = 1  # of the index's own entries, so that scores from both can be compared

    def among(self, homes: Collection[str]) -> "Recent":
        """Without homes, all."""
        if not homes:
            return self
        kept = [entry for entry in self.entries if not entry.homes.isdisjoint(homes)]
        return self._replace(entries=kept)

    def in_rows(self, rows: Collection[int]) -> "Recent":
        return self._replace(entries=[entry for entry in self.entries if entry.row in rows])

    def holder_count(self, term: str) -> int:
        return sum(term in entry.counts for entry in self.entries)

    def holders(self, terms: Sequence[str]) -> dict[int, int]:
        masks = {}
        for entry in self.entries:
            if mask := sum(1 << n for n, term in enumerate(terms) if term in entry.counts):
                masks[entry.row] = mask
        return masks

    def scores(self, rarity: Mapping[str, float], least: int) -> dict[int, float]:
        """For those that hold at least `least` of the terms."""
        found = {}
        for row, _, counts in self.entries:
            held = [term for term in rarity if term in counts]
            if held and len(held) >= least:
                damping = _K1 * (1 - _B + _B * _as_stored(counts.total()) / self.average_length)
                found[row] = sum(rarity[term] * (_K1 + 1) * counts[term] / (counts[term] + damping) for term in held)
        return found


def _as_stored(length: int) -> int:
    """tantivy keeps a length in one byte, and so rounds a long one down."""
    excess = length - _EXACT_LENGTHS
    if excess <= 0:
        return length
    lost_bits = max(0, excess.bit_length() - _LENGTH_BITS)
    return _EXACT_LENGTHS + (excess >> lost_bits << lost_bits)
