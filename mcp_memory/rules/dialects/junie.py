"""JetBrains Junie: `.junie`. It has no scopes of its own."""

from mcp_memory.rules.dialects.base import Dialect, Location

DIALECT = Dialect(
    name="junie",
    client="Junie",
    locations=(
        Location(".junie/AGENTS.md", replaces=".junie/guidelines.md"),
        Location(".junie/guidelines.md"),
        Location(".junie/playbook.md"),
        Location(".junie/rules", suffixes=(".md",)),
        Location(".junie/guidelines", suffixes=(".md",)),
    ),
)
