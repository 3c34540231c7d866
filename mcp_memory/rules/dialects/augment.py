"""Augment: `.augment/rules`, and the older guidelines file."""

from typing import TYPE_CHECKING

from mcp_memory.rules.dialects.base import Dialect, Location, Trigger

if TYPE_CHECKING:
    from mcp_memory.rules.header import Header


def _trigger(header: "Header", key: str) -> Trigger:
    is_automatic = header.word("type") not in ("agent_requested", "auto", "manual")
    return Trigger(header.scope_globs(key), is_automatic=is_automatic)


DIALECT = Dialect(
    name="augment",
    client="Augment",
    locations=(
        Location(".augment/rules", suffixes=(".md",)),
        Location(".augment/guidelines.md"),
        Location(".augment-guidelines"),
    ),
    always=("type", "always_apply"),
    trigger=_trigger,
)
