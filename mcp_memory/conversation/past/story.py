"""Following a conversation turn by turn, and keeping a bounded account of each day in each module."""

import os
from dataclasses import dataclass, field
from datetime import datetime

from mcp_memory.clients.events import Event, Moment
from mcp_memory.clients.past.turns import Act, Turn
from mcp_memory.conversation import arguments, failures, fixes, locations, open_failures
from mcp_memory.conversation.past import words
from mcp_memory.conversation.past.exchanges import Exchange, Shortlist
from mcp_memory.conversation.state import Conversation, Failure
from mcp_memory.conversation.tool_call import ToolCall
from mcp_memory.intake import drafting
from mcp_memory.intake.conversations import Past
from mcp_memory.repo import paths
from mcp_memory.repo.scope import holds
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

_MAX_KEPT = 3  # of each kind of thing, for a module and a day
_MAX_FILES = 200
_MAX_COMMAND_CHARS = 20_000


class Fix(NamedTuple):
    at: datetime
    failure: Failure
    ran_between: list[str]
    exchange: Exchange


@dataclass
class Chapter:
    """One day in one module."""

    at: datetime
    exchanges: Shortlist = field(default_factory=Shortlist)
    corrections: list[Exchange] = field(default_factory=list)  # the first few, and the last
    edited: dict[str, None] = field(default_factory=dict)
    fixes: dict[str, Fix] = field(default_factory=dict)  # by error
    errors: dict[str, str] = field(default_factory=dict)  # each with its command


