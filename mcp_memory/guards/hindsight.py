"""The guards on files that a command has changed by means that could not be read beforehand."""

import contextlib
from collections.abc import Collection, Iterator

from mcp_memory.errors import GitFailed
from mcp_memory.guards.definitions import Guard
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target
from mcp_memory.tuples import NamedTuple


class Touch(NamedTuple):
    guard: Guard
    place: str  # a path, with its line if the guard judges content


def touches(repo: Repo, guards: list[Guard], changed: list[Target], judged: Collection[Target]) -> Iterator[Touch]:
    """`judged` were known before the command ran, so a plain guard on them has had its say."""
    on_content = []
    for guard in guards:
        if guard.requires:
            continue
        covered = [target for target in changed if guard.covers(target)]
        if not guard.judges_content:
            yield from (Touch(guard, target.path) for target in covered if target not in judged)
        elif covered:
            on_content.append(guard)
    if on_content:
        yield from _added(repo, on_content, {target.path for target in changed})


def _added(repo: Repo, guards: list[Guard], paths: set[str]) -> Iterator[Touch]:
    """As `check` would find it, so that a renamed file or a moved line is no breach."""
    from mcp_memory.guards.diffs import judge
    from mcp_memory.repo.changes import ChangeSet

    by_id = {guard.id: guard for guard in guards}
    with contextlib.suppress(GitFailed):
        change = ChangeSet.in_working_tree(repo, repo.git.head_commit())
        change.files = [file for file in change.files if file.old.path in paths or file.new.path in paths]
        for objection in judge(repo, guards, change).objections:
            yield Touch(by_id[objection.guard], f"{objection.path}:{objection.line}")
