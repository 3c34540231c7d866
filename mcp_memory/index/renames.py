"""The new path of each renamed file or folder that a note's scope names."""

import os
import zlib

from mcp_memory.errors import GitFailed
from mcp_memory.index.catalog import Catalog
from mcp_memory.index.policy import Policy
from mcp_memory.repo.repo import Repo

_ALL = "renames"
_COMMITTED = "committed renames"


def scope_renames(repo: Repo, catalog: Catalog, policy: Policy) -> dict[str, str]:
    known = catalog.fact(_ALL) or {"tree": "", "scopes": 0, "renames": {}}
    if not policy.looks_for_renames or not repo.git_dir:
        return dict(known["renames"])
    tree = repo.tree_stamp()
    # A server spares itself the list of scopes: those that come through git come with a new tree.
    if known["tree"] == tree and policy.is_resident:
        return dict(known["renames"])
    paths = catalog.scoped_paths()
    scopes = zlib.crc32(ascii(paths).encode())
    if known["tree"] == tree and known["scopes"] == scopes:
        return dict(known["renames"])
    try:
        found = _ask_git(repo, catalog, paths)
    except GitFailed:
        return dict(known["renames"])
    catalog.keep_fact(_ALL, {"tree": tree, "scopes": scopes, "renames": found})
    return found


def outdate_renames(catalog: Catalog) -> None:
    """For when scopes have come without a new tree."""
    if known := catalog.fact(_ALL):
        catalog.keep_fact(_ALL, known | {"tree": ""})


def _ask_git(repo: Repo, catalog: Catalog, paths: list[str]) -> dict[str, str]:
    from mcp_memory.repo import renames

    # A folder that git has dropped often lingers on disk, with build output in it.
    suspects = [path for path in paths if not os.path.isfile(repo.absolute(path))]
    committed = _committed(repo, catalog, suspects)
    missing = [path for path in suspects if path not in committed and not os.path.exists(repo.absolute(path))]
    return renames.followed_into_staging_area(repo, committed) | renames.in_staging_area(repo, missing)


def _committed(repo: Repo, catalog: Catalog, paths: list[str]) -> dict[str, str]:
    """History is searched once for each path and commit, however often the staging area changes."""
    from mcp_memory.repo import renames

    commit = repo.head().commit or ""
    known: dict[str, str | None] = catalog.fact(_COMMITTED, commit) or {}
    if unknown := [path for path in paths if path not in known]:
        known = known | dict.fromkeys(unknown) | renames.in_commits(repo, unknown)
        catalog.keep_fact(_COMMITTED, known, commit)
    return {path: new for path in paths if (new := known[path])}
