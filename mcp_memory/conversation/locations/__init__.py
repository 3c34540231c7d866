"""Where a failed command worked. A wrong location would show another scope's notes, so a doubtful one is left out."""

import os

from mcp_memory.conversation.failures import trimmed
from mcp_memory.conversation.fixes import only_looks
from mcp_memory.conversation.locations import commands, mentions, rounds, scripts, verdicts
from mcp_memory.conversation.locations.listing import RepoFiles
from mcp_memory.conversation.locations.modules import Modules
from mcp_memory.conversation.tool_call import ToolCall
from mcp_memory.disk.files import is_within
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target, common_ancestor, holds
from mcp_memory.shell.calls import Call

_MAX_LOCATIONS = 20  # of each kind
_MAX_LINE_CHARS = 1000


def of(tool_call: ToolCall, repo: Repo) -> list[Target]:
    """The command's folders, the paths that it was given, the modules that failed, and the files in its output."""
    calls = commands.working(tool_call.script)
    folders = list(dict.fromkeys(call.cwd for call in calls)) or [tool_call.event.cwd]
    lines = [line[:_MAX_LINE_CHARS] for line in trimmed(tool_call.event.output).splitlines()]
    listing = RepoFiles(repo)
    modules = Modules(repo, listing, folders)

    own = _sure_folders(folders, tool_call, repo)
    report = verdicts.read(lines, folders, modules)
    failed = _below(report.failed or rounds.failed_folders(tool_call.event.command, tool_call.script, lines), own)
    suspects = [call for call in _suspects(calls) if call.cwd in own or call.cwd in failed]
    given = commands.given_paths(suspects)
    if failed:
        given = [path for path in given if _overlaps(path, failed)]
    else:
        # No runner has said what failed, so what was asked for has to tell.
        inner = scripts.failed_calls(lines, folders, repo)
        failed = _below(commands.only_folder(calls + inner, own, modules), own)

    bases = mentions.Bases(failed[:_MAX_LOCATIONS], folders, repo.root)
    named = mentions.files_in(report.lines, bases, listing)
    passed = _passed_siblings(given, named)
    given = [path for path in _without_passed_runs(given, suspects, named) if path not in passed]
    found = tool_call.targets(own + given + bases.failed) + tool_call.targets(named)[:_MAX_LOCATIONS]
    return list(dict.fromkeys(found))


def visited(tool_call: ToolCall) -> list[Target]:
    """Every folder and path of the command, however doubtful. They only decide which scopes are named first."""
    calls = commands.working(tool_call.script)
    return tool_call.targets([call.cwd for call in calls] + commands.given_paths(calls))


def _without_passed_runs(given: list[str], calls: list[Call], named: list[str]) -> list[str]:
    """Of paths that one program runs on in turn, the output's files say which failed."""
    blamed = [call for call in calls if any(_overlaps(path, named) for path in commands.given_paths([call]))]
    blamed_programs = {call.program for call in blamed}
    undecided = [call for call in calls if call.program not in blamed_programs]
    kept = commands.given_paths(blamed + undecided)
    return [path for path in given if path in kept]


def _passed_siblings(given: list[str], named: list[str]) -> set[str]:
    """The folders that have no file in the output, beside one that has."""
    folders = set(filter(os.path.isdir, given))
    blamed = {folder for folder in folders if _overlaps(folder, named)}
    parents = set(map(os.path.dirname, blamed))
    return {folder for folder in folders - blamed if os.path.dirname(folder) in parents}


def _suspects(calls: list[Call]) -> list[Call]:
    """Beside a call that builds or tests, one that looks at files or history is not where the failure arose."""
    return [call for call in calls if not only_looks(call)] or calls


def _sure_folders(folders: list[str], tool_call: ToolCall, repo: Repo) -> list[str]:
    """A command that visits several folders side by side may have failed in any, so only their parent is sure."""
    paths = [target.path for target in tool_call.targets(folders)]
    deepest = max(paths, key=len, default="")
    if all(holds(path, deepest) for path in paths):
        return folders
    return [os.path.normpath(repo.absolute(common_ancestor(paths)))]


def _below(found: list[str], folders: list[str]) -> list[str]:
    """Without those that say no more than the command's own folders do."""
    narrower = []
    for folder in dict.fromkeys(found):
        if os.path.isdir(folder) and not any(is_within(own, folder) for own in folders):
            narrower.append(folder)
    return narrower


def _overlaps(path: str, folders: list[str]) -> bool:
    return any(is_within(path, folder) or is_within(folder, path) for folder in folders)
