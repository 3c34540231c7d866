"""What `.gitignore` files list, for where git cannot be asked: a folder without it, or a path that does not exist."""

import contextlib
import re
import warnings
from typing import TYPE_CHECKING

from pathspec import GitIgnoreSpec

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.repo.scope import join, lineage, looks_like_a_file, nfc, parent

if TYPE_CHECKING:
    from mcp_memory.repo.repo import Repo

_ALWAYS_IGNORED = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})


class IgnoreFiles:
    """Reads each file once, so use one for one question or one walk."""

    def __init__(self, repo: "Repo") -> None:
        self._repo = repo
        self._specs: dict[str, GitIgnoreSpec] = {}
        self._listed: dict[tuple[str, bool], bool] = {}

    def cover(self, path: str, is_folder: bool | None = None) -> bool:
        if _ALWAYS_IGNORED.intersection(path.split("/")):
            return True
        if any(self._lists(folder, True) for folder in lineage(parent(path))[1:]):
            return True
        if is_folder is not None:
            return self._lists(path, is_folder)
        # A name alone does not tell a file from a folder. One without an extension gets the doubt's benefit.
        return self._lists(path, False) and (looks_like_a_file(path) or self._lists(path, True))

    def _lists(self, path: str, is_folder: bool) -> bool:
        if (path, is_folder) not in self._listed:
            self._listed[path, is_folder] = self._nearest_verdict(path, is_folder)
        return self._listed[path, is_folder]

    def _nearest_verdict(self, path: str, is_folder: bool) -> bool:
        for folder in reversed(lineage(parent(path))):
            below = path.removeprefix(folder).lstrip("/")
            if is_folder:
                below += "/"
            verdict = self._spec_in(folder).check_file(below).include
            if verdict is not None:
                return verdict
        return False

    def _spec_in(self, folder: str) -> GitIgnoreSpec:
        if folder not in self._specs:
            text = ""
            with contextlib.suppress(Unreadable):
                text = files.read_text(self._repo.absolute(join(folder, ".gitignore")))
            # A class such as `[[:space:]]` makes `re` warn, which is nothing that a user could act on.
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                self._specs[folder] = GitIgnoreSpec.from_lines(filter(_is_well_formed, nfc(text).split("\n")))
        return self._specs[folder]


def _is_well_formed(line: str) -> bool:
    """git passes over a malformed line, where pathspec would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
