"""Finding credentials in text. Nothing is verified online.

A token is known by its own form (`tokens`). Any other secret is known by what carries it, a name (`named`), a place
in some syntax (`carriers`) or a heading (`columns`), or by its looks and a hint (`nearby`). One judge (`values`)
says whether what they offer is a secret.

Hooks import this package after each failed command, so its patterns are compiled on first use. Every repetition
that can start at many places is bounded, which keeps time linear.
"""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from mcp_memory.notes.credentials.blanking import blanked
from mcp_memory.tuples import NamedTuple

if TYPE_CHECKING:
    from mcp_memory.notes.credentials.values import Suspect

__all__ = ["Credential", "blanked", "by_form", "by_place", "find"]


class Credential(NamedTuple):
    kind: str
    line: int


def find(text: str) -> Credential | None:
    for token in by_form(text):
        return token
    for suspect in by_place(text):
        return Credential(suspect.kind, _line_at(text, suspect.start))
    return None


def by_form(text: str) -> Iterator[Credential]:
    """Those that their own form gives away."""
    # Hooks need only `blanked`, and are spared these tables.
    from mcp_memory.notes.credentials import tokens

    for kind, start in tokens.find(text, _lowered(text)):
        yield Credential(kind, _line_at(text, start))


def by_place(text: str) -> "Iterator[Suspect]":
    """Those that are known by what carries them."""
    from mcp_memory.notes.credentials import carriers, columns, named, nearby, values

    lowered = _lowered(text)
    candidates = chain(
        carriers.candidates(text, lowered),
        named.candidates(text, lowered),
        columns.candidates(text, lowered),
        nearby.candidates(text),
    )
    return filter(values.is_secret, candidates)


def _lowered(text: str) -> str:
    # The only letter whose lower case is longer would shift every position after it.
    return text.replace("İ", "I").lower()


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
