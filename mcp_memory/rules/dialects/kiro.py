"""Kiro: `.kiro/steering`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mcp_memory.rules.dialects.base import EVERYWHERE, Dialect, Location, Quirk, Template, Trigger, by_mode

if TYPE_CHECKING:
    from mcp_memory.rules.header import Header


def _trigger(header: "Header", key: str) -> Trigger:
    return by_mode(header, key, mode_key="inclusion", always="always", by_globs="fileMatch")


def _quirks(header: "Header") -> Iterator[Quirk]:
    if header.globs("fileMatchPattern") and header.word("inclusion") in ("", "always"):
        cause = f"Kiro ignores the pattern without `inclusion: fileMatch`, {EVERYWHERE}"
        yield Quirk(header.line("fileMatchPattern"), cause, "Add that line")


DIALECT = Dialect(
    name="kiro",
    client="Kiro",
    locations=(Location(".kiro/steering", suffixes=(".md",)),),
    scope_key="fileMatchPattern",
    key_needs_mode=True,
    always=("inclusion", "always"),
    trigger=_trigger,
    quirks=_quirks,
    template=Template(".kiro/steering/{name}.md", "inclusion: fileMatch\nfileMatchPattern: {list}"),
)
