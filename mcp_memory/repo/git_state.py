"""The few answers from git that nearly every call needs. Each is kept until the files behind it change."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mcp_memory.disk import stamps
from mcp_memory.errors import GitFailed, GitUnavailable
from mcp_memory.tuples import NamedTuple

if TYPE_CHECKING:
    from mcp_memory.repo.repo import Repo

# These choose which files git reads its settings from, or add to them.
_CONFIG_VARIABLES = ("GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS")


class Head(NamedTuple):
    branch: str | None = None
    commit: str | None = None


class GitSettings(NamedTuple):
    ignore_case: bool = False
    ignore_file: str | None = None  # the user's own, for all repositories
    refusal: str | None = None  # what git says, if it will not work in this repository


class GitState:
    def __init__(self, repo: "Repo") -> None:
        self._repo = repo
        self._git_dir = repo.git_dir or ""
        self._common_dir = repo.common_dir or ""
        self._settings = repo.derived("git-settings", GitSettings._make)
        self._head = repo.derived("head", Head._make)
        self._held: GitSettings | None = None
        self._is_git_missing = not repo.git_dir
        self._user_files = _user_config_files()
        self._environment = repr([*self._user_files, *map(os.environ.get, _CONFIG_VARIABLES)])

    @contextmanager
    def settings_held(self) -> Iterator[None]:
        outer, self._held = self._held, self.settings()
        try:
            yield
        finally:
            self._held = outer

    def settings(self) -> GitSettings:
        if self._held:
            return self._held
        if self._is_git_missing:
            return GitSettings()
        known = self._settings.get(self._environment)
        if known is not None:
            return known
        own_files = [os.path.join(self._common_dir, "config"), os.path.join(self._git_dir, "config.worktree")]
        sources = stamps.stamps_of([*self._user_files, *own_files])
        try:
            sources = stamps.stamps_of(self._included_files()) | sources
            settings = self._ask_for_settings()
        except GitUnavailable:
            self._is_git_missing = True
            return GitSettings()
        except GitFailed as error:
            settings = GitSettings(refusal=str(error))
        return self._settings.put(settings, sources, self._environment)

    def _included_files(self) -> set[str]:
        top = self._repo.top or ""
        return {os.path.join(top, file) for file in self._repo.git.config_files()}

    def _ask_for_settings(self) -> GitSettings:
        git = self._repo.git
        git.check_access()
        ignore_file = git.path_setting("core.excludesFile") or os.path.join(_user_config_folder(), "ignore")
        ignore_file = os.path.join(self._repo.top or "", ignore_file)
        return GitSettings(git.is_set("core.ignoreCase"), ignore_file)

    def head(self) -> Head:
        if self._is_git_missing:
            return Head()
        known = self._head.get()
        if known is not None:
            return known
        sources = stamps.stamps_of([os.path.join(self._git_dir, "HEAD"), *ref_stores(self._repo)])
        try:
            ref = self._repo.git.head_ref()
            if ref:
                sources |= stamps.stamps_of([os.path.join(self._common_dir, ref)])
            commit = self._repo.git.head_commit()
        except GitFailed:
            return Head()
        branch = ref and ref.removeprefix("refs/heads/")
        return self._head.put(Head(branch, commit), sources)


def ref_stores(repo: "Repo") -> list[str]:
    """The files that hold refs which have no file of their own."""
    folders = dict.fromkeys(filter(None, [repo.git_dir, repo.common_dir]))
    tables = [os.path.join(folder, "reftable", "tables.list") for folder in folders]
    return [os.path.join(repo.common_dir or "", "packed-refs"), *tables]


def _user_config_folder() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")


def _user_config_files() -> list[str]:
    """Where settings would appear, even if there are none yet."""
    if chosen := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [chosen]
    return [os.path.expanduser("~/.gitconfig"), os.path.join(_user_config_folder(), "config")]
