"""Finding this repository's past conversations among all that the clients have kept."""

import os
import re
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module

from mcp_memory import clients
from mcp_memory.clients.past.turns import Transcript, TranscriptReader
from mcp_memory.errors import GitFailed, WrongCall
from mcp_memory.repo.repo import Repo
from mcp_memory.tuples import NamedTuple

# Where agents make worktrees. Most are removed afterwards, and then only the path tells.
_INNER_WORKTREE = r".*?[\\/](?:\.\w+[\\/]|\.)worktrees[\\/][^\\/]+"


class Past(NamedTuple):
    client: str
    reader: TranscriptReader
    transcript: Transcript
    root: str  # of the worktree in which it took place, as the transcript spells it


class Doubtful(NamedTuple):
    """It began below this repository's root, but perhaps in a clone of another that has since been deleted."""

    past: Past
    reason: str


class Unopened(NamedTuple):
    path: str
    error: OSError


def count(repo: Repo) -> int:
    """Reads only the start of each transcript. A subagent's is no conversation of its own."""
    return sum(isinstance(past, Past) and not past.transcript.is_delegated for past in find(repo))


def find(repo: Repo, path: str | None = None) -> Iterator[Past | Doubtful | Unopened]:
    """In the clients' usual places, or else at or below `path`."""
    root_above = cache(partial(_root_above, repo))
    doubt_about = cache(partial(_doubt_about, repo))
    for file, readers in _files(path):
        try:
            found = [(name, reader, one) for name, reader in readers.items() for one in reader.transcripts_in(file)]
        except OSError as error:
            yield Unopened(file, error)
            continue
        for name, reader, transcript in found:
            root = root_above(transcript.folder)
            if not root:
                continue
            past = Past(name, reader, transcript, root)
            if reason := doubt_about(root, transcript.folder, transcript.commit):
                yield Doubtful(past, reason)
            else:
                yield past


def _readers() -> dict[str, TranscriptReader]:
    modules = {name: clients.load(name).transcript_reader for name in clients.CLIENTS}
    return {name: import_module(module).READER for name, module in modules.items() if module}


def _files(path: str | None) -> Iterator[tuple[str, dict[str, TranscriptReader]]]:
    """Each with the readers that may know it."""
    readers = _readers()
    if path is None:
        for name, reader in readers.items():
            yield from ((file, {name: reader}) for file in reader.usual_files())
    elif os.path.isfile(path):
        yield os.path.abspath(path), readers
    elif os.path.isdir(path):
        for folder, _, names in sorted(os.walk(os.path.abspath(path))):
            files = (os.path.join(folder, name) for name in sorted(names))
            yield from ((file, readers) for file in files if os.path.isfile(file))
    else:
        raise WrongCall(f"{path} does not exist. Give a folder of transcripts, or none to look in the usual places.")


def _root_above(repo: Repo, folder: str) -> str | None:
    """None if the folder is another project's."""
    if not os.path.isabs(folder) or "\0" in folder:
        return None
    own_root = repo.root
    if repo.top:
        other = Repo.find(cwd=folder)
        if other.common_dir != repo.common_dir:
            return None
        own_root = os.path.normpath(os.path.join(other.root, os.path.relpath(repo.root, repo.top)))
    root = os.path.normpath(folder)
    while os.path.normcase(os.path.realpath(root)) != os.path.normcase(own_root):
        if os.path.dirname(root) == root:
            return None
        root = os.path.dirname(root)
    inner = re.match(_INNER_WORKTREE, folder[len(root) :])
    if inner and not os.path.isdir(root + inner[0]):
        return root + inner[0]
    return root


def _doubt_about(repo: Repo, root: str, folder: str, commit: str) -> str | None:
    """A nested clone that is still there has been told by its `.git`. One that is gone leaves only these signs."""
    below = os.path.relpath(folder, root).replace(os.sep, "/")
    if below == ".":
        return None
    is_there = os.path.isdir(folder) or os.path.isdir(repo.absolute(below))
    if (is_there and not commit) or _shares_history(repo, commit) or _was_committed(repo, below):
        return None
    if commit:
        return f"It began in {below}, at a commit that this repository does not have, so it may be another project's."
    return (
        f"It began in {below}, which is gone and was never committed here, so it may be another project's. "
        "If it is yours, create that folder and import again."
    )


def _shares_history(repo: Repo, commit: str) -> bool:
    if not repo.git_dir or not re.fullmatch(r"[0-9a-f]{7,64}", commit):
        return False
    try:
        return bool(repo.git.fork_point(commit))
    except GitFailed:
        return False


def _was_committed(repo: Repo, folder: str) -> bool:
    """A submodule is committed under the folder's own name, with nothing below it."""
    if not repo.git_dir:
        return False
    try:
        return any(path != folder for path in repo.git.ever_added(["--all"], folder))
    except GitFailed:
        return False
