"""What a command line says about where it works: its paths, and the modules that it selects."""

import os
from itertools import pairwise

from mcp_memory.conversation.locations.modules import Modules
from mcp_memory.disk.files import is_within
from mcp_memory.shell.calls import UNKNOWN, Call, Script
from mcp_memory.shell.selectors import BuildTool, selected

_EXCLUDING_FLAGS = ("--deselect", "--exclude", "--ignore", "--ignore-pattern", "--testPathIgnorePatterns")


def working(script: Script) -> list[Call]:
    """The calls that do something, in a folder that is known."""
    found = []
    for call in script.calls:
        if call.words and call.program not in ("cd", "pushd") and UNKNOWN not in call.cwd:
            found.append(call)
    return found


def given_paths(calls: list[Call]) -> list[str]:
    found = []
    for call in calls:
        chosen = [name for _, name in selected(call)]
        for before, word in pairwise(call.words):
            if before in _EXCLUDING_FLAGS or word in chosen:
                continue
            if "/" in word or os.sep in word:
                found.append(call.path(word.partition("::")[0].removesuffix("/...")))
    return [path for path in found if UNKNOWN not in path and os.path.exists(path)]


def only_folder(calls: list[Call], folders: list[str], modules: Modules) -> list[str]:
    """The one folder, other than `folders`, that the calls select or move to. Of several, any might have passed."""
    found = {call.cwd for call in calls}.difference(folders)
    for call in calls:
        for tool, name in selected(call):
            folder = _folder_of(call, tool, name, modules)
            if folder is None:
                return []  # a pattern, perhaps, which selects others too
            found.add(folder)
    deepest = max(found, key=len, default=None)
    if deepest is None or not all(is_within(deepest, folder) for folder in found):
        return []
    return [deepest]


def _folder_of(call: Call, tool: BuildTool, name: str, modules: Modules) -> str | None:
    if tool is BuildTool.MAVEN and ":" in name:
        return modules.folder_of(tool, name.rpartition(":")[2])
    if tool is BuildTool.MAVEN or name.startswith("./"):
        return _existing(call, name)
    if tool is BuildTool.NODE:
        return modules.folder_of(tool, name) or _existing(call, name)
    return modules.folder_of(tool, name)


def _existing(call: Call, name: str) -> str | None:
    folder = call.path(name)
    if UNKNOWN in folder or not os.path.isdir(folder):
        return None
    return folder
