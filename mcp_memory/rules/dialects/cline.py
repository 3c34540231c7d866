"""Cline: `.clinerules`, which is one file or a folder of rules, and `.cline/rules`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mcp_memory.rules.dialects.base import Dialect, Location, Quirk, Template, Trigger, globs_or_always, unquoted_stars

if TYPE_CHECKING:
    from mcp_memory.rules.header import Header


def _trigger(header: "Header", key: str) -> Trigger:
    if header.word(key).replace(" ", "") == "[]":
        return Trigger(is_off=True)
    return globs_or_always(header, key)


def _quirks(header: "Header") -> Iterator[Quirk]:
    field = header.field("paths")
    if field is None:
        return
    yield from unquoted_stars(field, "Cline")
    if not field.globs() and "[" in field.text:
        yield Quirk(field.line, "Cline reads `paths: []` as never", "Add globs, or remove the key")


DIALECT = Dialect(
    name="cline",
    client="Cline",
    locations=(
        Location(".clinerules"),
        Location(".clinerules", suffixes=(".md", ".txt"), not_rules=("workflows", "hooks", "skills")),
        Location(".cline/rules", suffixes=(".md", ".txt")),
    ),
    scope_key="paths",
    glob_style={"names_float": False, "descendants": False},
    trigger=_trigger,
    quirks=_quirks,
    template=Template(".clinerules/{name}.md", "paths: {list}"),
)
