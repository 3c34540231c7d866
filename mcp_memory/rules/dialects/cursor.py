"""Cursor: `.cursor/rules`, and the older `.cursorrules`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mcp_memory.errors import Unreadable
from mcp_memory.rules.dialects.base import EVERYWHERE, Dialect, Location, Quirk, Template, Trigger, globs_or_on_request

if TYPE_CHECKING:
    from mcp_memory.rules.header import Header


def _trigger(header: "Header", key: str) -> Trigger:
    if header.word("alwaysApply") in ("true", "yes"):
        return Trigger()
    return globs_or_on_request(header, key)


def _quirks(header: "Header") -> Iterator[Quirk]:
    if header.word("alwaysApply") != "true":
        return
    try:
        globs = header.globs("globs")
    except Unreadable:
        return  # the rule applies everywhere, whatever they were meant to say
    # A glob such as `**/*` says the same as alwaysApply.
    if any(glob.text.strip("*/.") for glob in globs):
        cause = f"Cursor lets alwaysApply override the globs, {EVERYWHERE}"
        yield Quirk(header.line("alwaysApply"), cause, "Set it to false, or remove the globs")


DIALECT = Dialect(
    name="cursor",
    client="Cursor",
    locations=(
        Location(".cursorrules"),
        Location(".cursor/rules", suffixes=(".mdc", ".md")),
    ),
    scope_key="globs",
    always=("alwaysApply", "true"),
    trigger=_trigger,
    quirks=_quirks,
    template=Template(".cursor/rules/{name}.mdc", "globs: {commas}\nalwaysApply: false"),
)
