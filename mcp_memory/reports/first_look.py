"""What a repository has to start from, for the end of `init`."""

from collections import Counter

from mcp_memory.errors import GitFailed
from mcp_memory.intake import conversations, explained_fixes, write_ups
from mcp_memory.repo import paths
from mcp_memory.reports.results import FixCount, StartingPoint
from mcp_memory.reports.trial_searches import trial_searches
from mcp_memory.review.stated_guards import stated_guards
from mcp_memory.workspace import Workspace

_COMMITS = 1000
_PLACED_FIXES = 60


def first_look(workspace: Workspace) -> StartingPoint:
    rules = workspace.index.rules()
    return StartingPoint(
        rule_files=len({rule.file.real for rule in rules}),
        write_ups=len(write_ups.found_in(workspace.repo)),
        conversations=conversations.count(workspace.repo),
        fixes=_fixes(workspace),
        guards=stated_guards(workspace),
        searches=trial_searches(workspace.repo, rules),
    )


def _fixes(workspace: Workspace) -> FixCount:
    repo = workspace.repo
    if not repo.git_dir:
        return FixCount()
    try:
        commits = repo.git.latest_commits(_COMMITS)
        explained = explained_fixes.explained(commits)
        fixes, _ = explained_fixes.located(repo, explained[:_PLACED_FIXES], seconds=0)
    except GitFailed:
        return FixCount()
    has_rules = workspace.index.has_rules_based_in
    modules = Counter(paths.enclosing_module(repo, fix.folder, has_rules) for fix in fixes)
    busiest = max(modules, key=modules.__getitem__, default="")
    return FixCount(len(explained), len(commits), busiest or ".")
