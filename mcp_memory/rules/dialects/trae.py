"""Trae: `.trae/rules`."""

from typing import TYPE_CHECKING

from mcp_memory.rules.dialects.base import Dialect, Location, Template, Trigger, by_always_apply

if TYPE_CHECKING:
    from mcp_memory.rules.header import Header


def _trigger(header: "Header", key: str) -> Trigger:
    # A `scene` ties the rule to an occasion, such as writing a commit message.
    return by_always_apply(header, key, has_condition=bool(header.word("scene")))


DIALECT = Dialect(
    name="trae",
    client="Trae",
    locations=(Location(".trae/rules", suffixes=(".md",)),),
    scope_key="globs",
    always=("alwaysApply", "true"),
    trigger=_trigger,
    template=Template(".trae/rules/{name}.md", "alwaysApply: false\nglobs: {commas}"),
)
