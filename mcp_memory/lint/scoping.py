"""Checks on rules that apply nowhere."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from mcp_memory.errors import ProblemCode, Unreadable
from mcp_memory.lint import missing
from mcp_memory.lint.checkout import Checkout, Fault, Rule, example_of
from mcp_memory.repo import renames
from mcp_memory.repo.scope import Pattern, Scope, Target, holds, join, match, parent
from mcp_memory.rules.dialects import DIALECTS, SCOPE_KEYS
from mcp_memory.rules.header import Header
from mcp_memory.rules.locations import LOCATIONS, holds_rules

_MIN_LIKENESS = 0.8


def unreadable(checkout: Checkout) -> Iterator[Fault]:
    for problem in (*checkout.config.problems, *checkout.problems):
        if problem.code != ProblemCode.BAD_IMPORT:
            yield Fault.of(problem)


def never_loaded(checkout: Checkout) -> Iterator[Fault]:
    loaded = {rule.file.real for rule in checkout.rules}
    for fault in (*_not_in_capitals(checkout), *_misnamed(checkout)):
        if fault.path not in loaded and not match(checkout.config.exclude, Target(fault.path)):
            yield fault._replace(subject=fault.cause, is_advice=_is_pointed_to(checkout, fault.path))


def _is_pointed_to(checkout: Checkout, path: str) -> bool:
    """A file that a rule names is a page for the agent to open."""
    name = posixpath.basename(path)
    return any(path in rule.text or f"/{name}" in rule.text for rule in checkout.texts)


def _not_in_capitals(checkout: Checkout) -> Iterator[Fault]:
    spellings = {}
    for dialect in DIALECTS:
        stem, _ = posixpath.splitext(dialect.lone_file)
        if stem.isupper():
            spellings[dialect.lone_file.lower()] = dialect.lone_file
    for path in checkout.paths:
        folder, _, name = path.rpartition("/")
        proper = spellings.get(name.lower())
        if not proper or holds_rules(path) or _is_link_to_a_rule(checkout, path):
            continue
        # Outside a project's own folder, such a name is more likely a page about agents than a rule for them.
        if checkout.is_project(folder) or _is_tools_own(folder, proper):
            yield Fault(path, 1, "Clients load this name only in capitals", f"Rename it to {proper}")


def _is_link_to_a_rule(checkout: Checkout, path: str) -> bool:
    real = checkout.repo.real(path)
    return real != path and any(rule.file.path == real for rule in checkout.rules)


def _is_tools_own(folder: str, name: str) -> bool:
    """Whether a tool looks for `name` in this folder of its own."""
    return any(join(posixpath.basename(folder), name) == location.path for location in LOCATIONS)


def _misnamed(checkout: Checkout) -> Iterator[Fault]:
    for dialect in DIALECTS:
        for pattern, cause in dialect.misnamed.items():
            regex = re.compile(rf"/(?:{pattern})$")
            for path in checkout.paths:
                if regex.search(f"/{path}"):
                    yield Fault(path, 1, cause, "Rename or move it")


def dead_globs(checkout: Checkout) -> Iterator[Fault]:
    for rule in checkout.rules:
        if rule.is_in_rule_folder:
            yield from _dead_globs_of(checkout, rule)


def _dead_globs_of(checkout: Checkout, rule: Rule) -> Iterator[Fault]:
    """Beside a glob that matches, a dead one is mostly kept in reserve, unless its folder moved or is misspelt."""
    by_glob = _patterns_by_glob(rule.file.scope)
    dead = {glob: patterns[0] for glob, patterns in by_glob.items() if not any(map(checkout.may_match, patterns))}
    if not dead:
        return
    moved = _moved_folders(checkout, list(dead.values()))
    mistaken = [glob for glob, pattern in dead.items() if pattern.prefix in moved]
    others = [glob for glob in dead if glob not in mistaken]
    if mistaken:
        meant = moved[dead[mistaken[0]].prefix]
        yield _dead_glob_fault(rule, mistaken, f"Correct or remove it; {meant} exists")._replace(subject=meant)
    if others:
        is_spare = len(others) < len(by_glob)
        # Rules that apply nowhere mostly come as a set, written for another layout.
        yield _dead_glob_fault(rule, others, "Correct or remove it")._replace(subject="/", is_advice=is_spare)


def _moved_folders(checkout: Checkout, dead: list[Pattern]) -> dict[str, str]:
    """For the absent folder that a pattern starts in: the one that now holds such files."""
    absent = [pattern for pattern in dead if not checkout.has(pattern.prefix)]
    gone = missing.once_tracked(checkout, (pattern.prefix for pattern in absent))
    moved = {}
    for pattern in absent:
        folder = _meant_by(checkout, pattern.prefix)
        if pattern.prefix in gone:
            folder = renames.new_name(checkout.repo, pattern.prefix) or folder
        ending = posixpath.splitext(example_of(pattern))[1]
        if folder and any(holds(folder, path) and path.endswith(ending) for path in checkout.paths):
            moved[pattern.prefix] = folder
    return moved


def _dead_glob_fault(rule: Rule, globs: list[str], fix: str) -> Fault:
    first, *others = globs
    cause = f"{first} matches no file"
    if rule.base:
        cause += f" in {rule.base}"
    if others:
        cause += f", nor does {' or '.join(others)}"
    return Fault(rule.file.real, _lines_of_globs(rule.head).get(first, 1), cause, fix)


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


def _meant_by(checkout: Checkout, path: str) -> str | None:
    """For an absent path: the only one that ends with it, or one beside it that is spelt nearly the same."""
    deeper = [other for other in checkout.by_name.get(posixpath.basename(path), []) if other.endswith(f"/{path}")]
    if len(deeper) == 1:
        return deeper[0]
    absent = missing.first_missing(checkout, path)
    beside = [posixpath.basename(other) for other in checkout.existing if parent(other) == parent(absent)]
    for name in get_close_matches(posixpath.basename(absent), sorted(beside), cutoff=_MIN_LIKENESS):
        respelt = join(parent(absent), name) + path.removeprefix(absent)
        if checkout.has(respelt):
            return respelt
    return None
