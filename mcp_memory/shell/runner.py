"""Following a command's words, in whichever shell they were written: wrappers, builtins and scripts inside scripts."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from mcp_memory.shell import calls, programs
from mcp_memory.shell.budget import Budget, TooIntricate
from mcp_memory.shell.calls import Call, Feed, Script, Shell, Succeeded
from mcp_memory.shell.state import ShellState, short_flags

if TYPE_CHECKING:
    from mcp_memory.shell.streams import Streams

_MAX_NESTED_SCRIPTS = 5
_WORDS_PER_STEP = 10
_FOLDER_LOOKUPS_PER_STEP = 20
_TOO_DEEP = "is nested too deeply"
_STARTS_A_COMMAND = frozenset({"-exec", "-execdir", "-ok", "-okdir", "-delete", "-x", "-X", "--exec", "--exec-batch"})
_SHELL_FLAGS_WITH_A_VALUE = ("--rcfile", "--init-file")

Reader = Callable[["Runner", Shell, str, Succeeded], Succeeded]


class Runner:
    """Each method takes the calls known to have succeeded, and returns those that have if its own part succeeds."""

    def __init__(self, cwd: str, root: str, read: Reader) -> None:
        """`read` walks a script's syntax, and hands each command in it to `run`."""
        self.calls: list[Call] = []
        self.garbled: list[str] = []
        self.root = root
        self.budget = Budget()
        self.shell = ShellState(cwd)
        self.output: Feed = ()  # of the latest command
        self.files: dict[str, Feed] = {}  # what the command has put into them
        self._read = read
        self._known_paths: set[str] = set()
        self._nesting = 0

    @cached_property
    def streams(self) -> "Streams":
        from mcp_memory.shell.streams import Streams

        return Streams(self.root, self.budget, self.files)

    def finish(self, work: Callable[[], Succeeded]) -> Script:
        """Where `work` cannot go on, the script has the calls so far, and the reason."""
        try:
            sure = work()
        except TooIntricate as error:
            return Script(self.calls, frozenset(), unread=str(error))
        except RecursionError:
            return Script(self.calls, frozenset(), unread=_TOO_DEEP)
        return Script(self.calls, sure, garbled="\n".join(self.garbled))

    def script(self, text: str, after: Succeeded, shell: Shell = Shell.BASH) -> Succeeded:
        if self._nesting >= _MAX_NESTED_SCRIPTS:
            raise TooIntricate(_TOO_DEEP)
        self._nesting += 1
        sure = self._read(self, shell, text, after)
        self._nesting -= 1
        return sure

    def script_apart(self, text: str, call: Call, shell: Shell = Shell.BASH) -> Succeeded:
        """In a process of its own, which `call` starts."""
        cwd, options = self.shell.cwd, self.shell.options
        self.shell.cwd = call.cwd
        self.shell.options = frozenset({"pipefail"}).intersection(call.words)
        sure = self.script(text, call.after, shell)
        self.shell.cwd, self.shell.options = cwd, options
        return sure

    def run(self, words: tuple[str, ...], cwd: str, after: Succeeded, feed: Feed = ()) -> Succeeded:
        wrapped = calls.unwrapped(words)
        own_words = words[: len(words) - len(wrapped)]
        call = Call(words, calls.effective_folder(own_words, cwd), after)
        program = call.program
        if not wrapped and programs.may_change_files(program, words):
            from mcp_memory.shell.changes import ChangedPaths

            self.budget.spend(len(words) / _WORDS_PER_STEP, chars=len(words) * max(map(len, (call.cwd, *words))))
            call = call._replace(writes=ChangedPaths(call, feed, lambda: self.streams).paths())
        sure = after | {len(self.calls)}
        self.add(call)

        if program == "xargs" or (program in programs.REPEATERS and not _STARTS_A_COMMAND.isdisjoint(words)):
            return sure | self._repeat(call, feed)
        if wrapped:
            return sure | self.run(wrapped, call.cwd, after, feed)
        sure |= self._follow(call, feed)
        self.output = (*feed, call)
        if program == "tee":
            self.files.update(dict.fromkeys(call.writes, feed))
        return sure

    def add(self, call: Call) -> None:
        """A call is charged for what guards and delivery will do with it, so that no later step can stall."""
        words = call.words
        # Each word may be joined to the folder, and to another word, as in `cp a b folder/`.
        longest = max(map(len, words), default=0)
        joined_chars = len(words) * (len(call.cwd) + longest)
        self.budget.spend(1 + len(words) / _WORDS_PER_STEP, chars=joined_chars)
        for path in {call.cwd, *call.reads, *call.writes} - self._known_paths:
            # Placing a path in the repository may resolve each folder above it.
            depth = path.removeprefix(self.root).count(os.sep)
            self.budget.spend(1 + depth**2 / _FOLDER_LOOKUPS_PER_STEP)
            self._known_paths.add(path)
        self.calls.append(call)

    def _repeat(self, call: Call, feed: Feed) -> Succeeded:
        from mcp_memory.shell import repeats

        sure = call.after
        for each in repeats.run_by(call, feed, self.streams):
            sure |= self.run(each.words, each.cwd, call.after)
        self.output = (call,) if call.program == "find" else ()
        return sure

    def _follow(self, call: Call, feed: Feed) -> Succeeded:
        """What a builtin or another shell does."""
        program = call.program
        if program in ("cd", "pushd"):
            self.shell.cd(call.words, call.cwd)
        elif program == "popd":
            self.shell.popd(call.cwd)
        elif program == "set":
            self.shell.set_options(call.words)
        elif program == "eval":
            return self.script(" ".join(call.words[1:]), call.after)
        elif program in ("source", ".") and call.words[1:]:
            return self.script(self._script_in(call.words[1], call, feed), call.after)
        elif program in programs.SHELLS:
            return self._start_shell(call, feed)
        elif program.lower() in programs.WINDOWS_SHELLS:
            from mcp_memory.shell.windows import launch

            return launch.start_shell(self, call, feed)
        elif self.files and "/" in call.words[0] and call.path(call.words[0]) in self.files:
            return self.script_apart(self._script_in(call.words[0], call, feed), call)
        return call.after

    def _start_shell(self, call: Call, feed: Feed) -> Succeeded:
        position = _first_operand(call.words)
        letters = "".join(short_flags(call.words[:position]))
        operands = call.words[position:]
        if "n" in letters:
            return call.after  # it only checks the syntax
        if "c" in letters and operands:
            text, *values = operands
            self.shell.variables.update({str(number): value for number, value in enumerate(values)})
            self.shell.variables["@"] = " ".join(values[1:])
        elif operands and "s" not in letters:
            text = self._script_in(operands[0], call, feed)
        else:
            text = self._script_in("-", call, feed)
        return self.script_apart(text, call) if text else call.after

    def _script_in(self, name: str, call: Call, feed: Feed) -> str:
        """Only text that stands in the command itself is read, not a script on disk."""
        if name not in ("-", "/dev/stdin"):
            feed = self.files.get(call.path(name), ())
        if not feed:
            return ""
        return self.streams.text(feed) or ""


def _first_operand(words: tuple[str, ...]) -> int:
    """Of a shell, whose -o takes a value."""
    position = 1
    while position < len(words) and words[position].startswith(("-", "+")):
        word = words[position]
        if word in _SHELL_FLAGS_WITH_A_VALUE or (word.endswith(("o", "O")) and not word.startswith("--")):
            position += 1
        position += 1
    return position
