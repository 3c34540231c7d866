"""One worktree and what the product holds for it. The facades open one, and hand it to the code below them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from mcp_memory.config import Config, CurrentConfig
from mcp_memory.index.policy import Policy
from mcp_memory.notes.folders import NoteFolders
from mcp_memory.repo import paths
from mcp_memory.repo.repo import STORE_WITHOUT_GIT, Repo, find_git
from mcp_memory.repo.scope import Target
from mcp_memory.text.dates import Clock

if TYPE_CHECKING:
    from mcp_memory.index.index import Index
    from mcp_memory.notes.activity import Activity
    from mcp_memory.notes.store import Store

_MAX_OTHER_WORKTREES = 8


class Workspace:
    def __init__(self, repo: Repo, policy: Policy, clock: Clock = datetime.now) -> None:
        if repo.git_dir and os.path.isdir(repo.absolute(STORE_WITHOUT_GIT)):
            from mcp_memory.notes.adoption import adopt

            adopt(repo)
        self.repo = repo
        self.clock = clock
        self.folders = NoteFolders(repo)
        self._config = CurrentConfig(repo)
        self.policy = policy

    def close(self) -> None:
        if "index" in vars(self):
            self.index.close()

    @property
    def today(self) -> str:
        return self.clock().date().isoformat()

    @property
    def config(self) -> Config:
        return self._config.get()

    @cached_property
    def index(self) -> "Index":
        """A hook on a command that touches no file does without it."""
        from mcp_memory.index.index import Index

        return Index(self.repo, self.folders, self._config, self.policy)

    @cached_property
    def activity(self) -> "Activity":
        from mcp_memory.notes.activity import Activity

        return Activity(self.repo)

    @cached_property
    def store(self) -> "Store":
        """For writing, whose libraries a call that only reads does without."""
        from mcp_memory.notes.store import Store

        return Store(self.repo, self.folders, self.index.note_file_changed)

    @contextmanager
    def only_reading(self) -> Iterator[None]:
        """For a call that changes no file. It looks once at the config, and once for what others have indexed."""
        with self._config.held(), self.index.only_reading():
            yield

    def writing(self) -> AbstractContextManager[None]:
        """Holds the store's lock. A first look at the index can take seconds, so that comes before."""
        self.index.prepare_to_write()
        return self.store.locked()


class Worktrees:
    """The workspace that a process started in, and those of the repository's other worktrees as calls name them."""

    def __init__(self, repo: Repo, policy: Policy, clock: Clock, cwd: str | None, paths_from_cwd: bool) -> None:
        self.own = Workspace(repo, policy, clock)
        self._policy = policy
        self._cwd = cwd
        self._paths_from_cwd = paths_from_cwd
        self._others: dict[str, Workspace] = {}

    def repos(self) -> list[Repo]:
        """Another thread may ask."""
        return [workspace.repo for workspace in (self.own, *self._others.copy().values())]

    def close(self) -> None:
        for workspace in (self.own, *self._others.values()):
            workspace.close()

    def index_more(self) -> bool:
        """One small step. Says whether to go on."""
        existing = [workspace for workspace in (self.own, *self._others.values()) if os.path.isdir(workspace.repo.root)]
        return any(workspace.index.step() for workspace in existing)

    def resolve(self, workspace: Workspace, given: str) -> Target:
        return paths.resolve(workspace.repo, given, self._cwd, self._paths_from_cwd)

    def from_here(self, given: Sequence[str]) -> Sequence[str]:
        """In a shell, a path starts at the current folder, if that is in the repository."""
        if not self._paths_from_cwd or not self._cwd or self.own.repo.relative(os.path.realpath(self._cwd)) is None:
            return given
        return [os.path.join(self._cwd, path) for path in given]

    @contextmanager
    def at(self, given: str) -> Iterator[tuple[Workspace, Target]]:
        """The workspace that a path lies in, for one call."""
        self._notice_git_init()
        workspace = self.own
        if root := paths.worktree_of(workspace.repo, given):
            given = paths.absolute(workspace.repo, given)
            workspace = self._other(root)
        with workspace.repo.git_settings_held():
            target = self.resolve(workspace, given)
            with workspace.index.one_look():
                yield workspace, target

    def _notice_git_init(self) -> None:
        """A server may outlive the time when its folder was not under git."""
        repo = self.own.repo
        if not repo.git_dir and all(find_git(repo.root)):
            self.own.index.close_caches()
            self.own = Workspace(Repo(repo.root), self._policy, self.own.clock)

    def _other(self, root: str) -> Workspace:
        """Agents make and remove worktrees all day, so only the latest few stay open."""
        workspace = self._others.pop(root, None) or Workspace(Repo(root), self._policy, self.own.clock)
        self._others[root] = workspace
        if len(self._others) > _MAX_OTHER_WORKTREES:
            self._others.pop(next(iter(self._others))).index.close_caches()
        return workspace
