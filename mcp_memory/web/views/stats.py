"""The Stats tab."""

from mcp_memory.curator import Curator
from mcp_memory.replies.data import Json
from mcp_memory.replies.stats import as_charts
from mcp_memory.web.views.query import Query


def charts(curator: Curator, given: Query) -> Json:
    return as_charts(curator.stats(given.get("since")))
