"""The product's messages, as the page shows them."""

from collections.abc import Iterable

from mcp_memory.curator import Curator
from mcp_memory.text.characters import spelled_out


def readable(curator: Curator, messages: Iterable[str]) -> list[str]:
    """They name notes by title, and nothing in them hides."""
    return [spelled_out(curator.with_titles(message)) for message in messages]
