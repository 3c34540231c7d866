"""Scopes, and whether one covers a path.

Paths here are relative to the repository's root, in Unicode NFC, with `/`; the root is `""`.
`globs` compiles patterns ahead of time, so that matching needs nothing but `re`.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from mcp_memory.tuples import NamedTuple

# Stands for "any name at all": no literal can equal it, and only a bare wildcard matches it.
ANY_NAME = "\0"
# A glob covers a folder whole if it matches any name at each of this many levels below it.
_PROBED_LEVELS = 5


class Pattern(NamedTuple):
    """One entry of a scope. Without a regex it covers `prefix` and everything below it."""

    text: str  # as its author wrote it
    prefix: str  # the leading path segments that hold no wildcard
    regex: str = ""  # for `re.match` on a whole root-relative path
    negated: bool = False


# Patterns in order: the last one that matches decides. An empty scope covers nothing.
Scope = tuple[Pattern, ...]


class Target(NamedTuple):
    """A file or folder that memory is asked about. It need not exist."""

    path: str
    is_folder: bool = False
    real: str | None = None  # where `path` leads, when a symlink takes it elsewhere in the repository
    ignore_case: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        if self.real is None:
            return (self.path,)
        return (self.path, self.real)

    def __str__(self) -> str:
        return self.path or "."


def folder_scope(folder: str) -> Scope:
    return (Pattern(folder or ".", folder),)


def match(scope: Scope, target: Target) -> Pattern | None:
    """The nearest pattern by which `scope` covers `target`. A folder must be covered whole."""
    found = []
    for name in target.names:
        pattern = _match_name(scope, name, target)
        if pattern is not None:
            found.append(pattern)
    return max(found, key=nearness, default=None)


def covers(scope: Scope, pattern: Pattern) -> bool:
    """Whether `scope` surely holds all that `pattern` does."""
    if pattern in scope:
        return True
    is_file = not pattern.regex and looks_like_a_file(pattern.prefix)
    return match(scope, Target(pattern.prefix, is_folder=not is_file)) is not None


def nearness(pattern: Pattern) -> int:
    """Higher is nearer: the depth of the literal prefix, then a glob before a folder."""
    score = 2 * depth(pattern.prefix)
    if pattern.regex:
        score += 1
    return score


def _match_name(scope: Scope, name: str, target: Target) -> Pattern | None:
    nearest = None
    for pattern in scope:
        if pattern.negated:
            if _excludes(pattern, name, target):
                nearest = None
        elif _covers(pattern, name, target) and (nearest is None or nearness(pattern) > nearness(nearest)):
            nearest = pattern
    return nearest


def _covers(pattern: Pattern, name: str, target: Target) -> bool:
    if not pattern.regex:
        return holds(pattern.prefix, name, target.ignore_case)
    # Compiling is slow, and a folder may have thousands of rules for other paths.
    if not holds(pattern.prefix, name, ignore_case=True):
        return False
    regex = _compiled(pattern.regex, target.ignore_case)
    if not target.is_folder:
        return regex.match(name) is not None
    probe = name
    for _ in range(_PROBED_LEVELS):
        probe = join(probe, ANY_NAME)
        if not regex.match(probe):
            return False
    return True


def _excludes(pattern: Pattern, name: str, target: Target) -> bool:
    if not target.is_folder:
        return _covers(pattern, name, target)
    # An exclusion that could reach into the folder means that the folder is not covered whole.
    return holds(pattern.prefix, name, ignore_case=True) or holds(name, pattern.prefix, ignore_case=True)


@lru_cache(maxsize=4096)
def _compiled(regex: str, ignore_case: bool) -> re.Pattern[str]:
    flags = re.DOTALL
    if ignore_case:
        flags |= re.IGNORECASE
    return re.compile(regex, flags)


def holds(folder: str, path: str, ignore_case: bool = False) -> bool:
    """Whether `path` is `folder` or lies below it, by whole segments."""
    if ignore_case:
        folder = folder.casefold()
        path = path.casefold()
    return not folder or path == folder or path.startswith(folder + "/")


def nfc(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text)


def looks_like_a_file(path: str) -> bool:
    """A guess from the name alone: it has an extension."""
    name = path.rpartition("/")[2]
    return "." in name[1:]  # a leading dot starts no extension


def join(folder: str, name: str) -> str:
    if not folder:
        return name
    return f"{folder}/{name}"


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def depth(path: str) -> int:
    if not path:
        return 0
    return path.count("/") + 1


def lineage(path: str) -> list[str]:
    """The root, each folder on the way down, and `path` itself."""
    if not path:
        return [""]
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(len(parts) + 1)]


def common_ancestor(paths: Iterable[str]) -> str:
    lineages = [set(lineage(path)) for path in paths]
    shared = set.intersection(*lineages)
    return max(shared, key=len)


def home_of(scope: Scope) -> str:
    """The deepest path that holds all that `scope` covers."""
    prefixes = [pattern.prefix for pattern in scope if not pattern.negated]
    if not prefixes:
        return ""
    return common_ancestor(prefixes)


def with_new_names(scope: Scope, renames: Mapping[str, str]) -> Scope:
    """Where a note applies: at its paths as written, and at those that they were renamed to."""
    if not renames:
        return scope
    return tuple(dict.fromkeys(scope + followed(scope, renames)))


def followed(scope: Scope, renames: Mapping[str, str]) -> Scope:
    """A note's scope, with renamed paths replaced by their new names."""
    patterns = []
    for pattern in scope:
        if new := renames.get(pattern.prefix):
            regex = pattern.regex.replace(re.escape(pattern.prefix), re.escape(new), 1)
            pattern = Pattern(pattern.text.replace(pattern.prefix, new, 1), new, regex)
        patterns.append(pattern)
    return tuple(patterns)


def scope_from_rows(rows: Iterable[Iterable[Any]]) -> Scope:
    """The inverse of `json.dumps`, which writes a scope as nested lists."""
    return tuple(map(Pattern._make, rows))


def describe(scope: Scope) -> str:
    texts = dict.fromkeys(pattern.text for pattern in scope)
    return ", ".join(texts) or "nothing"
