"""Naming the scopes of notes elsewhere that know an error, and noting who keeps asking for them."""

from collections.abc import Iterable, Sequence

from mcp_memory.repo import paths
from mcp_memory.repo.scope import Target, common_ancestor, parent
from mcp_memory.search.shown import Elsewhere
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace

_MAX_SCOPES = 3


def with_the_symptom(viewer: Viewer, text: str, targets: Sequence[Target]) -> list[Elsewhere]:
    from mcp_memory.search.exact import is_same_error, normalised

    error = normalised(text)
    found = viewer.elsewhere_with_symptom(text, lambda symptom: is_same_error(symptom, error), targets, error)
    return first_scopes(found)


def nearest_first(found: Iterable[Elsewhere], targets: Sequence[Target]) -> list[Elsewhere]:
    def shared_depth(other: Elsewhere) -> int:
        shared = [common_ancestor([other.scope, target.path]) for target in targets]
        return max((path.count("/") + 1 for path in shared if path), default=0)

    return sorted(found, key=lambda other: (-shared_depth(other), other.scope))


def first_scopes(found: Iterable[Elsewhere], limit: int = _MAX_SCOPES) -> list[Elsewhere]:
    """The best note of each of the first few scopes."""
    best: dict[str, Elsewhere] = {}
    for other in found:
        best.setdefault(other.scope, other)
    return list(best.values())[:limit]


def note_asks(workspace: Workspace, found: Sequence[Elsewhere], target: Target) -> None:
    """So that review can offer to widen a note. An ask from the root names no folder to widen it to."""
    if found and (target.path if target.is_folder else parent(target.path)):
        module = paths.module_of(workspace.repo, target, workspace.index.has_rules_based_in)
        workspace.activity.asked([other.id for other in found], module, workspace.today)
