"""Google Antigravity: `.agents/rules`, and the older `.agent/rules`. Its frontmatter is Windsurf's."""

from mcp_memory.rules.dialects import windsurf
from mcp_memory.rules.dialects.base import Dialect, Location, Template

DIALECT = Dialect(
    name="antigravity",
    client="Antigravity",
    locations=(
        Location(".agents/rules", suffixes=(".md",)),
        Location(".agent/rules", suffixes=(".md",)),
    ),
    scope_key="globs",
    trigger=windsurf.DIALECT.trigger,
    template=Template(".agents/rules/{name}.md", "trigger: glob\nglobs: {commas}"),
)
