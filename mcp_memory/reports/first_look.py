"""What a repository has to start from, for the end of `init`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from mcp_memory.errors import GitFailed
from mcp_memory.index.entries import RuleEntry
from mcp_memory.intake import conversations, explained_fixes, write_ups
from mcp_memory.repo import paths
from mcp_memory.repo.scope import Target, depth, home_of, match
from mcp_memory.reports.results import FixCount, StartingPoint, TrialSearch
from mcp_memory.review.stated_guards import stated_guards
from mcp_memory.workspace import Workspace

_COMMITS = 1000
_PLACED_FIXES = 60
_SEARCHES = 3
_PLAIN_PATH = re.compile(r"\w[\w./-]*")  # which every shell takes as it is
_NOT_CODE = re.compile(r"(?:^|/)(?:\.|[^./]*$)|\.config\.|\.(?:mdc?|mdx|txt|json|ya?ml|toml|lock|png|svg|jpg|ico)$")
_QUERY_WORDS = 6


def first_look(workspace: Workspace) -> StartingPoint:
    rules = workspace.index.rules()
    return StartingPoint(
        rule_files=len({rule.file.real for rule in rules}),
        write_ups=len(write_ups.found_in(workspace.repo)),
        conversations=conversations.count(workspace.repo),
        fixes=_fixes(workspace),
        guards=stated_guards(workspace),
        searches=list(islice(_searches(rules, workspace.repo.tree.files()), _SEARCHES)),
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


def _searches(rules: Sequence[RuleEntry], files: Sequence[str]) -> Iterator[TrialSearch]:
    """A rule's topic, asked from a file that it covers. A folder's own rule shows best what scopes are for."""
    plain = sorted(filter(_PLAIN_PATH.fullmatch, files), key=lambda path: (bool(_NOT_CODE.search(path)), depth(path)))
    sizes = Counter(rule.scope for rule in rules)

    def rank(rule: RuleEntry) -> tuple[bool, int, bool, bool]:
        is_a_topic = len(rule.passage.headings) > 1 and len(_query(rule).split()) > 1
        return not home_of(rule.scope), -sizes[rule.scope], not is_a_topic, "never" not in rule.body.lower()

    fileless = set()
    for rule in sorted((rule for rule in rules if rule.file.is_automatic), key=rank):
        if rule.scope in fileless or not _query(rule):
            continue
        if file := next((path for path in plain if match(rule.scope, Target(path))), None):
            yield TrialSearch(file, _query(rule))
        else:
            fileless.add(rule.scope)


def _query(rule: RuleEntry) -> str:
    topic = (rule.passage.headings or [rule.passage.text])[-1]
    return " ".join(re.findall(r"[^\W\d]\w*", topic)[:_QUERY_WORDS]).lower()
