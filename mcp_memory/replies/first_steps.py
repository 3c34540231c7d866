"""The end of `init`: what there is to start from, and the command for each."""

from collections.abc import Iterator
from typing import Any

from mcp_memory.reports.results import StartingPoint, TrialSearch
from mcp_memory.text.characters import one_line
from mcp_memory.text.plurals import counted
from mcp_memory.tuples import NamedTuple

_SHOWN_GUARDS = 3
_WHAT_CHARS = 60
_GUARDS_COMMAND = "mcp-memory init --guards"
_VERBS = {"command": "running", "edit": "editing", "code": "adding"}


class _Source(NamedTuple):
    key: str
    number: int
    label: str
    command: str


def _sources(found: StartingPoint) -> list[_Source]:
    fixes = found.fixes
    fix_noun = "fix" if fixes.explained == 1 else "fixes"
    return [
        _Source(
            "rule_files", found.rule_files, f"{counted(found.rule_files, 'rule file')}, in use now", "mcp-memory lint"
        ),
        _Source(
            "write_ups", found.write_ups, counted(found.write_ups, "write-up"), "mcp-memory import --from markdown"
        ),
        _Source(
            "conversations",
            found.conversations,
            counted(found.conversations, "past conversation"),
            "mcp-memory import --from conversations",
        ),
        _Source(
            "explained_fixes",
            fixes.explained,
            f"{fixes.explained} explained {fix_noun} in the last {counted(fixes.commits, 'commit')}",
            f"in your agent, the MCP prompt: bootstrap {one_line(fixes.folder)}",
        ),
    ]


def _command(search: TrialSearch) -> str:
    return f'mcp-memory search {search.file} "{search.query}"'


def opens_with(reply: str, rule: dict[str, Any]) -> bool:
    """A reply is ordered by scope and by line, so its best hit may stand far down."""
    first = next((line for line in reply.splitlines() if line.startswith("[")), "")
    return first.startswith(f"[{rule['path']}:") and first.endswith("".join(rule["headings"][-1:]))


def render(found: StartingPoint, search: TrialSearch | None) -> str:
    return "\n".join(_lines(found, search))


def _lines(found: StartingPoint, search: TrialSearch | None) -> Iterator[str]:
    present = [source for source in _sources(found) if source.number]
    if present:
        yield "\nFound here:"
    width = max((len(source.label) for source in present), default=0)
    for source in present:
        yield f"  {source.label:{width}}  {source.command}"
    if absent := [source.key.replace("_", " ") for source in _sources(found) if not source.number]:
        names = ", ".join(absent).replace("write ups", "write-ups")
        yield f"None found: {names}."
    if found.guards:
        yield f"Your rules state {counted(len(found.guards), 'guard')}, not installed. To review: {_GUARDS_COMMAND}"
    for guard in found.guards[:_SHOWN_GUARDS]:
        yield f"  against {_VERBS[guard.kind]} `{one_line(guard.what, _WHAT_CHARS)}` ({one_line(guard.source)})"
    if search:
        yield f"Try, from the repository's root: {_command(search)}"
    elif not found.rule_files:
        yield "Write a rule in AGENTS.md, and then try: mcp-memory search ."


def as_data(found: StartingPoint, search: TrialSearch | None) -> dict[str, Any]:
    data: dict[str, Any] = {each.key: {"count": each.number, "command": each.command} for each in _sources(found)}
    data["explained_fixes"] |= {"commits_read": found.fixes.commits, "active_file": found.fixes.folder}
    data["guards"] = {
        "count": len(found.guards),
        "command": _GUARDS_COMMAND,
        "suggested": [guard._asdict() for guard in found.guards],
    }
    data["search"] = search and {**search._asdict(), "command": _command(search)}
    return data
