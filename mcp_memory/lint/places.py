"""Paths as a code host knows them."""

import os
from pathlib import Path

from mcp_memory.repo.repo import Repo


def from_git_root(repo: Repo, path: str) -> str:
    """A project may be a subfolder of its repository. Links are followed, since GitHub shows no finding on one."""
    absolute = repo.absolute(repo.real(path) or path)
    return os.path.relpath(absolute, repo.top or repo.root).replace(os.sep, "/")


def from_project_root(repo: Repo, path: str) -> str:
    """`path` starts at the repository's root, as a link does that begins with a slash."""
    absolute = os.path.join(repo.top or repo.root, path.lstrip("/"))
    return os.path.relpath(absolute, repo.root).replace(os.sep, "/")


def exists_beside_the_project(repo: Repo, path: str) -> bool:
    """Whether a path that leaves the project leads to something else in the same repository."""
    absolute = Path(os.path.normpath(os.path.join(repo.root, path)))
    return absolute.is_relative_to(repo.top or repo.root) and os.path.lexists(absolute)
