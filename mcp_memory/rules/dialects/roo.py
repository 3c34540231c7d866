"""Roo Code: `.roo/rules`, and the older `.roorules`. Each mode has its own as well; `code` is the one that edits."""

from mcp_memory.rules.dialects.base import Dialect, Location

_TEXT = (".md", ".mdc", ".txt", ".xml")

DIALECT = Dialect(
    name="roo",
    client="Roo Code",
    locations=(
        Location(".roo/rules", suffixes=_TEXT, replaces=".roorules"),
        Location(".roo/rules-code", suffixes=_TEXT, replaces=".roorules-code"),
        Location(".roorules"),
        Location(".roorules-code"),
    ),
    left_out={".roo/rules-": "Roo Code loads it only in that mode"},
)
