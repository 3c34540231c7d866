"""Gemini CLI: `GEMINI.md`, or the names that its settings give."""

from mcp_memory.rules.dialects.base import Dialect, Imports, Location, Setting

DIALECT = Dialect(
    name="gemini",
    client="Gemini CLI",
    locations=(Location("GEMINI.md"),),
    imports=Imports(hops=5),
    names=Setting((".gemini/settings.json",), ("context.fileName", "contextFileName")),
    lone_file="GEMINI.md",
)
