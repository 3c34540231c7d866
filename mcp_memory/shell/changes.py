"""The files that a program changes, going by its arguments. A script's own doings cannot be seen."""

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from mcp_memory.shell import flags, programs
from mcp_memory.shell.calls import UNKNOWN, Call, Feed
from mcp_memory.shell.flags import Arguments

if TYPE_CHECKING:
    from mcp_memory.shell.streams import Streams

_ONLY_REPORT = ("--check", "--diff", "--check-only", "--list-different", "--stat", "--numstat", "--summary")
_NAMES_NO_TARGET = r"ignore|exclude|config|plugin|rule|cache|^-c$"


class ChangedPaths:
    """Of one call. A word with `*` stands for files that are not named one by one."""

    def __init__(self, call: Call, feed: Feed, streams: Callable[[], "Streams"]) -> None:
        self._call = call
        self._feed = feed
        self._streams = streams

    def paths(self) -> tuple[str, ...]:
        program = self._call.program
        words = self._call.words[1:]
        if program == "tar" and words and not words[0].startswith("-"):
            words = (f"-{words[0]}", *words[1:])
        arguments = flags.read(program, words)
        if arguments.only_rehearse:
            return ()
        return tuple(self._call.path(word) for word in self._by(program, arguments) if word)

    def _by(self, program: str, arguments: Arguments) -> list[str]:
        if program == "git":
            return self._by_git(arguments)
        if program in programs.CHANGE_EVERY_OPERAND:
            return arguments.operands
        if program in programs.STREAM_EDITORS:
            return self._by_stream_editor(arguments)
        if program in programs.COPIERS:
            return self._by_copier(program, arguments.operands, arguments)
        if program in programs.PATCHERS:
            return self._by_patch(arguments)
        if program in programs.OUTPUT_FLAGS:
            return self._by_output_flag(program, arguments)
        if program == "dd":
            return [word.removeprefix("of=") for word in arguments.operands if word.startswith("of=")]
        return self._by_formatter(program, arguments)

    def _by_git(self, arguments: Arguments) -> list[str]:
        verb, *operands = arguments.operands or [""]
        if arguments.has("--cached", "--staged") and not arguments.has("--worktree"):
            return []
        if verb in ("apply", "am"):
            if arguments.has(*_ONLY_REPORT) and not arguments.has("--apply"):
                return []
            return self._patched(self._read(operands), arguments)
        if verb == "mv":
            return self._by_copier(verb, operands, arguments)
        if verb == "rm":
            return self._with_matches(operands)
        if verb in ("restore", "checkout", "clean"):
            return self._restored(verb, operands, arguments)
        return []

    def _restored(self, verb: str, operands: list[str], arguments: Arguments) -> list[str]:
        words = self._call.words
        paths = operands
        if "--" in words:
            paths = list(words[words.index("--") + 1 :])
        elif arguments.values("-b", "-B", "--orphan"):
            return []
        elif verb == "checkout":
            paths = [word for word in operands if self._names_something(word)]
        if len(paths) == len(operands) and not arguments.has("--source"):
            # Dropping all uncommitted work is aimed at no file, like `git stash`.
            paths = [word for word in paths if not os.path.lexists(os.path.join(self._call.path(word), ".git"))]
        return self._with_matches([word for word in paths if not word.startswith(":")])

    def _names_something(self, word: str) -> bool:
        return "*" in word or UNKNOWN in word or os.path.lexists(self._call.path(word))

    def _with_matches(self, words: list[str]) -> list[str]:
        """For a program that expands quoted patterns by itself."""
        found = list(words)
        for word in words:
            if "*" in word and UNKNOWN not in word:
                found += self._streams().patterns.expand(word, self._call.cwd)
        return found

    def _by_stream_editor(self, arguments: Arguments) -> list[str]:
        if not arguments.values("--in-place") and "inplace" not in arguments.values("--include"):
            return []
        operands = list(filter(None, arguments.operands))  # macOS wants an empty word after -i
        if not arguments.values("--expression", "--file"):
            operands = operands[1:]  # the script
        return [word for word in operands if self._names_something(word) and not self._is_folder(word)]

    def _is_folder(self, word: str) -> bool:
        return os.path.isdir(self._call.path(word))

    def _by_copier(self, program: str, operands: list[str], arguments: Arguments) -> list[str]:
        folders = [f"{folder}/" for folder in arguments.values("--target-directory")]
        if len(operands + folders) < 2:
            return []
        *sources, target = operands + folders
        changed = []
        if (target.endswith("/") or self._is_folder(target)) and not arguments.has("--no-target-directory"):
            for source in sources:
                name = os.path.basename(source.rstrip("/"))
                copies_contents = name == "." or (program == "rsync" and source.endswith("/"))
                changed.append(os.path.join(target, "*" if copies_contents else name))
        else:
            changed.append(target)
        if program == "mv":
            changed += sources
        return changed

    def _by_output_flag(self, program: str, arguments: Arguments) -> list[str]:
        named = [word for word in arguments.values(programs.OUTPUT_FLAGS[program]) if word != "-"]
        if program == "tar":
            return ["*"] if arguments.has("--extract") else []  # the call's folder has followed -C
        if program == "unzip":
            return [os.path.join(folder, "*") for folder in named or ["."]]
        return named

    def _by_formatter(self, program: str, arguments: Arguments) -> list[str]:
        switch = programs.FORMATTERS.get(program)
        is_switched_on = switch == "" or switch in arguments.operands[:1] or arguments.has(switch or "--write")
        if not arguments.has(*programs.REWRITING_FLAGS) and (not is_switched_on or arguments.has(*_ONLY_REPORT)):
            return []
        given = []
        previous = flags.Argument("")
        for argument in arguments:
            is_a_setting = previous.is_open and re.search(_NAMES_NO_TARGET, previous.flag)
            if not argument.flag and not is_a_setting and self._names_something(argument.value):
                given.append(argument.value)
            previous = argument
        # Which files below a folder it takes is up to its own settings.
        return [os.path.join(word, "*") if self._is_folder(word) else word for word in self._with_matches(given)]

    def _by_patch(self, arguments: Arguments) -> list[str]:
        operands = arguments.operands
        if self._call.program != "patch":
            return self._patched("\n".join(operands) or self._read([]), arguments)
        if named := arguments.values("--output") or operands[:1]:
            return named
        return self._patched(self._read(arguments.values("--input")), arguments)

    def _read(self, names: list[str]) -> str:
        """The named files, or else what the call is fed."""
        reader = self._call._replace(words=("cat", *names))
        return self._streams().text((*self._feed, reader), from_disk=True) or ""

    def _patched(self, patch: str, arguments: Arguments) -> list[str]:
        from mcp_memory.shell import diffs

        folder = "".join(arguments.values("--directory")[-1:])
        if self._call.program == "git" and "diff --git " in patch:
            folder = os.path.join(self._streams().root, folder)
        names = diffs.files_in(patch, "".join(arguments.values("-p", "--strip")[-1:]), arguments.values("--exclude"))
        return [os.path.join(folder, name) for name in names]
