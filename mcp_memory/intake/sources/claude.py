"""Claude Code's auto-memory: an index, and a file for each subject."""

import json
import os
import re

from mcp_memory.clients.claude import home_folder
from mcp_memory.disk import files
from mcp_memory.errors import GitFailed, Unreadable
from mcp_memory.intake.sources import agent_pages
from mcp_memory.intake.sources.record import Reader, SourceListing, listing, names_below
from mcp_memory.intake.write_ups import is_markdown
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import lineage

# Claude Code names a project's folder after its path, with a dash in place of either set of characters.
_DASHED_IN_PROJECT_KEY = (r"[^A-Za-z0-9]", r"[/\\:]")
_LOCAL_SETTINGS = ".claude/settings.local.json"
_SHARED_SETTINGS = ".claude/settings.json"
SUBAGENT_FOLDERS = ("agent-memory", "agent-memory-local")


def usual_folders(repo: Repo) -> list[str]:
    """The default one too, since it keeps what was learned before another was set."""
    home = home_folder()
    roots = [repo.root]
    if repo.common_dir:
        roots.append(os.path.dirname(repo.common_dir))
    keys = [re.sub(dashed, "-", root) for root in roots for dashed in _DASHED_IN_PROJECT_KEY]
    folders = [os.path.join(home, "projects", key, "memory") for key in keys]
    if chosen := _chosen_folder(repo, home):
        folders.insert(0, chosen)
    return folders


def subagent_memory(repo: Repo) -> SourceListing:
    """What subagents keep in the repository."""
    folder = repo.absolute(".claude")
    names = [f"{top}/{name}" for top in SUBAGENT_FOLDERS for name in names_below(os.path.join(folder, top))]
    return listing(folder, names, is_markdown)


def _chosen_folder(repo: Repo, home: str) -> str | None:
    """Whoever can commit must not choose which of the user's own files are read.

    Claude Code asks the user to trust a project that sets this. An import asks nothing, so it is stricter.
    """
    for settings_file in (_LOCAL_SETTINGS, _SHARED_SETTINGS):
        folder = _setting(repo, repo.absolute(settings_file))
        if folder and (_is_in_the_project(repo, folder) or _is_the_users_own(repo, settings_file)):
            return folder
    return _setting(repo, os.path.join(home, "settings.json"))


def _is_in_the_project(repo: Repo, folder: str) -> bool:
    path = repo.relative(os.path.realpath(folder))
    return path is not None and ".git" not in path.lower().split("/")


def _is_the_users_own(repo: Repo, settings_file: str) -> bool:
    """It is not if it may have come with the repository: tracked, behind a link, in a submodule or without git."""
    if settings_file != _LOCAL_SETTINGS or repo.real(settings_file) != settings_file:
        return False
    try:
        tracked = {path.lower() for path in repo.git.tracked_files()}
    except GitFailed:
        return False
    return tracked.isdisjoint(lineage(settings_file))


def _setting(repo: Repo, settings_file: str) -> str | None:
    try:
        folder = json.loads(files.read_text(settings_file))["autoMemoryDirectory"]
    except (Unreadable, ValueError, KeyError, TypeError):
        return None
    if not folder or not isinstance(folder, str):
        return None
    return os.path.normpath(os.path.join(repo.root, os.path.expanduser(folder)))


def _files_in(folder: str) -> SourceListing:
    names = names_below(folder)
    if any(name.startswith("memory/") for name in names):
        # A project's folder also holds its transcripts.
        names = [name for name in names if name.startswith("memory/") or ("/" not in name and is_markdown(name))]
    return listing(folder, names, is_markdown)


READER = Reader(_files_in, agent_pages.read)
