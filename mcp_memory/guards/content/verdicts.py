"""What the content guards say about one tool call's changes."""

from collections.abc import Iterator
from functools import cache

from mcp_memory.errors import Problem
from mcp_memory.guards.changes import FileEdit
from mcp_memory.guards.content import Breach, breaches, fitness
from mcp_memory.guards.content.finds import Undecided
from mcp_memory.guards.content.languages import DATA_LANGUAGES, language_of
from mcp_memory.guards.content.outcomes import outcomes
from mcp_memory.guards.definitions import GUARDS_FILE, Action, Guard
from mcp_memory.guards.rulings import Ruling, reason_of
from mcp_memory.repo.repo import Repo
from mcp_memory.text.characters import one_line

_MAX_QUOTES = 5
_QUOTED_CHARS = 200
_SCREENED_CHARS = 2000  # more than is quoted, so that no secret is cut short of being known


class ContentJudge:
    def __init__(self, changes: list[FileEdit]) -> None:
        self._outcomes = cache(lambda path: outcomes(path, changes))

    def ruling(self, guard: Guard, covered: dict[str, str]) -> Ruling | None:
        """`covered` gives, for each file's place on disk, its path from the root."""
        found: list[tuple[str, Breach]] = []
        doubt = None
        for on_disk, path in covered.items():
            try:
                found += self._breaches(guard, on_disk, path)
            except Undecided as why:
                name = f"The guard {guard.id} ({GUARDS_FILE}:{guard.line})"
                doubt = Ruling(Action.ASK, f"{name} cannot check {one_line(path)}, since {why}. {guard.reason}".strip())
        if not found:
            return doubt
        lines = [reason_of(guard, "this change"), "It adds:"]
        lines += [f"{one_line(place)}: {_quoted(breach.text)}" for place, breach in found[:_MAX_QUOTES]]
        if len(found) > _MAX_QUOTES:
            lines.append(f"and {len(found) - _MAX_QUOTES} more.")
        return Ruling(guard.action, "\n".join(lines))

    def _breaches(self, guard: Guard, on_disk: str, path: str) -> Iterator[tuple[str, Breach]]:
        for before, after, is_whole in self._outcomes(on_disk):
            for breach in breaches(guard, path, before, after):
                yield (f"{path}:{breach.line}" if is_whole else path), breach


def fault_of(repo: Repo, guard: Guard, paths: list[str]) -> Problem | None:
    """The repository's files are listed only when the pattern fails in an edited file's language."""
    languages = set(filter(None, map(language_of, paths))).difference(DATA_LANGUAGES)
    if not guard.adds_code or all(fitness.works_in(guard, language) for language in languages):
        return None
    return fitness.fault_of(guard, [*paths, *repo.tree.files()])


def _quoted(line: str) -> str:
    from mcp_memory.notes import credentials

    screened = line[:_SCREENED_CHARS]
    if credentials.find(screened):
        screened = credentials.blanked(screened)
    if credentials.find(screened):
        return "(a line that may hold a secret)"
    return one_line(screened, _QUOTED_CHARS)