class Story:
    """Turns that were imported before are followed too, since a new pass may end an old failure."""

    def __init__(self, workspace: Workspace, past: Past, modules: dict[str, str]) -> None:
        """`modules` keeps each path's module from one conversation to the next."""
        self.chapters: dict[tuple[str, str], Chapter] = {}  # by day and module
        self.censor = words.Censor(workspace.repo.root)
        self._workspace = workspace
        self._past = past
        self._modules = modules
        self._conversation = Conversation()
        self._ran_since: dict[str, list[str]] = {}  # by error
        self._exchange = Exchange(workspace.clock())
        self._unplaced = Shortlist()  # talk, which belongs to the work that it leads to
        self._latest_modules: list[str] = []
        self._has_begun = False
        self._has_just_spoken = False

    def follow(self, turn: Turn, at: datetime, is_new: bool) -> None:
        if turn.act == Act.ASKED:
            self._asked(turn, at, is_new)
            return
        if is_new and not self._exchange.is_new:
            self._exchange.at, self._exchange.is_new = at, True
        if turn.act == Act.SAID:
            self._said(words.start_of(turn.text))
            return
        self._has_just_spoken = False
        call = self._tool_call(turn)
        edited = [str(target) for target in call.written if target.path]
        self._conversation.note_edits(edited)
        for path in edited:
            self._exchange.has_edited = True
            chapter = self._working_in(self.module_of(path), at, is_new)
            if len(chapter.edited) < _MAX_FILES:
                chapter.edited[path] = None
        if not self._exchange.worked_in and len(self._exchange.read_in) < _MAX_KEPT:
            self._exchange.read_in |= {self.module_of(str(target)): None for target in call.touched if target.path}
        if turn.act == Act.RAN:
            self._ran(call, at, is_new)

    def end(self) -> None:
        self._close_exchange()
        self._place_talk()

    def module_of(self, path: str) -> str:
        if path not in self._modules:
            target = paths.resolve(self._workspace.repo, path)
            self._modules[path] = drafting.default_scope(self._workspace, target) or "."
        return self._modules[path]

    def _said(self, reply: str) -> None:
        """A hook may make the agent speak again after its summary, which a short afterword does not replace."""
        if not self._has_just_spoken or len(reply) > len(self._exchange.reply):
            self._exchange.reply = reply
        self._has_just_spoken = True

    def _asked(self, turn: Turn, at: datetime, is_new: bool) -> None:
        prompt = words.typed(turn.text)
        self.censor.learn_from(prompt)
        if not prompt or self._past.transcript.is_delegated:
            return
        is_a_correction = self._has_begun and words.is_a_correction(prompt)
        self._exchange.was_corrected = is_a_correction
        self._close_exchange()
        if self._unplaced.kept and self._unplaced.kept[-1].at.date() != at.date():
            self._place_talk()
        self._exchange = Exchange(at, prompt, is_a_correction, is_new)
        self._has_begun = True

    def _close_exchange(self) -> None:
        exchange = self._exchange
        if exchange.worked_in:
            self._latest_modules = list(exchange.worked_in)
        if exchange.is_new and (exchange.prompt or exchange.worked_in):
            self._unplaced.add(exchange)
        if exchange.worked_in or (exchange.is_a_correction and self._latest_modules):
            self._place(self._latest_modules)

    def _place_talk(self) -> None:
        read_in = [module for exchange in self._unplaced.kept for module in exchange.read_in]
        start = self._workspace.repo.relative(self._here(self._past.transcript.folder))
        self._place(self._latest_modules or list(dict.fromkeys(read_in))[:_MAX_KEPT] or [self.module_of(start or ".")])

    def _place(self, modules: list[str]) -> None:
        for exchange in self._unplaced.kept:
            for module in modules:
                self._chapter(module, exchange.at).exchanges.add(exchange)
            # The person said it once, so it is one entry.
            if exchange.is_a_correction:
                self._chapter(modules[0], exchange.at).corrections[_MAX_KEPT:] = [exchange]
        if self._unplaced.left_out:
            for module in modules:
                self._chapter(module, self._unplaced.kept[0].at).exchanges.left_out += self._unplaced.left_out
        self._unplaced = Shortlist()

    def _chapter(self, module: str, at: datetime) -> Chapter:
        return self.chapters.setdefault((at.date().isoformat(), module), Chapter(at))

    def _working_in(self, module: str, at: datetime, is_new: bool) -> Chapter:
        """For an old turn, a chapter that nobody will read."""
        self._exchange.worked_in[module] = None
        if not is_new:
            return Chapter(at)
        return self._chapter(module, at)

    def _here(self, text: str) -> str:
        """As if it had happened in this worktree."""
        return text.replace(self._past.root, self._workspace.repo.root)

    def _tool_call(self, turn: Turn) -> ToolCall:
        cwd = self._here(os.path.normpath(os.path.join(self._past.transcript.folder, turn.cwd)))
        event = Event(Moment.AFTER_TOOL, "", cwd)
        files = tuple(self._here(file) for file in turn.files if file)
        if turn.act == Act.EDITED:
            event = event._replace(writes=files)
        elif turn.act == Act.READ:
            event = event._replace(reads=files)
        else:
            command, output = self._here(turn.text[:_MAX_COMMAND_CHARS]), self._here(failures.trimmed(turn.output))
            event = event._replace(command=command, output=output, succeeded=turn.succeeded)
        return ToolCall(self._workspace.repo, event)

    def _ran(self, call: ToolCall, at: datetime, is_new: bool) -> None:
        self.censor.learn_from_command(call.event.command)
        if all(map(fixes.only_looks, call.script.calls)):
            return
        has_passed = fixes.has_passed(call)
        if has_passed:
            self._passed(call, at, is_new)
        elif has_passed is False:
            self._exchange.has_failed = True
            where = locations.of(call, self._workspace.repo)
            failure = open_failures.note_failure(self._conversation, call, where)
            if failure and failure.error:
                for module in self._modules_of(failure):
                    errors = self._working_in(module, at, is_new).errors
                    if len(errors) < _MAX_FILES:
                        errors[failure.error] = failure.command

    def _passed(self, call: ToolCall, at: datetime, is_new: bool) -> None:
        for failure in fixes.note_pass(self._conversation, call):
            fix = Fix(at, failure, self._ran_since.get(failure.error, []), self._exchange)
            edited_in = list(dict.fromkeys(map(self.module_of, failure.edited)))
            for module in self._modules_of(failure) or edited_in[:_MAX_KEPT] or ["."]:
                chapter = self._working_in(module, at, is_new)
                if len(chapter.fixes) < _MAX_KEPT:
                    chapter.fixes.setdefault(failure.error, fix)
                chapter.errors.pop(failure.error, None)
        names = [arguments.name_of(one) for one in fixes.telling_calls(call.script).values()]
        self._ran_since = {
            failure.error: list(dict.fromkeys(self._ran_since.get(failure.error, []) + names))[-_MAX_KEPT:]
            for failure in self._conversation.failures.values()
        }

    def _modules_of(self, failure: Failure) -> list[str]:
        """The narrowest, so that an error is not found from next door."""
        modules = list(dict.fromkeys(map(self.module_of, failure.locations)))
        narrowest = [one for one in modules if not any(other != one and holds(one, other) for other in modules)]
        return narrowest[:_MAX_KEPT]
