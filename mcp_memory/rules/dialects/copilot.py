"""GitHub Copilot: `.github/copilot-instructions.md` and `.github/instructions`."""

from typing import TYPE_CHECKING

from mcp_memory.rules.dialects.base import Dialect, Location, Template, Trigger, globs_or_on_request

if TYPE_CHECKING:
    from mcp_memory.rules.header import Header

_CODING_AGENT = ("coding-agent", "cloud-agent")  # its old name and its new one


def _trigger(header: "Header", key: str) -> Trigger:
    if any(name in header.word("excludeAgent") for name in _CODING_AGENT):
        return Trigger(left_out="excludeAgent keeps it from coding agents")
    return globs_or_on_request(header, key)


DIALECT = Dialect(
    name="copilot",
    client="Copilot",
    locations=(
        Location(".github/copilot-instructions.md"),
        Location(".github/instructions", suffixes=(".instructions.md",)),
    ),
    scope_key="applyTo",
    glob_style={"paths_float": True, "descendants": False, "ignore_case": True},
    trigger=_trigger,
    misnamed={
        r"\.github/instructions/(?!README).+(?<!\.instructions)\.md": "Copilot loads only *.instructions.md here",
    },
    template=Template(".github/instructions/{name}.instructions.md", 'applyTo: "{commas}"'),
)
