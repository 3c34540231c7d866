"""What the checks on imports, links and mentions share: where a written path may lead, and what became of it."""

import os
import posixpath
from collections.abc import Iterable
from difflib import get_close_matches

from mcp_memory.errors import GitFailed
from mcp_memory.lint import places
from mcp_memory.lint.checkout import Checkout, Rule
from mcp_memory.repo import renames
from mcp_memory.repo.scope import join, lineage, nfc, parent
from mcp_memory.rules.locations import holds_rules

_BACKUP_ENDINGS = ("~", ".bak", ".backup", ".old", ".orig", ".disabled")
_MIN_LIKENESS = 0.8


def prose_rules(checkout: Checkout) -> list[Rule]:
    """Without imported code and data."""
    return [rule for rule in checkout.texts if not rule.file.importer or rule.file.real.endswith((".md", ".mdc"))]


def readings(rule: Rule, written: str) -> list[str]:
    """Where a reader would look: beside the file, in its base folder, and in each folder above."""
    starts = [parent(rule.file.real), *reversed(lineage(rule.base))]
    if written.startswith("/"):
        starts = [""]
    relative = nfc(written).lstrip("/")
    paths = [posixpath.normpath(posixpath.join(start, relative)) for start in starts]
    return list(dict.fromkeys(paths))


def is_outside(path: str) -> bool:
    return path.partition("/")[0] == ".."


def may_exist(checkout: Checkout, path: str) -> bool:
    """Ignored files and submodules are absent from a fresh clone."""
    if is_outside(path):
        return places.exists_beside_the_project(checkout.repo, path)
    if os.path.lexists(checkout.repo.absolute(path)) or checkout.is_in_empty_submodule(parent(path)):
        return True
    return path in checkout.left_off_disk or is_ignored(checkout, path) or _is_behind_a_link(checkout, path)


def _is_behind_a_link(checkout: Checkout, path: str) -> bool:
    """A committed link may lead to what is installed or built, as into `node_modules`."""
    if not any(os.path.islink(checkout.repo.absolute(step)) for step in lineage(parent(path))[1:]):
        return False
    real = checkout.repo.relative(os.path.realpath(checkout.repo.absolute(path)))
    return real is None or is_ignored(checkout, real)


def is_ignored(checkout: Checkout, path: str) -> bool:
    """As a file or as a folder, since a path that is absent could be either."""
    return bool(checkout.repo.tree.ignored_in_a_clone([path, join(path, "x")]))


def once_tracked(checkout: Checkout, paths: Iterable[str]) -> set[str]:
    """Those of the files and folders from which git saw something deleted or renamed."""
    wanted = {path for path in paths if path and not is_outside(path)}
    try:
        deleted = checkout.repo.git.ever_deleted(sorted(wanted))
    except GitFailed:
        return set()
    return wanted.intersection(step for path in deleted for step in lineage(path))


def new_name(checkout: Checkout, path: str) -> str | None:
    """Not a backup, which is as good as deleted. Nor an empty file, since git takes any new one for a renamed one."""
    new = renames.new_name(checkout.repo, path)
    if not new or checkout.is_empty_file(new) or new.endswith(_BACKUP_ENDINGS):
        return None
    return new


def move_of(old: str, new: str) -> str:
    """What all files that moved together share: the old and new folders, less the path that is kept below them."""
    old_steps, new_steps = old.split("/"), new.split("/")
    while old_steps and new_steps and old_steps[-1] == new_steps[-1]:
        del old_steps[-1], new_steps[-1]
    return f"{'/'.join(old_steps)}\0{'/'.join(new_steps)}"


def first_missing(checkout: Checkout, path: str) -> str:
    """The outermost folder of `path` that is absent, or else `path`. All that is missing below it is one fault."""
    return next((step for step in lineage(path)[1:] if not checkout.has(step)), path)


def namesake(checkout: Checkout, path: str) -> str | None:
    """The one file or folder that was probably meant: beside it with another ending, or elsewhere with its name."""
    stem, ending = posixpath.splitext(path)
    alike = []
    if ending:
        alike = [other for other in checkout.paths if posixpath.splitext(other)[0] == stem]
    alike = alike or checkout.by_name.get(posixpath.basename(path), [])
    if len(alike) == 1:
        return alike[0]
    return None


def respellings(checkout: Checkout, path: str) -> list[str]:
    """`path` with its first absent step changed to each near spelling that exists, the nearest first."""
    absent = first_missing(checkout, path)
    folder = parent(absent)
    beside = checkout.names_by_folder.get(folder, [])
    names = get_close_matches(posixpath.basename(absent), beside, cutoff=_MIN_LIKENESS)
    return [join(folder, name) + path.removeprefix(absent) for name in names]


def from_rule(rule: Rule, path: str) -> str:
    """`path` as a link or an import in the rule must give it."""
    return posixpath.relpath(path, parent(rule.file.real) or ".")


def is_a_spoilt_rule_name(old: str, new: str) -> bool:
    """Whether a rename only respelt a name that clients load, as one that they do not."""
    return old.lower() == new.lower() and holds_rules(old) and not holds_rules(new)
