"""Paths in a query count as other files of the task."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence

from mcp_memory.errors import WrongCall
from mcp_memory.repo import paths
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target, holds
from mcp_memory.search.shown import Shown, View
from mcp_memory.search.visibility import Viewer

_MAX_TRIED = 40
_MAX_PATHS = 8
# From the start of a word, so that no tail of a longer path or of an address is taken for one.
_PATH = re.compile(r"""(?<![^\s"'`(=<\[])(?:file://|[A-Za-z]:)?[^\s"'`:,;<>=/\\]{0,200}[/\\][^\s"'`:,;<>]{1,400}""")


def view_with_named_paths(repo: Repo, viewer: Viewer, targets: Sequence[Target], query: str) -> View:
    """A path that brings nothing of its own is left out, since each file lengthens the reply's labels."""
    named = [target for target in dict.fromkeys(_named(repo, query)) if target not in targets][:_MAX_PATHS]
    view = viewer.at([*targets, *named])
    if not named:
        return view
    memories: list[Shown] = [*view.rules, *view.notes]
    bringing = {shown.applies_to[0] for shown in memories}
    return view.source.view_for([*targets, *filter(bringing.__contains__, named)])


def _named(repo: Repo, query: str) -> Iterator[Target]:
    for written in list(dict.fromkeys(_PATH.findall(query)))[:_MAX_TRIED]:
        # A sentence may end after it, and a compiler puts a position there.
        path = re.sub(r"\(\d+$|[).?!\]]+$", "", written.lstrip("("))
        with contextlib.suppress(WrongCall):
            target = paths.resolve(repo, path)
            is_there = os.path.exists(repo.absolute(target.path)) or repo.is_left_out(target.path)
            if target.path and is_there and not holds(".git", target.path):
                yield target
