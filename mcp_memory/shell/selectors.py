"""The modules that a build tool's command line selects by name."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise

from mcp_memory.shell.calls import Call


class BuildTool(StrEnum):
    """Each has names of its own: a crate and an npm package may both be `core`."""

    NODE = "node"
    CARGO = "cargo"
    PYTHON = "python"
    GO = "go"
    MAVEN = "maven"
    GRADLE = "gradle"


# For each program: whose names it uses, and its flags that select a module.
_SELECTORS = {
    "bun": (BuildTool.NODE, ("--filter", "-F")),
    "cargo": (BuildTool.CARGO, ("--package", "-p")),
    "lerna": (BuildTool.NODE, ("--scope",)),
    "mvn": (BuildTool.MAVEN, ("--projects", "-pl")),
    "mvnw": (BuildTool.MAVEN, ("--projects", "-pl")),
    "npm": (BuildTool.NODE, ("--workspace", "-w")),
    "nx": (BuildTool.NODE, ("--projects", "--project", "-p")),
    "pnpm": (BuildTool.NODE, ("--filter", "-F")),
    "turbo": (BuildTool.NODE, ("--filter", "-F")),
    "uv": (BuildTool.PYTHON, ("--package",)),
    "yarn": (BuildTool.NODE, ("workspace",)),
}
_LAUNCHERS = ("bun", "pnpm", "yarn")  # as in `yarn nx test web`
_NX_OWN_COMMANDS = ("add", "affected", "exec", "g", "generate", "run-many", "show")


def selected(call: Call) -> Iterator[tuple[BuildTool, str]]:
    program, words = call.program, call.words[1:]
    if "--" in words:
        words = words[: words.index("--")]
    if program in _LAUNCHERS and words and words[0] in ("lerna", "nx", "turbo"):
        program, words = words[0], words[1:]
    operands = [word for word in words if not word.startswith("-")]

    if program in ("gradle", "gradlew"):
        yield from _gradle_projects(words)
    if program == "nx":
        yield from _nx_project(operands)
    if program == "turbo":
        yield from ((BuildTool.NODE, word.partition("#")[0]) for word in operands if "#" in word)
    if program in _SELECTORS:
        tool, flags = _SELECTORS[program]
        yield from ((tool, name) for name in _values(words, flags))


def _values(words: tuple[str, ...], flags: tuple[str, ...]) -> Iterator[str]:
    for before, word in pairwise(("", *words)):
        flag, _, value = word.partition("=")
        if before in flags:
            yield from word.split(",")
        elif flag in flags and value:
            yield from value.split(",")


def _gradle_projects(words: tuple[str, ...]) -> Iterator[tuple[BuildTool, str]]:
    for before, word in pairwise(("", *words)):
        project = word.removeprefix(":").rpartition(":")[0]
        if project and not word.startswith("-") and before not in ("-x", "--exclude-task", "--tests"):
            yield BuildTool.GRADLE, f":{project}"


def _nx_project(operands: list[str]) -> Iterator[tuple[BuildTool, str]]:
    """`nx test web` or `nx run web:test`."""
    if len(operands) >= 2 and operands[0] not in _NX_OWN_COMMANDS:
        yield BuildTool.NODE, operands[1].partition(":")[0]
