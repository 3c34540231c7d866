"""The files that `find`, `grep -l`, `ls` and their like would name.

Each searched folder also gives a stand-in such as `folder/*.ts`, for the files that are ignored or not there yet.
"""

import os
import re
from collections.abc import Iterator
from itertools import takewhile

from mcp_memory.shell import flags
from mcp_memory.shell.calls import AND_MORE, UNKNOWN, Call
from mcp_memory.shell.flags import Arguments
from mcp_memory.shell.patterns import Patterns
from mcp_memory.tuples import NamedTuple

FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")

_SEARCHERS = ("grep", "egrep", "rg", "ag", "ack")
_UNREAD_TESTS = ("-empty", "-mtime", "-mmin", "-size", "-newer", "-perm", "-user", "-regex", "-iregex")
_PLAIN_TEXT = r"""[\w /:@=,'"<>-]+"""
_MAX_NAMES = 500
_MAX_SEARCHED_BYTES = 500_000


class _Search(NamedTuple):
    starts: list[str]
    names: list[str]  # patterns, of which one must match
    excluded: list[str]  # patterns for a name, or for a path or any folder above it
    paths: tuple[str, ...] = ()
    kind: str = ""  # f or d
    depths: range = range(1000)
    text: str = ""  # what a file must hold, in lower case
    walks: bool = True


def listed_by(call: Call, given: list[str] | None, patterns: Patterns) -> list[str] | None:
    """`given` are the names that it is fed. None if the program lists no files."""
    program = call.program
    if program == "find":
        return _found(_search_of_find(call.words[1:]), call, patterns)
    arguments = flags.read(program, call.words[1:])
    operands = arguments.operands
    if program == "git" and operands:
        program, *operands = operands
    if program == "ls":
        return operands or ["*"]
    if program == "fd":
        return _found(_search_of_fd(arguments), call, patterns)
    if program == "ls-files" or (program == "rg" and arguments.has("--files")):
        names = [word for word in operands if "*" in word]
        starts = [word for word in operands if word not in names]
        return _found(_Search(starts, names + arguments.values("--glob"), [], kind="f"), call, patterns)
    if program == "diff" and arguments.has("--name-only"):
        return _found(_Search([word for word in operands if "/" in word], [], [], walks=False), call, patterns)
    if program in _SEARCHERS and arguments.has("--files-with-matches", "-l"):
        return _found(_search_of_grep(operands, arguments), call, patterns)
    if program in _SEARCHERS and given is not None:
        return _filtered(given, arguments)
    return None


def _search_of_find(words: tuple[str, ...]) -> _Search:
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    tests = ["", *takewhile(lambda word: word not in FIND_ACTIONS, words[len(starts) :]), "", ""]
    search = _Search(starts, [], [])
    for before, test, value, after in zip(tests, tests[1:], tests[2:], tests[3:], strict=False):
        is_negated = before in ("!", "-not") or after == "-prune"
        if test in ("-name", "-iname", "-path", "-ipath") and is_negated:
            search.excluded.append(value)
        elif test in ("-name", "-iname"):
            search.names.append(value)
        elif test in ("-path", "-ipath"):
            search = search._replace(paths=(*search.paths, value))
        elif test == "-type" and not is_negated:
            search = search._replace(kind=value)
        elif test == "-maxdepth" and re.fullmatch(r"[0-9]{1,3}", value):
            search = search._replace(depths=range(search.depths.start, int(value) + 1))
        elif test == "-mindepth" and re.fullmatch(r"[0-9]{1,3}", value):
            search = search._replace(depths=range(int(value), search.depths.stop))
    is_narrowed = bool(search.names or search.paths)
    return search._replace(walks=is_narrowed or not any(test in _UNREAD_TESTS for test in tests))


def _search_of_fd(arguments: Arguments) -> _Search:
    pattern, *starts = arguments.operands or ["."]
    names = [f"*.{extension}" for extension in arguments.values("--extension")]
    if arguments.has("--glob"):
        names = [pattern]
    elif not names and pattern != ".":
        names = ["*" + re.sub(r"[\\^$]", "", pattern) + "*"]
    kind = "".join(arguments.values("--type"))[:1]
    return _Search(starts, names, arguments.values("--exclude"), kind=kind, depths=range(1, 1000))


def _search_of_grep(operands: list[str], arguments: Arguments) -> _Search:
    sought = arguments.values("--regexp")
    if not sought:
        sought, operands = operands[:1], operands[1:]
    globs = arguments.values("--include", "--glob")
    excluded = arguments.values("--exclude", "--exclude-dir") + [glob[1:] for glob in globs if glob.startswith("!")]
    names = [glob for glob in globs if not glob.startswith("!")]
    text = ""
    if len(sought) == 1 and not arguments.has("--invert-match"):
        text = _certain_part(sought[0])
    return _Search(operands, names, excluded, kind="f", text=text.lower())


def _certain_part(expression: str) -> str:
    """The longest plain text that any match must hold."""
    if re.search(r"[|?*\[{]", expression):
        return ""
    return max(re.findall(_PLAIN_TEXT, re.sub(r"\\.", "\n", expression)), key=len, default="")


def _filtered(names: list[str], arguments: Arguments) -> list[str]:
    text = _certain_part("".join(arguments.operands[:1]))
    if not text:
        return names
    keeps_matches = not arguments.has("--invert-match")
    return [name for name in names if UNKNOWN in name or (text in name) == keeps_matches]


def _found(search: _Search, call: Call, patterns: Patterns) -> list[str]:
    found = []
    for start in search.starts or ["."]:
        if UNKNOWN in start or os.path.isfile(call.path(start)):
            found.append(start)
            continue
        if not search.paths:
            found += [f"{start.rstrip('/')}/{name}" for name in search.names or ["*"]]
        if search.walks:
            found += _below(start, search, call, patterns)
    return found


def _below(start: str, search: _Search, call: Call, patterns: Patterns) -> Iterator[str]:
    def is_excluded(path: str) -> bool:
        spellings = (path, path.removeprefix("./"), os.path.basename(path))
        return any(patterns.fits(spelling, pattern) for pattern in search.excluded for spelling in spellings)

    count = 0
    for path, depth, is_folder in patterns.walk(start, call.cwd, search.depths.stop - 1, is_excluded):
        name = os.path.basename(path)
        if depth not in search.depths or search.kind not in ("", "d" if is_folder else "f"):
            continue
        if search.names and not any(patterns.fits(name, pattern) for pattern in search.names):
            continue
        if search.paths and not any(patterns.fits(path, pattern) for pattern in search.paths):
            continue
        text = patterns.text_of(call.path(path), _MAX_SEARCHED_BYTES) if search.text else None
        if text is not None and search.text not in text.lower():
            continue
        count += 1
        if count > _MAX_NAMES:
            break
        yield path
    if count > _MAX_NAMES or patterns.is_spent:
        yield f"{start}/{AND_MORE}"
