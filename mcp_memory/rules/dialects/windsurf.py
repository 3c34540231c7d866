"""Windsurf, now Devin Desktop: `.windsurf/rules` or `.devin/rules`, and the older `.windsurfrules`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mcp_memory.errors import Unreadable
from mcp_memory.rules.dialects.base import EVERYWHERE, Dialect, Location, Quirk, SizeCap, Template, Trigger, by_mode

if TYPE_CHECKING:
    from mcp_memory.rules.header import Header


def _trigger(header: "Header", key: str) -> Trigger:
    return by_mode(header, key, mode_key="trigger", always="always_on", by_globs="glob")


def _quirks(header: "Header") -> Iterator[Quirk]:
    try:
        has_globs = bool(header.globs("globs"))
    except Unreadable:
        return  # where they set the scope, reading that has reported them
    if has_globs and header.word("trigger") == "always_on":
        cause = f"Windsurf lets always_on override the globs, {EVERYWHERE}"
        yield Quirk(header.line("trigger"), cause, "Write `trigger: glob`")


DIALECT = Dialect(
    name="windsurf",
    client="Windsurf",
    locations=(
        Location(".windsurfrules"),
        Location(".windsurf/rules", suffixes=(".md",)),
        Location(".devin/rules", suffixes=(".md",)),
    ),
    scope_key="globs",
    always=("trigger", "always_on"),
    trigger=_trigger,
    quirks=_quirks,
    size_cap=SizeCap("Windsurf", 12_000),
    template=Template(".windsurf/rules/{name}.md", "trigger: glob\nglobs: {commas}"),
)
