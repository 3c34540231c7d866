"""A note, with the decisions that the page offers for it."""

from collections.abc import Sequence

from mcp_memory.curator import Curator
from mcp_memory.replies.data import Json
from mcp_memory.text.characters import spelled_out
from mcp_memory.web.views import note
from mcp_memory.web.views.query import Query


def note_with_offer(curator: Curator, given: Query) -> Json:
    with curator.one_look():
        offer = curator.offer(given.get("id", ""))
        readable = offer._replace(needs=_readable(curator, offer.needs), obstacles=_readable(curator, offer.obstacles))
        return note.note(curator, given) | {"offer": readable._asdict()}


def _readable(curator: Curator, messages: Sequence[str]) -> list[str]:
    return [spelled_out(curator.with_titles(message)) for message in messages]
