"""One `Memory` for each repository that calls name. They share nothing, so nothing passes between repositories."""

import os
from collections.abc import Sequence
from typing import Any

from mcp_memory.disk.files import is_within
from mcp_memory.errors import WrongCall
from mcp_memory.intake.receipt import Proposal
from mcp_memory.memory import MAX_OTHER_FILES, MIN_REPLY_CHARS, Memory
from mcp_memory.notes.record import Privacy
from mcp_memory.repo import paths, projects
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import holds
from mcp_memory.server.spare_thread import SpareThread

_MAX_OTHERS_OPEN = 6


class Memories:
    def __init__(self, named: Repo | None, max_privacy: Privacy, read_only: bool) -> None:
        """A repository that was named with `--repo` is the only one served."""
        self._is_confined = named is not None
        self._cwd = os.getcwd() if named else projects.launch_folder(os.getcwd())
        self._repo = named or Repo.find(None, self._cwd)
        self._max_privacy = max_privacy
        self._read_only = read_only
        self._own: Memory | None = None
        self._others: dict[str, Memory] = {}
        self._has_own()
        self._spare_thread = SpareThread(self._finish_evidence_checks)

    def _has_own(self) -> bool:
        """A folder can become a project while the server runs."""
        if self._own is None and (self._is_confined or projects.is_project(Repo(self._repo.root))):
            self._own = Memory.for_server(Repo(self._repo.root), self._max_privacy, self._read_only, self._cwd)
        return self._own is not None

    # Which repository

    def _locate(self, given: str) -> tuple[str, str]:
        """The root of the repository that answers for a path, and the path as that repository takes it."""
        if self._is_confined:
            return self._repo.root, given
        path = paths.spelled_out(given)
        start = self._cwd if path.startswith("../") else self._repo.root
        absolute = os.path.normpath(os.path.join(start, path)) + "/" * path.endswith("/")
        other = projects.other_project(self._repo, absolute)
        # Under a home folder, a relative path that exists does so by chance.
        if other and (os.path.isabs(path) or not projects.is_common_ground(self._cwd)):
            return other.root, absolute
        return self._repo.root, given

    def _memory(self, root: str) -> Memory:
        if root != self._repo.root:
            return self._other(root)
        if self._has_own() and self._own:
            return self._own
        raise WrongCall(
            f"The server started in {self._cwd}, which is not a project, and this path leads to none. Give active_file "
            "as an absolute path in the repository, or have the user start the server as `mcp-memory serve --repo DIR`."
        )

    def _other(self, root: str) -> Memory:
        memory = self._others.pop(root, None)
        if memory is None:
            memory = Memory.for_server(Repo(root), self._max_privacy, self._read_only, root)
            memory.load_model()
        self._others[root] = memory
        if len(self._others) > _MAX_OTHERS_OPEN:
            self._others.pop(next(iter(self._others))).close()
        return memory

    def _from_root(self, root: str, given: str) -> str:
        """In a folder of clones, an agent may start a path with the clone's name."""
        if root == self._repo.root or not is_within(root, self._repo.root):
            return given
        prefix = os.path.relpath(root, self._repo.root).replace(os.sep, "/")
        path = given.replace("\\", "/").removeprefix("./")
        if not holds(prefix, path) or not paths.is_nearer(path, self._repo.root, root):
            return given
        return path.removeprefix(prefix).lstrip("/") or "."

    def _locate_beside(self, root: str, given: str) -> tuple[str, str]:
        """For a further file of a call, whose path may start at the active file's root."""
        path = paths.spelled_out(given)
        if root == self._repo.root or os.path.isabs(path) or path.startswith("../"):
            return self._locate(given)
        if not projects.is_common_ground(self._cwd) and paths.is_nearer(path, self._repo.root, root):
            return self._locate(given)
        return root, given

    # Tools and prompts

    def search(self, active_file: str, other_files: Sequence[str], max_chars: int, offset: int, **asked: Any) -> str:
        root, path = self._locate(active_file)
        if len(other_files) > MAX_OTHER_FILES:
            raise WrongCall(f"other_files has more than the limit of {MAX_OTHER_FILES} paths. Give fewer.")
        files = {root: [path]}
        for given in other_files:
            other_root, path = self._locate_beside(root, given)
            files.setdefault(other_root, []).append(path)
        # An offset counts in the active file's repository alone.
        further = [] if offset else list(files)[1:]
        headings = {root: ""} | {other: _heading(other) for other in further}
        share = (max_chars - sum(map(len, headings.values()))) // len(headings)
        if further and share < MIN_REPLY_CHARS:
            raise WrongCall(f"The files lie in {len(files)} repositories. Raise max_chars, or ask about each apart.")
        text = ""
        for each_root, heading in headings.items():
            first, *rest = files[each_root]
            reply = self._memory(each_root).search(first, other_files=rest, max_chars=share, offset=offset, **asked)
            text += heading + reply.text
        return text

    def get(self, id: str, active_file: str, max_chars: int, offset: int) -> str:
        root, path = self._locate(active_file)
        return self._memory(root).get(self._from_root(root, id), path, max_chars, offset).text

    def propose(self, active_file: str, proposal: Proposal) -> str:
        root, path = self._locate(active_file)
        proposal = proposal._replace(evidence=[self._from_root(root, given) for given in proposal.evidence])
        if proposal.scope:
            proposal = proposal._replace(scope=[self._from_root(root, given) for given in proposal.scope])
        return self._memory(root).propose(path, proposal).text

    def prompt(self, name: str, active_file: str | None) -> str:
        root, path = self._locate(active_file) if active_file else (self._repo.root, None)
        memory = self._memory(root)
        prompts = {"brief": memory.brief, "reflect": memory.reflect, "bootstrap": memory.bootstrap}
        return prompts[name](path)

    # A server's idle time, and its end

    def warm_up(self) -> None:
        if self._own:
            self._own.warm_up()

    def index_more(self) -> bool:
        """One small step. Says whether to go on."""
        return any(memory.index_more() for memory in filter(None, (self._own, *self._others.values())))

    def load_model(self) -> None:
        if self._own:
            self._own.load_model()

    def prune(self) -> None:
        if self._own:
            self._own.prune()

    def _finish_evidence_checks(self) -> bool:
        found_work = False
        for memory in filter(None, (self._own, *self._others.copy().values())):
            found_work |= memory.finish_evidence_checks()
        return found_work

    def close(self) -> None:
        self._spare_thread.close()
        for memory in filter(None, (self._own, *self._others.values())):
            memory.close()


def _heading(root: str) -> str:
    return f"\n\nIn the repository at {root} (to get or continue these, give an active_file there):\n"
