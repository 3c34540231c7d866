"""The repository's files, by how their paths end.

Asking git takes longer than the rest of a hook, so its list is kept for a commit. Files that were added since are
found by looking in the folders that have changed.
"""

import os
import time
from functools import cached_property

from mcp_memory.disk.files import is_within, names_in
from mcp_memory.repo.paths import MANIFESTS
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.repo.scope import common_ancestor, holds, join, lineage, nfc, parent
from mcp_memory.tuples import NamedTuple

_NAMING_FILES = MANIFESTS | {"project.json", "settings.gradle", "settings.gradle.kts"}
_GENERATED = {"__pycache__", "build", "coverage", "dist", "node_modules", "out", "target", "vendor", "venv"}
_MAX_NEW_FOLDERS = 200
_CLOCK_SLACK_SECONDS = 2  # file times are coarse


class _Snapshot(NamedTuple):
    taken: float
    files: str  # "/path\n" for each: one string loads and is searched many times faster than a list
    folders: list[str]
    manifests: list[str]


class RepoFiles:
    """Nothing is read until something is asked."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    @cached_property
    def manifests(self) -> list[str]:
        """Relative to the root."""
        return sorted({*self._snapshot.manifests, *filter(_is_manifest, self._recent)})

    def only(self, ending: str, folders: list[str]) -> str | None:
        """The one file below `folders` whose path ends so. For several in one module, the folder that holds them."""
        # The command may have reached the root through a symlink.
        folders = [os.path.realpath(folder) for folder in folders]
        found = []
        for path in self._ending_with(nfc(ending)):
            absolute = self.absolute(path)
            if any(is_within(absolute, folder) for folder in folders) and os.path.isfile(absolute):
                found.append(path)
        if len(set(map(self._module_of, found))) != 1:
            return None
        return self.absolute(common_ancestor(found))

    def absolute(self, path: str) -> str:
        return os.path.normpath(self._repo.absolute(path))

    def _ending_with(self, ending: str) -> set[str]:
        wanted = f"/{ending}\n"
        found = set()
        position = self._files.find(wanted)
        while position != -1:
            start = self._files.rfind("\n", 0, position) + 1
            end = position + len(wanted)
            found.add(self._files[start + 1 : end - 1])
            position = self._files.find(wanted, end)
        return found

    def _module_of(self, path: str) -> str:
        """Where no manifest below the root claims a file, its folder is its module."""
        for folder in reversed(lineage(parent(path))[1:]):
            if folder in self._module_folders:
                return folder
        return parent(path)

    @cached_property
    def _module_folders(self) -> set[str]:
        return set(map(parent, self.manifests))

    @cached_property
    def _files(self) -> str:
        return self._snapshot.files + _joined(self._recent)

    @cached_property
    def _snapshot(self) -> _Snapshot:
        if not self._repo.may_keep_caches:
            return _Snapshot(0, "", [], [])  # this may be a whole home folder
        kept = self._repo.derived("file-list", _Snapshot._make)
        commit = self._repo.head().commit or ""
        return kept.get(commit) or kept.put(self._take_snapshot(), {}, commit)

    def _take_snapshot(self) -> _Snapshot:
        taken = time.time() - _CLOCK_SLACK_SECONDS
        # A note's file is named after its title, which must not outlive `forget` in a cache.
        files = [path for path in self._repo.tree.files() if "\n" not in path and not holds(MEMORY_FOLDER, path)]
        folders = {""}
        for folder in set(map(parent, files)):
            folders.update(lineage(folder))
        return _Snapshot(taken, _joined(files), sorted(folders), list(filter(_is_manifest, files)))

    @cached_property
    def _recent(self) -> list[str]:
        """What is in the folders that changed after the snapshot, and in new folders below those."""
        known = set(self._snapshot.folders)
        waiting = list(filter(self._has_changed, self._snapshot.folders))
        allowance = _MAX_NEW_FOLDERS
        found = []
        while waiting:
            folder = waiting.pop()
            for name in names_in(self._repo.absolute(folder)):
                path = join(folder, nfc(name))
                if path in known or name in _GENERATED or name.startswith(".") or "\n" in name:
                    continue
                found.append(path)
                if allowance and "." not in name and self._is_plain_folder(path):
                    allowance -= 1
                    waiting.append(path)
        return found

    def _has_changed(self, folder: str) -> bool:
        try:
            return os.stat(f"{self._repo.root}/{folder}").st_mtime >= self._snapshot.taken
        except OSError:
            return False

    def _is_plain_folder(self, path: str) -> bool:
        """Neither a link nor a checkout of its own."""
        absolute = self._repo.absolute(path)
        if not os.path.isdir(absolute) or os.path.islink(absolute):
            return False
        return not os.path.exists(os.path.join(absolute, ".git"))


def _is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in _NAMING_FILES


def _joined(paths: list[str]) -> str:
    return "".join(f"/{path}\n" for path in paths)
