"""A scope as a person types it: entries on lines of their own, or with commas between them."""

import os
from collections.abc import Callable, Iterator

from mcp_memory.errors import WrongCall
from mcp_memory.intake.drafting import MAX_ENTRIES, scope_entries, without_files
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import parent
from mcp_memory.review import records
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace


class TypedScope(NamedTuple):
    entries: tuple[str, ...]
    unmatched: list[str]  # those that cover no file

    @property
    def warning(self) -> str | None:
        if not self.unmatched:
            return None
        names = " or ".join(f"“{entry}”" for entry in self.unmatched)
        return f"No file matches {names}. Paths start at the repository's root."


def read(workspace: Workspace, note_id: str, text: str) -> TypedScope:
    repo = workspace.repo
    present = records.by_id(workspace, note_id).entry.note.scope

    def is_one_entry(candidate: str) -> bool:
        return candidate in present or _has_commas_on_disk(repo, candidate)

    typed = [entry for line in text.splitlines() for entry in _entries(line, is_one_entry) if entry]
    if not typed:
        raise WrongCall('The scope is empty. Give a path, or "." for the whole repository.')
    if len(typed) > MAX_ENTRIES:
        raise WrongCall(f"A scope has a limit of {MAX_ENTRIES} entries. Give fewer.")
    entries = scope_entries(repo, typed)
    return TypedScope(entries, without_files(repo, entries))


def _entries(line: str, is_one_entry: Callable[[str], bool]) -> Iterator[str]:
    """From each piece on, the longest run that is one name; failing that, the piece alone."""
    pieces = _cut_at_commas(line)
    while pieces:
        count = len(pieces)
        while count > 1 and not is_one_entry(",".join(pieces[:count]).strip()):
            count -= 1
        yield ",".join(pieces[:count]).strip()
        pieces = pieces[count:]


def _cut_at_commas(line: str) -> list[str]:
    """Not at those within braces."""
    pieces: list[str] = []
    for piece in line.split(","):
        if pieces and pieces[-1].count("{") > pieces[-1].count("}"):
            pieces[-1] += f",{piece}"
        else:
            pieces.append(piece)
    return pieces


def _has_commas_on_disk(repo: Repo, candidate: str) -> bool:
    """Whether all its commas are in the name of a real file or folder."""
    path = candidate.replace("\\", "/")
    if "*" in path:
        path = parent(path.partition("*")[0])
    return path.count(",") == candidate.count(",") and os.path.lexists(repo.absolute(path))
