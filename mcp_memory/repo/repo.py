"""The repository: where it is, and where the product keeps things in it. Opening one starts no process."""

import os
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from mcp_memory import __version__
from mcp_memory.disk import files, stamps
from mcp_memory.disk.derived import Derived
from mcp_memory.disk.files import is_within
from mcp_memory.errors import GitFailed, Unreadable, WrongCall
from mcp_memory.repo.git_state import GitSettings, GitState, Head
from mcp_memory.repo.scope import nfc

if TYPE_CHECKING:
    from mcp_memory.repo.git import Git
    from mcp_memory.repo.sparse import LeftOut
    from mcp_memory.repo.tree import Tree

T = TypeVar("T")
MEMORY_FOLDER = ".memory"
STORE_WITHOUT_GIT = f"{MEMORY_FOLDER}/local"
SESSIONS_FOLDER = "sessions"  # among the shared caches
EVIDENCE_FOLDERS = ("evidence", "evidence-waiting")  # among a worktree's caches
# Raise the number when what a cache holds changes: its schema, a parser, screening or the analysis of text.
CACHE_LAYOUT = f"layout-{__version__}-56"


class Repo:
    """One working tree, with or without git."""

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self.top, self.git_dir = find_git(self.root)
        self.common_dir = _common_dir(self.git_dir) if self.git_dir else None

    @classmethod
    def find(cls, given: str | None = None, cwd: str | None = None) -> "Repo":
        """`given` as it is, else the git root above `cwd`, else `cwd`."""
        if given is None:
            start = os.path.realpath(cwd or os.getcwd())
            top, _ = find_git(start)
            return cls(top or start)
        if not os.path.isdir(given):
            raise WrongCall(f"--repo {given} is not a folder. Give the repository's root folder.")
        return cls(given)

    # Where the product keeps things

    @cached_property
    def local_dir(self) -> str:
        """Holds what is never committed. All worktrees share it."""
        if not self.common_dir or not self.top:
            return os.path.join(self.root, *STORE_WITHOUT_GIT.split("/"))
        shared = os.path.join(self.common_dir, "mcp-memory")
        if self.top == self.root:
            return shared
        # Scopes are relative to the root, so a subfolder served as a root needs a store of its own.
        below = os.path.relpath(self.root, self.top).replace(os.sep, "/")
        return os.path.join(shared, "roots", f"{zlib.crc32(os.fsencode(below)):08x}")

    @property
    def shared_cache_dir(self) -> str:
        """Holds the caches of all worktrees."""
        return os.path.join(self.local_dir, "cache")

    @cached_property
    def cache_dir(self) -> str:
        """This worktree's caches, as this version lays them out."""
        worktree = "main"
        if self.git_dir and self.git_dir != self.common_dir:
            worktree = f"worktree-{os.path.basename(self.git_dir)}"
        return os.path.join(self.shared_cache_dir, worktree, CACHE_LAYOUT)

    @property
    def scratch_dir(self) -> str:
        """Where a file for the working tree is written first, so that git never sees half of one."""
        return os.path.join(self.local_dir, "scratch")

    @property
    def may_keep_caches(self) -> bool:
        """Reading a folder that is not under git leaves nothing behind in it."""
        return bool(self.git_dir) or os.path.isdir(self.absolute(MEMORY_FOLDER))

    def prepare_local_dir(self) -> None:
        """Create the local store. Outside git it ignores itself, in case `git init` comes later."""
        marker = os.path.join(self.local_dir, ".gitignore")
        if not self.git_dir and not os.path.exists(marker):
            files.write_atomic(marker, b"*\n")

    def derived(self, name: str, decode: Callable[[Any], T]) -> Derived[T]:
        """A small cache of its own, for one value."""
        is_prepared = self.git_dir or os.path.isdir(self.local_dir)
        path = os.path.join(self.cache_dir, f"{name}.json") if is_prepared else None
        return Derived(path, decode)

    # Paths

    def absolute(self, path: str) -> str:
        """Where a root-relative path is on disk, even if the disk spells it in another Unicode form."""
        if not path:
            return self.root
        whole = os.path.join(self.root, path)
        if path.isascii() or os.path.isabs(path) or os.path.lexists(whole):
            return whole
        found = self.root
        for part in path.split("/"):
            spellings = {nfc(name): name for name in files.names_in(found)}
            found = os.path.join(found, spellings.get(part, part))
        return found

    def readable(self, path: str) -> str:
        """Like `absolute`, but for a file that a sparse checkout left out it gives a copy."""
        absolute = self.absolute(path)
        if os.path.lexists(absolute) or not (left_out := self.left_out):
            return absolute
        return left_out.copy_of(path) or absolute

    def has_file(self, path: str) -> bool:
        """On disk, or left out by a sparse checkout."""
        return os.path.lexists(self.absolute(path)) or self.is_left_out(path)

    def is_left_out(self, path: str) -> bool:
        """Whether git has this file, and a sparse checkout did not write it."""
        return self.left_out is not None and self.readable(path) != self.absolute(path)

    @property
    def left_out(self) -> "LeftOut | None":
        """None unless this checkout is sparse, or once was."""
        # Each call asks this many times, and `access` finds a file missing without the cost of an exception.
        if self.git_dir and os.access(f"{self.git_dir}/info/sparse-checkout", os.F_OK):
            return self._left_out
        return None

    @cached_property
    def _left_out(self) -> "LeftOut":
        from mcp_memory.repo.sparse import LeftOut

        return LeftOut(self, MEMORY_FOLDER)

    def relative(self, absolute: str) -> str | None:
        """The root-relative form of a normalised absolute path, or None if it lies outside."""
        if not is_within(absolute, self.root):
            return None
        root = os.path.join(self.root, "")
        return nfc(absolute[len(root) :].replace(os.sep, "/"))

    def real(self, path: str) -> str | None:
        """Where `path` leads once symlinks are followed, or None if that is outside the repository."""
        return self.relative(os.path.realpath(self.absolute(path)))

    def shown(self, absolute: str) -> str:
        """A file's name for people: from the root where it lies below it."""
        absolute = os.path.normpath(absolute)
        return self.relative(absolute) or absolute

    # What git knows. GitPython and pathspec are slow to import, so they wait until they are needed.

    @cached_property
    def git(self) -> "Git":
        """Raises `GitFailed` outside a git repository."""
        if not self.git_dir:
            raise GitFailed(f"{self.root} is not a git repository. Run `git init` there first.")
        from mcp_memory.repo.git import Git

        return Git(self.root)

    @cached_property
    def tree(self) -> "Tree":
        from mcp_memory.repo.tree import Tree

        return Tree(self)

    @cached_property
    def _state(self) -> GitState:
        return GitState(self)

    @property
    def git_settings(self) -> GitSettings:
        return self._state.settings()

    def git_settings_held(self) -> AbstractContextManager[None]:
        """Looks at git's config files once for a whole call."""
        return self._state.settings_held()

    @property
    def ignore_case(self) -> bool:
        return self._state.settings().ignore_case

    def head(self) -> Head:
        return self._state.head()

    def tree_stamp(self) -> str:
        """Changes with each commit, checkout, `git add` and `git mv`."""
        if not self.git_dir:
            return ""
        return f"{self.head().commit} {stamps.settled_stamp(os.path.join(self.git_dir, 'index'))}"


def find_git(start: str) -> tuple[str | None, str | None]:
    """The top of the working tree that holds `start`, and its git folder.

    Every hook needs this before it has a cache to look in, so git itself is not asked.
    """
    folder = start
    while True:
        git_dir = os.path.join(folder, ".git")
        pointer = _pointer_in(git_dir)
        if pointer.startswith("gitdir: "):
            git_dir = os.path.realpath(os.path.join(folder, pointer.removeprefix("gitdir: ")))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            return folder, git_dir
        if os.path.dirname(folder) == folder:
            return None, None
        folder = os.path.dirname(folder)


def _common_dir(git_dir: str) -> str:
    return os.path.realpath(os.path.join(git_dir, _pointer_in(os.path.join(git_dir, "commondir"))))


def _pointer_in(path: str) -> str:
    try:
        return files.read_bytes(path).decode("utf-8-sig", "surrogateescape").strip()
    except Unreadable:
        return ""
