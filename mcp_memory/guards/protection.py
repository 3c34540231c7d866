"""The built-in guard: rules and memory are people's to change, so an agent's change to them is asked about."""

import os
from collections.abc import Mapping

from mcp_memory.disk.files import is_within
from mcp_memory.repo.repo import MEMORY_FOLDER
from mcp_memory.repo.scope import Target, holds
from mcp_memory.shell.calls import Call
from mcp_memory.workspace import Workspace

# A test holds these to the table of commands.
DECIDING_COMMANDS = (
    "approve",
    "reject",
    "renew",
    "archive",
    "restore",
    "undo",
    "forget",
    "promote",
    "edit",
    "review",
    "ui",
)
DECIDING_FLAGS = {"tidy": ("--tracked",), "init": ("--remove", "--guards"), "profile": ("--edit", "--add", "--set")}


def question(workspace: Workspace, calls: list[Call], written: Mapping[str, Target | None]) -> str | None:
    """`written` has each absolute path, with its target if it lies in the repository."""
    for path, target in written.items():
        if _is_local_memory(workspace, path) or (target and any(_is_memory(workspace, name) for name in target.names)):
            return f"{target or path} holds rules or memory, which people look after. Allow this edit?"
    for call in calls:
        if _is_a_decision(call):
            return f"`mcp-memory {call.words[1]}` is a person's decision about memory. Allow it?"
    return None


def _is_a_decision(call: Call) -> bool:
    if call.program not in ("mcp-memory", "mcp_memory") or len(call.words) < 2:
        return False
    verb = call.words[1]
    flags = {word.partition("=")[0] for word in call.words[2:]}
    if "--help" in flags or (verb == "review" and "--json" in flags):
        return False
    return verb in DECIDING_COMMANDS or not flags.isdisjoint(DECIDING_FLAGS.get(verb, ()))


def _is_local_memory(workspace: Workspace, path: str) -> bool:
    real = os.path.realpath(path)
    if is_within(real, workspace.repo.local_dir):
        return True
    if not path.endswith("profile.md"):
        return False
    from mcp_memory.notes import profile

    return real == os.path.realpath(profile.path())


def _is_memory(workspace: Workspace, path: str) -> bool:
    from mcp_memory.rules.locations import holds_rules

    if holds(MEMORY_FOLDER, path, workspace.repo.ignore_case) or holds_rules(path):
        return True
    # An imported file is a rule too, and so is all that a folder takes with it.
    if os.path.isdir(workspace.repo.absolute(path)):
        return workspace.index.has_rules_below(path)
    return bool(workspace.index.rule_file(path))
