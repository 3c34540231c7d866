"""Checks on rules that apply nowhere."""

import posixpath
import re
from collections.abc import Iterator

from mcp_memory.errors import ProblemCode
from mcp_memory.lint import missing
from mcp_memory.lint.checkout import Checkout, Fault
from mcp_memory.repo.scope import Target, join, match
from mcp_memory.rules.dialects import DIALECTS
from mcp_memory.rules.locations import LOCATIONS, holds_rules

_FILES_IN_A_HABIT = 4
_FOLDERS_OF_PAGES = {"doc", "docs"}
# What comes along when a name is copied from prose. A final `~` or `_` switches a file off on purpose.
_STRAY_CHARACTERS = "`'\".,;:)] "


def unreadable(checkout: Checkout) -> Iterator[Fault]:
    yield from map(Fault.of, checkout.config.problems)
    for problem in checkout.problems:
        if problem.code == ProblemCode.BAD_IMPORT:
            continue
        if checkout.repo.real(problem.path) is None:
            # People do this on purpose, as they import a file from their home folder.
            cause = "It is a symlink to a place outside the repository, which other clones lack"
            fix = "Link by a relative path inside the repository, or put the text in its place"
            yield Fault(problem.path, problem.line, cause, fix, is_advice=True)
        else:
            yield Fault.of(problem)


def never_loaded(checkout: Checkout) -> Iterator[Fault]:
    loaded = {rule.file.real for rule in checkout.rules}
    for fault in (*_not_in_capitals(checkout), *_misnamed(checkout), *_with_a_stray_ending(checkout)):
        if fault.path not in loaded and not match(checkout.config.exclude, Target(fault.path)):
            is_idle = _is_pointed_to(checkout, fault.path) or checkout.is_empty_file(fault.path)
            is_idle = is_idle or _has_a_loaded_twin(fault.path, loaded)
            name = posixpath.basename(fault.path)
            yield fault._replace(subject=fault.cause, named=name, is_advice=fault.is_advice or is_idle)


def _has_a_loaded_twin(path: str, loaded: set[str]) -> bool:
    """The same name with the right ending, so that renaming it would collide."""
    stem, _ = posixpath.splitext(path)
    return any(other.startswith(f"{stem}.") for other in loaded)


def _is_pointed_to(checkout: Checkout, path: str) -> bool:
    """A file that a rule names is a page for the agent to open."""
    name = posixpath.basename(path)
    return any(path in rule.text or f"/{name}" in rule.text for rule in checkout.texts)


def _not_in_capitals(checkout: Checkout) -> Iterator[Fault]:
    proper_paths = dict(_with_proper_paths(checkout))
    former_rules = missing.once_tracked(checkout, proper_paths.values())
    for path, proper_path in proper_paths.items():
        folder, proper = posixpath.split(proper_path)
        # Outside a project's own folder, such a name is more likely a page about agents, unless it was a rule once.
        if checkout.is_project(folder) or _is_tools_own(folder, proper) or proper_path in former_rules:
            cause = "Most clients load this name only with its exact capitals"
            is_a_habit = _is_a_habit(checkout, posixpath.basename(path))
            yield Fault(path, 1, cause, f"Rename it to {proper}", is_advice=is_a_habit)


def _with_proper_paths(checkout: Checkout) -> Iterator[tuple[str, str]]:
    """Each file whose name is a rule's but for its capitals, and the path that it should have."""
    spellings = {}
    for dialect in DIALECTS:
        stem, _ = posixpath.splitext(dialect.lone_file)
        if stem.isupper():
            spellings[dialect.lone_file.lower()] = dialect.lone_file
    for path in checkout.paths:
        folder, _, name = path.rpartition("/")
        proper = spellings.get(name.lower())
        if proper and not holds_rules(path) and not _is_link_to_a_rule(checkout, path):
            yield path, join(folder, proper)


def _is_a_habit(checkout: Checkout, name: str) -> bool:
    """Some clients take any spelling, and whoever has written it so in many folders uses one of them."""
    rules = [path for path in checkout.by_name[name] if _FOLDERS_OF_PAGES.isdisjoint(path.split("/"))]
    return len(rules) >= _FILES_IN_A_HABIT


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


def _with_a_stray_ending(checkout: Checkout) -> Iterator[Fault]:
    """Beside the file of the proper name, such a one is an editor's backup."""
    for path in checkout.paths:
        proper = path.rstrip(_STRAY_CHARACTERS)
        if proper != path and holds_rules(proper) and not checkout.has(proper):
            cause = "Clients skip this file, because its name ends in a stray character"
            yield Fault(path, 1, cause, f"Rename it to {posixpath.basename(proper)}")
