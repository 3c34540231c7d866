"""The identifiers, settings and commands that a note names, and where the code has them."""

import re
from collections.abc import Iterable, Iterator

from mcp_memory.errors import GitFailed
from mcp_memory.notes import evidence
from mcp_memory.notes.code_lines import code_lines
from mcp_memory.notes.record import Note
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.repo.scope import Scope, holds, lineage, parent
from mcp_memory.search.exact import identifiers

MAX_ANCHORS = 12
_MAX_CANDIDATES = 4 * MAX_ANCHORS
_MIN_NAME_CHARS = 4
_PROSE = (".md", ".mdc", ".mdx", ".rst")
_CODE_SPAN = r"`([^`\n]+)`"
_NAME_OR_FLAG = r"(?<![\w/.-])-{0,2}[A-Za-z_][\w:.-]*\w(?![\w/])"  # but no part of a path


def named_in(note: Note) -> list[str]:
    text = f"{note.title}\n{note.body}"
    code = " ".join(re.findall(_CODE_SPAN, text))
    written = re.findall(_NAME_OR_FLAG, code) + identifiers(text)

    # A note may say `Pool.acquire` where the code only says `acquire`.
    parts = []
    for name in written:
        if "." in name:
            parts += identifiers(name.replace(".", " "))

    distinct = dict.fromkeys(written + parts)
    names = [name for name in distinct if len(name) >= _MIN_NAME_CHARS and "/" not in name]
    return names[:_MAX_CANDIDATES]


def is_in(name: str, text: str | None) -> bool:
    """Whether `text` has `name` as a whole word."""
    if not text or name not in text:
        return False
    # A pattern that starts with plain text is found many times sooner.
    escaped = re.escape(name)
    return re.search(rf"{escaped}(?<!\w{escaped})(?!\w)", text) is not None


def is_outside_comments(name: str, path: str, text: str) -> bool:
    return any(is_in(name, line.text) for line in code_lines(path, text))


def is_code(path: str) -> bool:
    return not path.endswith(_PROSE) and not holds(MEMORY_FOLDER, path)


def in_files(repo: Repo, names: list[str], paths: Iterable[str]) -> dict[str, str]:
    """For each name that is found, one file that has it."""
    found: dict[str, str] = {}
    for path in paths:
        if len(found) == len(names):
            break
        if not is_code(path):
            continue
        text = evidence.read(repo, path)
        for name in names:
            if name not in found and is_in(name, text):
                found[name] = path
    return found


def near(repo: Repo, names: list[str], scope: Scope, cited: Iterable[str]) -> dict[str, str]:
    """Look in the cited files, the scope, and the files of the folders above it, such as a Makefile."""
    found = in_files(repo, names, cited)
    missing = [name for name in names if name not in found]
    if not missing:
        return found
    return found | in_files(repo, missing, _files_to_search(repo, missing, scope))


def _files_to_search(repo: Repo, names: list[str], scope: Scope) -> Iterable[str]:
    prefixes = {pattern.prefix for pattern in scope}
    try:
        return files_naming(repo, names, prefixes)
    except GitFailed:
        return files_nearby(repo.tree.files(), prefixes)


def folders_above(prefixes: Iterable[str]) -> set[str]:
    return {folder for prefix in prefixes for folder in lineage(prefix)[:-1]}


def files_naming(repo: Repo, names: list[str], prefixes: set[str]) -> list[str]:
    """The code below `prefixes`, or right in a folder above one, that has any of `names`. Raises `GitFailed`."""
    excluded = [MEMORY_FOLDER, *(f"*{extension}" for extension in _PROSE)]
    return repo.git.files_with_words(names, prefixes, folders_above(prefixes), excluded)


def files_nearby(paths: Iterable[str], prefixes: set[str]) -> Iterator[str]:
    above = folders_above(prefixes)
    for path in paths:
        if parent(path) in above or any(holds(prefix, path) for prefix in prefixes):
            yield path
