"""Claude Code: `CLAUDE.md` and `.claude/rules`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mcp_memory.repo.scope import Scope, holds, join, parent
from mcp_memory.rules.dialects.base import (
    EVERYWHERE,
    Dialect,
    Hiding,
    Imports,
    Location,
    Quirk,
    Setting,
    Template,
    unquoted_stars,
)

if TYPE_CHECKING:
    from mcp_memory.rules.dialects.base import Files
    from mcp_memory.rules.header import Header, Written

_UNQUOTED_STAR_IN_BRACKETS = r"\s*\[(?:.*,)?\s*\*"  # [**/*.ts]
_EXTGLOB = r"[@?+*]\([^)]*\|"  # *.@(ts|tsx)
_WINDOWS_SEPARATOR = r"\\[\w*]"  # src\*.ts
_ROUTE_PARAMETER = r"(?:^|/)\[+(?:\.\.\.)?[A-Za-z_]{2,}\]+(?:/|\.|$)"  # app/[id]/*.ts
_WHOLE_FOLDER = r"[^*]+/\*\*|(?:[^*]*/)?[^*./]++/?"  # src/** or src
_TOP_FOLDER = r"(?P<folder>[\w.-]+)(?:/\*\*|/)"  # src/** or src/
_ONE_LEVEL = r"(?P<folder>/?[\w./-]+)/\*"  # src/*


def _quirks(header: "Header") -> Iterator[Quirk]:
    field = header.field("paths")
    if field is None:
        return
    yield from unquoted_stars(field, "Claude Code")
    if re.match(_UNQUOTED_STAR_IN_BRACKETS, field.lines[0].text):
        yield Quirk(field.line, "Claude Code never loads a rule with an unquoted * in [...]", "Quote each glob")

    globs = field.globs()
    if not globs:
        cause = f"Claude Code reads an empty `paths` as no scope, {EVERYWHERE}"
        yield Quirk(field.line, cause, "Add globs, or remove the key")
    for position, glob in enumerate(globs):
        quirk = _misspelling(glob)
        if quirk is None and glob.text.startswith("!"):
            quirk = _lost_exclusion(glob, _inclusions(globs[:position]), _inclusions(globs[position + 1 :]))
        if quirk:
            yield quirk


def _misspelling(written: "Written") -> Quirk | None:
    glob, line = written
    if glob.lstrip("!").startswith("./"):
        return Quirk(line, f"Claude Code never matches {glob}, for its ./", "Remove the dot")
    if re.search(_EXTGLOB, glob):
        return Quirk(line, f"Claude Code never matches {glob}, for its (a|b)", "Write {a,b}")
    if "/" not in glob and re.search(_WINDOWS_SEPARATOR, glob):
        return Quirk(line, f"Claude Code reads the \\ in {glob} as an escape", "Write /")
    if re.search(_ROUTE_PARAMETER, glob):
        return Quirk(line, f"Claude Code reads the brackets in {glob} as one character of a set", "Write \\[ and \\]")
    return None


def _inclusions(globs: "list[Written]") -> list[str]:
    return [glob.text for glob in globs if not glob.text.startswith("!")]


def _lost_exclusion(exclusion: "Written", earlier: list[str], later: list[str]) -> Quirk | None:
    excluded = exclusion.text.removeprefix("!")
    if not earlier or any(_includes_again(glob, excluded) for glob in later):
        cause = f"{exclusion.text} excludes nothing in Claude Code, since what it excludes from comes after it"
        return Quirk(exclusion.line, cause, "Move it to the end")
    if any(_is_folder_above(glob, excluded) for glob in earlier):
        cause = f"{exclusion.text} excludes nothing in Claude Code once a whole folder matches"
        return Quirk(exclusion.line, cause, "Name files, as in dir/**/*.ts")
    return None


def _includes_again(glob: str, excluded: str) -> bool:
    """A later pattern without `**` is a deliberate exception."""
    excluded_start = excluded.partition("*")[0]
    if "**" not in glob or not excluded_start:
        return False
    return excluded_start.startswith(glob.partition("*")[0])


def _is_folder_above(glob: str, excluded: str) -> bool:
    folder = glob.removesuffix("**").rstrip("/")
    if not excluded.startswith((f"{folder}/", "*")):
        return False
    return re.fullmatch(_WHOLE_FOLDER, glob) is not None


def _wider_than_meant(header: "Header", base: str, scope: Scope, files: "Files") -> Iterator[Quirk]:
    """Reported only where the repository has a file that the author would not expect to match."""
    for glob, line in header.globs("paths"):
        top_folder = re.fullmatch(_TOP_FOLDER, glob)
        found = top_folder or re.fullmatch(_ONE_LEVEL, glob)
        if not found:
            continue
        name = found["folder"].strip("/")
        folder = join(base, name)
        if not files.has(folder):
            continue
        for path in _matches(glob, scope, files):
            if top_folder and not holds(folder, path):
                cause = f"Claude Code matches {glob} at any depth, so {path} gets this rule too"
                yield Quirk(line, cause, f"Write /{name}/** for this folder alone, or **/{name}/**")
                break
            if not top_folder and parent(path) != folder:
                cause = f"Claude Code matches {glob} in subfolders too, so {path} gets this rule"
                yield Quirk(line, cause, f"Write {glob}.* for one level, or {glob}* for all")
                break


def _matches(glob: str, scope: Scope, files: "Files") -> Iterator[str]:
    for pattern in scope:
        if pattern.text == glob:
            yield from files.files_of(pattern)


def import_path(word: str) -> str:
    """Claude Code allows an escaped space, a fragment, emphasis and a full stop, but no other punctuation."""
    return word.replace("\\ ", " ").partition("#")[0].rstrip(".*")


EXCLUDES = Setting((".claude/settings.json", ".claude/settings.local.json"), ("claudeMdExcludes",))

DIALECT = Dialect(
    name="claude",
    client="Claude Code",
    locations=(
        Location("CLAUDE.md"),
        Location(".claude/CLAUDE.md"),
        Location(".claude/rules", suffixes=(".md",)),
        Location("CLAUDE.local.md", is_personal=True),
    ),
    imports=Imports(
        hops=5,
        client_hops=4,
        too_deep="Claude Code follows four imports in a row, and {path} is the fifth",
        loses_scope="Claude Code loads the import {path} for every file, whatever this rule's `paths`",
        client_reading=import_path,
    ),
    shut_out=EXCLUDES,
    scope_key="paths",
    glob_style={"ignore_case": True, "drops_final_stars": True},
    quirks=_quirks,
    file_quirks=_wider_than_meant,
    misnamed={
        r"\.claude/rules/.+\.(?:mdc|txt|MD)": "Claude Code loads only .md files from .claude/rules",
        r"\.claude/CLAUDE\.local\.md": "Claude Code reads CLAUDE.local.md beside .claude, not in it",
    },
    hiding=Hiding(
        client="Claude Code",
        hider="CLAUDE.md",
        hidden="AGENTS.md",
        import_line="@AGENTS.md",
        settings=".claude/settings.json",
        unless="claude-md-and-agents-md",
    ),
    lone_file="CLAUDE.md",
    template=Template(".claude/rules/{name}.md", "paths: {list}"),
)
