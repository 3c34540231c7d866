"""The words of an error that every recurrence of it has too."""

from collections.abc import Iterator
from functools import lru_cache

from mcp_memory.text.patterns import LazyPattern

# After another plain word, a word is no unit, prefix or part of a path, so normalising keeps it.
_LASTING_WORD = LazyPattern(r"(?<!\S)[A-Za-z]++ ([A-Za-z]{2,}+)(?!\S)")


def lasting_words(symptom: str) -> Iterator[str]:
    """None where colour codes may hide them."""
    if "\x1b" in symptom:
        return iter(())
    return map(str.lower, _LASTING_WORD.findall(symptom))


@lru_cache(maxsize=2048)
def longest_lasting_word(symptom: str) -> str:
    return max(lasting_words(symptom), key=len, default="")
