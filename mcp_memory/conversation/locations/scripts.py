"""The commands behind a short name such as `make test-api` or `npm run test:api`. They are read, never run."""

import os
import re
from itertools import pairwise

from mcp_memory.conversation.locations.commands import working
from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.repo.repo import Repo
from mcp_memory.shell.calls import Call
from mcp_memory.text.patterns import LazyPattern

# The make of macOS gives neither the file nor the line.
_MAKE_ERROR = LazyPattern(r"g?make(?:\.exe)?: \*\*\* \[(?:([^:\]]++):(\d{1,6}): )?([^\]]++)\] Error", "***")
_MAKE_VARIABLE = LazyPattern(r"\$[({](\w++)[)}]")
_MAKE_ASSIGNMENT = LazyPattern(r"(?m)^(\w++) *+[:?]?= *+([\w./@-]++) *+$")
_SCRIPT_HEADING = LazyPattern(r"> \S++ \S++|> [\w:-]++$|yarn run v")


def failed_calls(lines: list[str], folders: list[str], repo: Repo) -> list[Call]:
    if len(folders) != 1:
        return []
    command = _failed_recipe(lines, folders[0], repo) or _last_script(lines)
    if not command:
        return []
    from mcp_memory.shell.parser import parse

    return working(parse(command, folders[0], repo.root))


def _last_script(lines: list[str]) -> str:
    """npm, pnpm and yarn print a heading, and then the script."""
    scripts = [""]
    for before, line in pairwise(lines):
        if line.startswith(("> ", "$ ")) and _SCRIPT_HEADING.match(before):
            scripts.append(line[2:])
    return scripts[-1]


def _failed_recipe(lines: list[str], folder: str, repo: Repo) -> str:
    errors = list(filter(None, map(_MAKE_ERROR.match, lines)))
    if not errors:
        return ""
    name, number, target = errors[0].groups()
    makefile = _text_of(os.path.join(folder, name or "Makefile"), repo)
    first_line, commands = _recipe(makefile, target)
    # make adds a command's position to the number of the recipe's first line.
    if number and 0 <= int(number) - first_line < len(commands):
        commands = [commands[int(number) - first_line]]
    if len(commands) != 1:
        return ""
    return _expanded(commands[0].lstrip("@+- \t"), makefile)


def _text_of(path: str, repo: Repo) -> str:
    try:
        if repo.relative(os.path.realpath(path)) is None:
            return ""
        return files.read_text(path)
    except (Unreadable, ValueError):
        return ""


def _recipe(makefile: str, target: str) -> tuple[int, list[str]]:
    """The number of its first line, and its commands."""
    first_line = 0
    commands: list[str] = []
    is_inside = False
    for number, line in enumerate(makefile.splitlines(), start=1):
        if commands and commands[-1].endswith("\\"):
            commands[-1] = commands[-1].removesuffix("\\") + line
        elif is_inside and line.startswith("\t"):
            first_line = first_line or number
            commands.append(line)
        elif line.strip() and not line.startswith(("#", "\t")):
            if commands:
                break
            is_inside = target in line.partition(":")[0].split()
    return first_line, commands


def _expanded(command: str, makefile: str) -> str:
    """A variable that is not set once, to a plain word, is left for the shell parser to call unknown."""
    values: dict[str, list[str]] = {"MAKE": ["make"]}
    for name, value in _MAKE_ASSIGNMENT.findall(makefile):
        values.setdefault(name, []).append(value)

    def value_of(variable: re.Match[str]) -> str:
        known = values.get(variable[1], [])
        if len(known) == 1:
            return known[0]
        return f"${{{variable[1]}}}"

    return _MAKE_VARIABLE.sub(value_of, command)
