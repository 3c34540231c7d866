"""Whether a tool call may go ahead. The answer is deny, ask or nothing: never allow."""

import os
import re
from collections.abc import Iterator

from mcp_memory.guards import protection
from mcp_memory.guards.changes import Writing
from mcp_memory.guards.definitions import Action, Guard
from mcp_memory.guards.edit_judge import EditJudge
from mcp_memory.guards.indirect import Indirect
from mcp_memory.guards.matching import is_command
from mcp_memory.guards.requirements import Requirements
from mcp_memory.guards.rulings import BUILT_IN, Locate, Ruling, reason_of
from mcp_memory.repo import trouble_log
from mcp_memory.repo.scope import holds, match
from mcp_memory.shell.calls import UNKNOWN, Call, Script
from mcp_memory.workspace import Workspace

_SIMPLIFY = "Write it as simpler commands, or allow it as it is."
_FAULT = "The guards could not check this call, through a fault that `mcp-memory doctor` shows. Allow it?"


class Judge:
    def __init__(self, workspace: Workspace, guards: list[Guard], locate: Locate) -> None:
        self._workspace = workspace
        self._guards = guards
        self._locate = locate
        self._requirements = Requirements(workspace.repo, guards, locate)
        self._edits = EditJudge(workspace.repo, guards, locate)
        self.faults = self._edits.faults

    def rule(self, script: Script, written: list[str], writing: Writing | None = None) -> Ruling | None:
        """With guards, a fault of our own is no reason to let a call through."""
        question = None
        try:
            for ruling in self._rulings(script, written, writing):
                if ruling.action == Action.DENY:
                    return ruling
                question = question or ruling
        except Exception as error:
            if not self._guards:
                raise
            trouble_log.report_hook_fault(self._workspace.repo, error)
            return question or Ruling(Action.ASK, _FAULT)
        return question

    def _rulings(self, script: Script, written: list[str], writing: Writing | None) -> Iterator[Ruling]:
        protects_memory = self._workspace.config.protect_memory
        indirect = Indirect(script, self._guards, self._workspace.repo.root, protects_memory)
        written = written + indirect.written
        yield from self._on_commands(script, indirect)
        yield from self._edits.rulings(written, writing)
        yield from self._on_unlisted(indirect)
        yield from self._on_unread(script._replace(unread=indirect.unread))
        if protects_memory:
            located = {path: self._locate(path) for path in written}
            if question := protection.question(self._workspace, script.calls + indirect.guessed_calls, located):
                yield Ruling(Action.ASK, question, BUILT_IN)

    def _on_unlisted(self, indirect: Indirect) -> Iterator[Ruling]:
        for folder in filter(None, map(self._locate, indirect.unlisted_folders())):
            for guard in self._guards:
                may_reach = any(not each.prefix or holds(folder.path, each.prefix) for each in guard.edit)
                if may_reach and not guard.judges_content:
                    doubt = f"The command changes more files in {folder} than can be checked."
                    yield Ruling(Action.ASK, f"{reason_of(guard, 'editing some files')} {doubt} {_SIMPLIFY}", guard.id)

    def _on_unread(self, script: Script) -> Iterator[Ruling]:
        """What could not be read may hold anything."""
        if script.unread and (self._guards or self._workspace.config.protect_memory):
            yield Ruling(Action.ASK, f"The command {script.unread}, so the guards cannot check it. {_SIMPLIFY}")
        for guard in self._guards:
            if _may_be_hidden(guard, script):
                doubt = "The command's syntax cannot be read, and it may run that."
                yield Ruling(Action.ASK, f"{reason_of(guard, ' '.join(guard.command))} {doubt} {_SIMPLIFY}", guard.id)

    def _on_commands(self, script: Script, indirect: Indirect) -> Iterator[Ruling]:
        for guard in self._guards:
            guarded: dict[int, list[Call]] = {}
            for position, call in enumerate(script.calls if guard.command else ()):
                candidates = (call, *indirect.started.get(position, ()))
                if found := [each for each in candidates if self._is_guarded(guard, each)]:
                    guarded[position] = found
            for position in self._requirements.unsatisfied(guard, script, list(guarded)):
                yield from (self._on_command(guard, call) for call in guarded[position])

    def _is_guarded(self, guard: Guard, call: Call) -> bool:
        if not call.words or not is_command(call, guard.command):
            return False
        return UNKNOWN in call.cwd or self._is_in_scope(guard, call)

    def _on_command(self, guard: Guard, call: Call) -> Ruling:
        reason = reason_of(guard, " ".join(guard.command))
        holds_everywhere = any(not pattern.prefix for pattern in guard.scope)
        if holds_everywhere or self._is_in_scope(guard, call):
            return Ruling(guard.action, reason, guard.id)
        return Ruling(Action.ASK, f"{reason} The command's folder cannot be told from its text.", guard.id)

    def _is_in_scope(self, guard: Guard, call: Call) -> bool:
        for path in (call.cwd + "/", *_named_paths(guard, call)):
            target = self._locate(path)
            if target and match(guard.scope, target):
                return True
        from mcp_memory.guards.packages import selects

        return selects(self._workspace.repo, call, guard.scope)


def _may_be_hidden(guard: Guard, script: Script) -> bool:
    """Whether text that the grammar stumbled over holds all of the guard's words."""
    if not guard.command or not script.garbled:
        return False
    return all(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", script.garbled) for word in guard.command)


def _named_paths(guard: Guard, call: Call) -> Iterator[str]:
    """The arguments, and the program itself, where they could be paths."""
    words = [word.partition("=")[2] if word.startswith("-") else word for word in call.words[1:]]
    words = [word for word in words if word and word not in guard.command]
    if "/" in call.words[0]:
        words.append(call.words[0])
    for path in map(call.path, words):
        if UNKNOWN not in path and (os.path.lexists(path) or os.path.isdir(os.path.dirname(path))):
            yield path
