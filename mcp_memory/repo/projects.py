"""Which project a folder or a file belongs to, when nobody has named one."""

import os
from functools import cache

from mcp_memory.disk.files import is_within, names_in
from mcp_memory.repo import paths
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo, find_git

PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR", "GEMINI_PROJECT_DIR")
_SIGNS = paths.MANIFESTS | {MEMORY_FOLDER, "AGENTS.md", "CLAUDE.md", "GEMINI.md"}


def launch_folder(cwd: str) -> str:
    """`cwd` if it is plainly in a project, else the project that the client names, else `cwd` after all."""
    cwd = os.path.realpath(cwd)
    repo = Repo.find(None, cwd)
    if not is_common_ground(repo.root) and (repo.git_dir or _has_signs(cwd)):
        return cwd
    for name in PROJECT_VARIABLES:
        folder = os.environ.get(name, "")
        if os.path.isabs(folder) and os.path.isdir(folder) and not is_common_ground(os.path.realpath(folder)):
            return os.path.realpath(folder)
    return cwd


def is_project(repo: Repo) -> bool:
    """Any folder may be one, except those that only hold projects or programs."""
    if repo.git_dir:
        return True
    if is_common_ground(repo.root):
        return False
    return _has_signs(repo.root) or not (_holds_clones(repo.root) or _belongs_to_a_program(repo.root))


def is_common_ground(folder: str) -> bool:
    """The home folder, all above it, and the other folders where unrelated things lie side by side."""
    home = _home()
    if os.path.dirname(folder) == folder or is_within(home, folder):
        return True
    if os.path.dirname(folder) == home and os.path.basename(folder) in ("Desktop", "Documents", "Downloads"):
        return True
    temporary = ("/tmp", os.environ.get("TMPDIR"), os.environ.get("TEMP"))
    return folder in map(os.path.realpath, filter(None, temporary))


def other_project(own: Repo, path: str) -> Repo | None:
    """The project of an absolute path, unless that is `own` or there is none.

    A git repository keeps its worktrees and all below its root. Only a home folder under git gives up its clones.
    """
    path = os.path.normpath(path)
    is_one_project = bool(own.git_dir) and own.root != _home()
    if is_one_project and is_within(path, own.root):
        return None
    real = os.path.realpath(path)
    if is_one_project and is_within(real, own.root):
        return None
    root = _clone_above(real) or _plain_project_above(own, real)
    if root is None or root == own.root or (is_within(real, own.root) and not is_within(root, own.root)):
        return None
    other = Repo(root)
    if own.common_dir and other.common_dir == own.common_dir:
        return None
    return other


def _clone_above(path: str) -> str | None:
    """A submodule belongs to the repository around it. A home folder under git does not own all that lies in it."""
    top, git_dir = find_git(path)
    if not top or not git_dir or top == _home():
        return None
    outer_top, outer_git_dir = find_git(os.path.dirname(top))
    if outer_top and outer_git_dir and is_within(git_dir, os.path.join(outer_git_dir, "modules")):
        return _clone_above(outer_top) or top
    return top


def _plain_project_above(own: Repo, path: str) -> str | None:
    """The nearest folder with a store. For want of a project of our own, the outermost that looks like one will do."""
    if own.git_dir is None and is_within(path, own.root) and _has_signs(own.root) and not is_common_ground(own.root):
        return None
    folders = []
    while not is_common_ground(path):
        if os.path.isdir(os.path.join(path, MEMORY_FOLDER)):
            return path
        folders.append(path)
        path = os.path.dirname(path)
    if is_project(own):
        return None
    return next(filter(_has_signs, reversed(folders)), None)


def _home() -> str:
    return _resolved(os.path.expanduser("~"))


@cache
def _resolved(home: str) -> str:
    return os.path.realpath(home)


def _has_signs(folder: str) -> bool:
    return not _SIGNS.isdisjoint(names_in(folder))


def _holds_clones(folder: str) -> bool:
    """Several, or little else. A project without git may have one clone among its own files."""
    entries = [os.path.join(folder, name) for name in names_in(folder) if not name.startswith(".")]
    clones = [entry for entry in entries if os.path.exists(os.path.join(entry, ".git"))]
    return len(clones) > 1 or 2 * len(clones) > len(entries)


def _belongs_to_a_program(folder: str) -> bool:
    """Some clients start their servers in their own settings folder, such as `~/.cursor`."""
    return os.path.dirname(folder) == _home() and os.path.basename(folder).startswith(".")
