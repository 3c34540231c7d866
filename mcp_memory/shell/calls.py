"""One run of one program, and the wrappers that only start another."""

import os
import re
from enum import StrEnum
from itertools import takewhile

from mcp_memory.tuples import NamedTuple

UNKNOWN = "\0"  # stands in a word for what only the shell can know
AND_MORE = f"{UNKNOWN}**"  # after a folder: more of its files, which were too many to list
MOVES = ("cd", "pushd", "popd")  # in a parsed script, whatever its shell calls them

_NAMES_OF_MOVES = r"(?i)\b(?:cd|chdir|pushd|popd|(?<!-)sl|(?:set|push|pop)-location)\b"
_MAX_ROUNDS = 50
_WINDOWS_EXTENSIONS = (".exe", ".cmd", ".bat")
# Each wrapper, with its flags that take a value.
_WRAPPERS = {
    "builtin": (),
    "bundle exec": (),
    "bunx": (),
    "command": (),
    "doas": ("-u", "-C"),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "exec": ("-a",),
    "nice": ("-n",),
    "nohup": (),
    "npm exec": (),
    "npx": ("-p", "--package"),
    "pipenv run": (),
    "pipx run": (),
    "pnpm dlx": (),
    "pnpm exec": (),
    "poetry run": (),
    "setsid": (),
    "stdbuf": ("-i", "-o", "-e"),
    "sudo": ("-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "--user", "--group", "--chdir"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
    "uv run": ("--with", "--directory", "--project", "--package", "--extra", "--group", "--env-file", "-p", "--python"),
    "uvx": ("--from", "--with", "-p", "--python"),
    "watch": ("-n",),
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-E", "-s", "-a", "-J", "--max-args", "--max-procs", "--arg-file"),
    "yarn exec": (),
}
_RUN_WHAT_FOLLOWS_DASHES = ("aws-vault", "op", "doppler", "dotenv", "mise", "asdf", "infisical")
# The flags with which a program moves to another folder.
_FOLDER_FLAGS = {
    "bun": ("--cwd",),
    "cargo": ("-C",),
    "env": ("-C", "--chdir"),
    "git": ("-C",),
    "go": ("-C",),
    "make": ("-C", "--directory"),
    "ninja": ("-C",),
    "npm": ("-C", "--prefix"),
    "pnpm": ("-C", "--dir"),
    "poetry": ("-C",),
    "pulumi": ("-C", "--cwd"),
    "sudo": ("-D", "--chdir"),
    "tar": ("-C",),
    "terraform": ("-chdir", "--chdir"),
    "terragrunt": ("--working-dir", "--terragrunt-working-dir"),
    "tofu": ("-chdir", "--chdir"),
    "uv": ("--directory",),
    "yarn": ("--cwd",),
}

Succeeded = frozenset[int]  # calls that are known to have succeeded, by their position in `Script.calls`


class Shell(StrEnum):
    BASH = "bash"
    POWERSHELL = "powershell"
    CMD = "cmd"


class Call(NamedTuple):
    words: tuple[str, ...]
    cwd: str  # absolute, after `cd`, `-C` and the like; may hold `UNKNOWN`
    after: Succeeded = frozenset()  # the calls that must have succeeded for this one to run
    writes: tuple[str, ...] = ()  # absolute: what it changes, or what a redirection does
    reads: tuple[str, ...] = ()
    is_cmdlet: bool = False  # of PowerShell, or a builtin of cmd

    @property
    def program(self) -> str:
        if not self.words:
            return ""
        return program_of(self.words[0])

    def path(self, word: str) -> str:
        return resolved(self.cwd, word)


Feed = tuple[Call | str, ...]  # the stages of a pipeline so far; a text stands for itself


class Script(NamedTuple):
    calls: list[Call]
    sure: Succeeded  # the calls that have succeeded if the whole command has
    unread: str = ""  # why `calls` stops short of the end; completes "The command ..."
    garbled: str = ""  # the scripts in which the grammar found errors, so that it may have missed calls


def program_of(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith(_WINDOWS_EXTENSIONS):
        return name.rpartition(".")[0]
    return name


def resolved(cwd: str, word: str) -> str:
    if word.startswith(UNKNOWN):
        return word
    if os.name == "nt":
        word = _with_drive_letter(word)
    return os.path.normpath(os.path.join(cwd, word))


def _with_drive_letter(word: str) -> str:
    """Git Bash writes C:/ as /c/."""
    drive, separator, rest = word[1:2], word[2:3], word[3:]
    if word.startswith("/") and separator in ("/", ""):
        return f"{drive}:/{rest}"
    return word


def rounds(values: list[str]) -> list[str]:
    """The values of a loop that are followed. One stands for all that are too many."""
    if len(values) <= _MAX_ROUNDS:
        return values or [UNKNOWN]
    skipped = values[_MAX_ROUNDS:]
    # What the first and the last in sorted order share, all share.
    pairs = zip(min(skipped).split("/")[:-1], max(skipped).split("/")[:-1], strict=False)
    folder = "/".join(name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    if not folder and not any("/" in value for value in skipped):
        return [*values[:_MAX_ROUNDS], UNKNOWN]
    return [*values[:_MAX_ROUNDS], f"{folder or '.'}/{AND_MORE}"]


def unwrapped(words: tuple[str, ...]) -> tuple[str, ...]:
    """The command that a wrapper such as `sudo` starts; empty if `words` starts none."""
    if len(words) < 2:
        return ()
    program = program_of(words[0])
    first_argument = words[1]

    if program in _RUN_WHAT_FOLLOWS_DASHES and "--" in words:
        return words[words.index("--") + 1 :]
    if program == "find":
        return _run_by_find(words)
    if program.rstrip("0123456789.") in ("python", "py"):
        return _run_by_python(words)
    if program == "command" and first_argument in ("-v", "-V"):
        return ()  # it only looks the program up
    for wrapper in (program, f"{program} {first_argument}"):
        if wrapper in _WRAPPERS:
            return _run_by_wrapper(wrapper, words)
    return ()


def _run_by_python(words: tuple[str, ...]) -> tuple[str, ...]:
    for position, word in enumerate(words[1:], 1):
        if module := re.fullmatch(r"-[bBdEiIOPqsSuv]*m(.*)", word):
            return (*filter(None, module.groups()), *words[position + 1 :])
        if word == "-c" or not (word.startswith("-") or words[position - 1] in ("-W", "-X")):
            break
    return ()


def _run_by_find(words: tuple[str, ...]) -> tuple[str, ...]:
    for position, word in enumerate(words):
        if word in ("-exec", "-execdir"):
            return words[position + 1 : -1]  # without the closing `;` or `+`
    return ()


def _run_by_wrapper(wrapper: str, words: tuple[str, ...]) -> tuple[str, ...]:
    position = len(wrapper.split())
    while position < len(words) and _is_flag_or_assignment(words[position]):
        if words[position] in _WRAPPERS[wrapper]:
            position += 1  # the flag's value
        position += 1
    if wrapper == "timeout":
        position += 1  # the duration
    return words[position:]


def _is_flag_or_assignment(word: str) -> bool:
    before_any_slash = word.partition("/")[0]
    return word.startswith("-") or "=" in before_any_slash


def effective_folder(words: tuple[str, ...], cwd: str) -> str:
    """Where a program works, once its own flags have moved it."""
    program = program_of(words[0])
    if program not in _FOLDER_FLAGS:
        return cwd

    folder_flags = _FOLDER_FLAGS[program]
    for position in range(1, len(words)):
        word = words[position]
        flag, equals, value = word.partition("=")
        if flag in folder_flags and equals:
            cwd = resolved(cwd, value)
        elif word in folder_flags and position + 1 < len(words):
            cwd = resolved(cwd, words[position + 1])
        elif program == "make" and word.startswith("-C") and word != "-C":
            cwd = resolved(cwd, word.removeprefix("-C"))
        elif program == "git" and not word.startswith("-") and words[position - 1] not in ("-C", "-c"):
            break  # after the subcommand, -C means something else
    return cwd


def may_move(command: str) -> bool:
    """Whether a command, in any shell, may change the shell's folder. It errs towards yes, and parses nothing."""
    return bool(command) and re.search(_NAMES_OF_MOVES, command) is not None
