"""Continue: `.continue/rules`, and the older `.continuerules`."""

from typing import TYPE_CHECKING

from mcp_memory.rules.dialects.base import Dialect, Location, Template, Trigger, by_always_apply

if TYPE_CHECKING:
    from mcp_memory.rules.header import Header


def _trigger(header: "Header", key: str) -> Trigger:
    if header.word("invokable") == "true":
        return Trigger(left_out="`invokable` makes it a prompt")
    # A `regex` is matched against a file's content, which a scope cannot say.
    trigger = by_always_apply(header, key, has_condition=bool(header.word("regex")))
    exclusions = [glob for glob in trigger.globs if glob.text.startswith("!")]
    if not exclusions:
        return trigger
    # An exclusion counts wherever it stands, and alone it excludes from everything.
    inclusions = [glob for glob in trigger.globs if glob not in exclusions]
    everything = exclusions[0]._replace(text="**")
    return Trigger([*(inclusions or [everything]), *exclusions])


DIALECT = Dialect(
    name="continuedev",
    client="Continue",
    locations=(
        Location(".continue/rules", suffixes=(".md",)),
        Location(".continuerules"),
    ),
    scope_key="globs",
    glob_style={"names_float": False, "descendants": False},
    always=("alwaysApply", "true"),
    trigger=_trigger,
    template=Template(".continue/rules/{name}.md", "globs: {list}"),
)
