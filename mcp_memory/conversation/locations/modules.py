"""From the name that a build tool uses for a module to its folder."""

import os
import re
from functools import cached_property

from mcp_memory.conversation.locations.listing import RepoFiles
from mcp_memory.disk import stamps
from mcp_memory.disk.files import is_within
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import lineage
from mcp_memory.shell.selectors import BuildTool


def key_of(tool: BuildTool, name: str) -> str:
    if tool is BuildTool.PYTHON:
        name = re.sub(r"[-_.]+", "-", name).lower()
    return f"{tool} {name}"


class Modules:
    """As seen from a command's folders. Nothing is read until a name is asked for."""

    def __init__(self, repo: Repo, listing: RepoFiles, folders: list[str]) -> None:
        self._repo = repo
        self._listing = listing
        self._folders = folders
        self._answers: dict[str, str | None] = {}

    def folder_of(self, tool: BuildTool, name: str) -> str | None:
        """Absolute. None for a name that no module has, or that several could mean."""
        key = key_of(tool, name)
        if key not in self._answers:
            self._answers[key] = self._look_up(tool, name)
        return self._answers[key]

    def _look_up(self, tool: BuildTool, name: str) -> str | None:
        if tool is BuildTool.GO:
            return self._go_package(name)
        found = self._by_name.get(key_of(tool, name), [])
        if not found and tool is BuildTool.NODE:
            found = self._without_npm_scope(name)
        return self._only(found)

    def _go_package(self, import_path: str) -> str | None:
        for module in reversed(lineage(import_path)):
            if folder := self._only(self._by_name.get(key_of(BuildTool.GO, module), [])):
                return os.path.normpath(folder + import_path.removeprefix(module))
        return None

    def _without_npm_scope(self, name: str) -> list[str]:
        """pnpm and nx take `web` for `@acme/web`."""
        found = []
        for key, folders in self._by_name.items():
            if key.startswith(key_of(BuildTool.NODE, "@")) and key.endswith(f"/{name}"):
                found += folders
        return found

    def _only(self, paths: list[str]) -> str | None:
        found = set(filter(os.path.isdir, map(self._listing.absolute, paths)))
        if len(found) > 1:
            found = set(filter(self._is_near, found))
        if len(found) != 1:
            return None
        return found.pop()

    def _is_near(self, module: str) -> bool:
        return any(is_within(module, os.path.realpath(folder)) for folder in self._folders)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = self._listing.manifests
        kept = self._repo.derived("modules", dict[str, list[str]])
        key = "\n".join(paths)
        known = kept.get(key)
        if known is not None:
            return known
        from mcp_memory.conversation.locations import manifests

        sources = stamps.stamps_of(map(self._repo.absolute, paths))
        return kept.put(manifests.read(self._repo, paths), sources, key)
