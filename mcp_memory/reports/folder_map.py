"""For each folder that has memory: how much of it an agent gets there, and from which files."""

import os
from collections import Counter, defaultdict
from functools import cached_property

from mcp_memory.index.entries import RuleEntry
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import (
    Scope,
    Target,
    common_ancestor,
    lineage,
    looks_like_a_file,
    match,
    parent,
    with_new_names,
)
from mcp_memory.reports.results import Extent, FolderLoad, RuleShare
from mcp_memory.review import records
from mcp_memory.workspace import Workspace


def folder_map(workspace: Workspace) -> list[FolderLoad]:
    rules: defaultdict[Scope, list[RuleEntry]] = defaultdict(list)
    for rule in workspace.index.rules():
        if rule.file.is_automatic:
            rules[rule.scope].append(rule)
    notes = _notes_by_scope(workspace)
    scopes = _Scopes(workspace.repo, [*rules, *notes])
    loads = []
    for folder in scopes.folders():
        extents = scopes.bearing_on(folder)
        shares = _shares(scopes, folder, rules, extents)
        note_count = sum(notes[scope] for scope in extents)
        loads.append(FolderLoad(folder or ".", shares, note_count))
    return loads


def _notes_by_scope(workspace: Workspace) -> Counter[Scope]:
    renames = workspace.index.renames()
    counts: Counter[Scope] = Counter()
    for record in records.everything(workspace).records:
        if records.is_for_agents(workspace, record):
            counts[with_new_names(record.entry.scope, renames)] += 1
    return counts


def _shares(
    scopes: "_Scopes", folder: str, rules: dict[Scope, list[RuleEntry]], extents: dict[Scope, Extent]
) -> list[RuleShare]:
    """A passage that several files hold counts once, for the first that gives it to the whole folder."""
    order = list(Extent)
    counted: set[str] = set()
    shares: dict[str, RuleShare] = {}
    for scope, extent in sorted(extents.items(), key=lambda pair: order.index(pair[1])):
        example = scopes.files_in(scope).get(folder) if extent == Extent.PARTIAL else None
        for rule in rules.get(scope, ()):
            share = shares.setdefault(rule.file.path, RuleShare(rule.file.path, extent, 0, example))
            if rule.body not in counted:
                counted.add(rule.body)
                shares[share.file] = share._replace(chars=share.chars + len(rule.passage.text))
    return list(shares.values())


class _Scopes:
    """Which folders each scope bears on, going by the files that are there."""

    def __init__(self, repo: Repo, scopes: list[Scope]) -> None:
        self._repo = repo
        self._matched: dict[Scope, dict[str, str]] = {}
        self._starting_at: defaultdict[str, list[Scope]] = defaultdict(list)
        for scope in dict.fromkeys(scopes):
            for folder in self._starts(scope):
                self._starting_at[folder].append(scope)

    def folders(self) -> list[str]:
        """Those in which a scope starts, or which hold all the files of a glob, and the way down to them."""
        found = {""}
        for start, scopes in self._starting_at.items():
            found.update(lineage(start))
            for scope in scopes:
                if not self._covers(scope, start) and (matched := self.files_in(scope)):
                    found.update(lineage(common_ancestor(map(parent, matched.values()))))
        return sorted(found, key=lambda folder: folder.split("/"))

    def bearing_on(self, folder: str) -> dict[Scope, Extent]:
        """A scope that starts further down is left to its own folder."""
        found = {}
        for start in lineage(folder):
            for scope in self._starting_at.get(start, ()):
                if self._covers(scope, folder):
                    is_inherited = bool(folder) and self._covers(scope, parent(folder))
                    found[scope] = Extent.INHERITED if is_inherited else Extent.OWN
                elif folder in self.files_in(scope):
                    found[scope] = Extent.PARTIAL
        return found

    def files_in(self, scope: Scope) -> dict[str, str]:
        """For each folder with any file that the scope covers, at whatever depth: one such file."""
        if scope not in self._matched:
            starts = self._starts(scope)
            nearby = (path for start in starts for path in self._files_below.get(start, ()))
            covered = (path for path in nearby if match(scope, self._target(path, is_folder=False)))
            self._matched[scope] = {folder: path for path in covered for folder in lineage(parent(path))}
        return self._matched[scope]

    def _covers(self, scope: Scope, folder: str) -> bool:
        return match(scope, self._target(folder, is_folder=True)) is not None

    def _target(self, path: str, is_folder: bool) -> Target:
        return Target(path, is_folder, ignore_case=self._ignores_case)

    def _starts(self, scope: Scope) -> set[str]:
        starts = set()
        for pattern in scope:
            is_file = looks_like_a_file(pattern.prefix) and not os.path.isdir(self._repo.absolute(pattern.prefix))
            if not pattern.negated:
                starts.add(parent(pattern.prefix) if is_file else pattern.prefix)
        return starts

    @cached_property
    def _ignores_case(self) -> bool:
        return self._repo.ignore_case

    @cached_property
    def _files_below(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._repo.tree.files():
            for folder in lineage(parent(path)):
                found[folder].append(path)
        return found
