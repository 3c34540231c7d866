"""Amazon Q Developer: `.amazonq/rules`. It has no scopes of its own."""

from mcp_memory.rules.dialects.base import Dialect, Location

DIALECT = Dialect(
    name="amazonq",
    client="Amazon Q",
    locations=(
        Location(".amazonq/rules", suffixes=(".md",)),
        Location("AmazonQ.md"),
    ),
)
