"""How closely each memory in scope bears on the files of a call. Hooks use it too, so it needs no keyword index."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum

from mcp_memory.index.entries import NoteEntry, RuleOrNote
from mcp_memory.repo.scope import common_ancestor, depth, home_of, lineage, parent
from mcp_memory.search.shown import Shown, View
from mcp_memory.search.subject import Subject, stem_of
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

MAX_SUBJECTS = 8
_RARE_HOLDERS = 3  # a name that more memories hold counts for less
_LEAST_SHARED = 0.1
_WRITTEN_THERE = 3
_CITES = 2
_NAMES = 1


class Tier(IntEnum):
    IN_SCOPE = 0
    NEIGHBOUR = 1
    SHARES_NAMES = 2
    ABOUT = 3


class Bearing(NamedTuple):
    """Greater is closer."""

    tier: Tier = Tier.IN_SCOPE
    strength: float = 0


NONE = Bearing()
Bearings = Mapping[int, Bearing]  # by row; a memory that is merely in scope has none


def bearings(workspace: Workspace, view: View, new_text: str = "") -> Bearings:
    """`new_text` is being written to the view's files."""
    memories: list[Shown] = [*view.rules, *view.notes]
    judge = _Judge(memories, workspace.index.renames())
    found: dict[int, Bearing] = {}
    for target in view.targets[:MAX_SUBJECTS]:
        subject = Subject(workspace.repo, target, new_text)
        for shown in memories:
            if target in shown.applies_to:
                bearing = max(judge.clues(shown.entry, subject), default=NONE)
                if bearing > found.get(shown.entry.row, NONE):
                    found[shown.entry.row] = bearing
    return found


class _Judge:
    def __init__(self, memories: Sequence[Shown], renames: Mapping[str, str]) -> None:
        self._renames = renames
        self._holders = Counter(" ".join(shown.entry.mentions for shown in memories).split())
        # To name a folder says nothing where a scope says as much already.
        self._scope_depth = max((shown.nearness // 2 for shown in memories), default=0)

    def clues(self, entry: RuleOrNote, subject: Subject) -> Iterator[Bearing]:
        own_files = self._files_of(entry)
        for path, strength in own_files.items():
            yield _of_own_file(path, strength, home_of(entry.scope), subject)
        if subject.name and any(pattern.prefix == subject.target.path for pattern in entry.scope):
            yield Bearing(Tier.ABOUT, _CITES)
        shared = 0.0
        for mention in entry.mentions.split():
            if "." in mention or "/" in mention:
                yield self._of_path(mention, own_files, subject)
            elif weight := subject.weights.get(mention):
                shared += weight * min(1, _RARE_HOLDERS / self._holders[mention])
        if shared >= _LEAST_SHARED:
            yield Bearing(Tier.SHARES_NAMES, shared)

    def _files_of(self, entry: RuleOrNote) -> dict[str, float]:
        if not isinstance(entry, NoteEntry):
            return {}
        found: dict[str, float] = {self._now_at(cited.path): _CITES for cited in entry.note.evidence}
        if entry.note.source.file:
            found[self._now_at(entry.note.source.file)] = _WRITTEN_THERE
        return found

    def _now_at(self, path: str) -> str:
        for step in lineage(path) if self._renames else ():
            if step in self._renames:
                return self._renames[step] + path.removeprefix(step)
        return path

    def _of_path(self, written: str, own_files: Mapping[str, float], subject: Subject) -> Bearing:
        if subject.is_named_by(written):
            # A note that names its own file does not mean another of that name.
            if any(f"/{path}".endswith(f"/{written}") for path in own_files):
                return NONE
            if "/" in written or not subject.has_a_common_name:
                return Bearing(Tier.ABOUT, _NAMES)
            return Bearing(Tier.SHARES_NAMES, _LEAST_SHARED)
        folder = "/" in written and subject.folder_named_by(written)
        if folder and depth(folder) > self._scope_depth:
            return Bearing(Tier.NEIGHBOUR, depth(folder))
        return NONE


def _of_own_file(path: str, strength: float, home: str, subject: Subject) -> Bearing:
    if subject.is_at(path):
        return Bearing(Tier.ABOUT, strength)
    shared = depth(common_ancestor([parent(path), subject.folder]))
    is_beside_it = parent(path) == subject.folder
    if subject.name and stem_of(path) == stem_of(subject.name) and not subject.has_a_common_name:
        return Bearing(Tier.SHARES_NAMES, 1)
    if is_beside_it or shared > depth(home):
        return Bearing(Tier.NEIGHBOUR, shared + is_beside_it)
    return NONE
