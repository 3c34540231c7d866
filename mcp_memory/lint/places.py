"""Paths as a code host knows them."""

import os

from mcp_memory.repo.repo import Repo


def from_git_root(repo: Repo, path: str) -> str:
    """A project may be a subfolder of its repository. Links are followed, since GitHub shows no finding on one."""
    absolute = repo.absolute(repo.real(path) or path)
    return os.path.relpath(absolute, repo.top or repo.root).replace(os.sep, "/")
