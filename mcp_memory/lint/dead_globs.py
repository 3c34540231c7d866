"""The check on globs that match no file.

Most belong to stock rules for a language that the project lacks, or to folders that are planned. So one is more than
advice only if its whole rule never loads, and something shows a mistake.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from mcp_memory.errors import GitFailed, Unreadable
from mcp_memory.lint import missing
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.repo import renames
from mcp_memory.repo.glob_braces import split_outside_braces
from mcp_memory.repo.scope import Pattern, Scope, Target, holds, join, match
from mcp_memory.rules.dialects import SCOPE_KEYS
from mcp_memory.rules.header import Header

_FIX = "Correct or remove it"
# An escaped star or dot, a quote, a semicolon, a space beside a wildcard or a choice, or braces without a choice.
_MALFORMED = re.compile(r"""\\[*.]|["'`;]|\s\*|[{,]\s|\{[^,{}]*\}""")


class _Evidence:
    """What shows that a dead glob is a mistake."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def against(self, rule: Rule, patterns: list[Pattern]) -> str | None:
        """`patterns` are those of one glob."""
        glob = patterns[0].text
        if stray := _MALFORMED.search(glob):
            return f"it is malformed at “{stray[0]}”"
        if len(split_outside_braces(glob)) > 1:
            return "it is malformed at a comma"
        for pattern in patterns:
            for folder in self._stand_ins(rule, pattern.prefix):
                if self._would_match_in(folder, pattern):
                    return _exists(rule, pattern, folder)
        # A glob for a kind of file, in any folder, is right again as soon as there is one.
        in_a_folder = tuple(pattern for pattern in patterns if pattern.prefix != rule.base)
        for path in self._deleted if in_a_folder else ():
            if match(in_a_folder, Target(path)):
                return f"it once matched {path}"
        return None

    @cached_property
    def _deleted(self) -> list[str]:
        try:
            return self._checkout.repo.git.ever_deleted(["."])
        except GitFailed:
            return []

    def _stand_ins(self, rule: Rule, path: str) -> Iterator[str]:
        """For an absent path: its new name, the same path from another base, and near spellings."""
        checkout = self._checkout
        if checkout.has(path):
            return
        was_tracked = any(holds(path, deleted) for deleted in self._deleted)
        if was_tracked and (new := renames.new_name(checkout.repo, path)):
            yield new
        written = path.removeprefix(rule.base).lstrip("/")
        for other in sorted(checkout.by_name.get(posixpath.basename(path), [])):
            if f"/{other}".endswith(f"/{written}") and not checkout.is_set_aside(f"{other}/"):
                yield other
        yield from missing.respellings(checkout, path)

    def _would_match_in(self, folder: str, pattern: Pattern) -> bool:
        tails = (path.removeprefix(folder) for path in self._checkout.paths if holds(folder, path))
        return any(match((pattern,), Target(pattern.prefix + tail)) for tail in tails)


def _exists(rule: Rule, pattern: Pattern, folder: str) -> str:
    if rule.base and join(rule.base, folder) == pattern.prefix:
        return f"it starts at the root, but this rule's globs are read from {rule.base}"
    return f"{folder} exists"


def dead_globs(checkout: Checkout) -> Iterator[Fault]:
    evidence = _Evidence(checkout)
    for rule in checkout.rules:
        if rule.is_in_rule_folder:
            yield from _dead_globs_of(checkout, rule, evidence)


def _dead_globs_of(checkout: Checkout, rule: Rule, evidence: _Evidence) -> Iterator[Fault]:
    by_glob = _patterns_by_glob(rule.file.scope)
    dead = [glob for glob, patterns in by_glob.items() if not any(map(checkout.may_match, patterns))]
    if not dead:
        return
    still_loads = len(dead) < len(by_glob) or any(not pattern.regex for pattern in rule.file.scope)
    for glob in dead:
        if sign := evidence.against(rule, by_glob[glob]):
            others = [other for other in dead if other != glob]
            fault = _fault(rule, [glob, *others], f"{_FIX}; {sign}")
            yield fault._replace(subject=_absent_folder(checkout, by_glob[glob]) or sign, is_advice=still_loads)
            return
    # Rules that apply nowhere mostly come as a set, written for another layout.
    yield _fault(rule, dead, _FIX)._replace(subject="/", is_advice=True)


def _absent_folder(checkout: Checkout, patterns: list[Pattern]) -> str | None:
    """All globs that count on one absent folder are one fault."""
    prefix = patterns[0].prefix
    if not prefix or checkout.has(prefix):
        return None
    return missing.first_missing(checkout, prefix)


def _fault(rule: Rule, globs: list[str], fix: str) -> Fault:
    first, *others = globs
    cause = f"{first} matches no file"
    if rule.base:
        cause += f" in {rule.base}"
    if others:
        cause += f", nor does {' or '.join(others)}"
    return Fault(rule.file.real, _lines_of_globs(rule.head).get(first, 1), cause, fix, named=first)


def _lines_of_globs(head: Header) -> dict[str, int]:
    try:
        return {glob.text: glob.line for glob in head.globs(*SCOPE_KEYS)}
    except Unreadable:
        # The fault is under another tool's key, which the rule's own dialect never read.
        return {}


def _patterns_by_glob(scope: Scope) -> dict[str, list[Pattern]]:
    """One glob compiles to several patterns if it has braces, or may match at any depth."""
    by_glob = defaultdict(list)
    for pattern in scope:
        if pattern.regex and not pattern.negated:
            by_glob[pattern.text].append(pattern)
    return by_glob
