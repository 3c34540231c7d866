"""The `bootstrap` prompt: one folder's history and rules, a portion at a time, for the agent to draw lessons from."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from mcp_memory.answers import handed_over
from mcp_memory.answers.handed_over import fingerprint
from mcp_memory.errors import GitFailed, NotSaved
from mcp_memory.guards import definitions
from mcp_memory.guards.prohibitions import Sentence, forbidden_in, is_guarded, is_prohibition, sentences_of
from mcp_memory.intake import explained_fixes
from mcp_memory.intake.disagreements import disagreements
from mcp_memory.intake.explained_fixes import ExplainedFix
from mcp_memory.replies import bootstrap as wording
from mcp_memory.replies.bootstrap import Item, Portion
from mcp_memory.repo import paths
from mcp_memory.repo.scope import Target, describe, holds, parent
from mcp_memory.search.shown import rule_order
from mcp_memory.search.visibility import Viewer
from mcp_memory.workspace import Workspace

_MAX_COMMITS = 20_000
_HISTORY_SECONDS = 3


def bootstrap(workspace: Workspace, viewer: Viewer, target: Target, may_record: bool) -> str:
    done = handed_over.read(workspace.repo)
    folder = _folder_of(workspace, target)
    history = _History(workspace, folder, done)
    rules = [shown.entry for shown in sorted(viewer.at([target]).rules, key=rule_order)]
    sentences = list(sentences_of(rules))
    fixes = wording.fitted(map(_fix_item, history.fixes), len(history.fixes), wording.FIX_CHARS)
    prohibitions = _portion(_prohibitions(workspace, sentences), done, wording.PROHIBITION_CHARS)
    pairs = _portion(_pairs(sentences), done, wording.PAIR_CHARS)
    guessed = _guessed_scopes(viewer, target) if may_record else 0
    unrecorded = None
    if not may_record:
        unrecorded = "this server is read-only"
    else:
        try:
            handed_over.record(
                workspace.repo, [item.key for each in (fixes, prohibitions, pairs) for item in each.items]
            )
        except (OSError, NotSaved):
            unrecorded = "the local store cannot be written"
    handover = wording.Handover(
        folder,
        fixes,
        prohibitions,
        pairs,
        history.below,
        history.limits,
        history.is_read,
        may_record,
        unrecorded,
        guessed,
    )
    return wording.render(handover)


def _guessed_scopes(viewer: Viewer, target: Target) -> int:
    """In any folder, since a wrong guess may have put this folder's note in another."""
    waiting = viewer.guessed_scopes([target])
    return len(waiting.here) + waiting.elsewhere.total()


def _folder_of(workspace: Workspace, target: Target) -> str:
    if target.is_folder:
        return target.path
    return paths.enclosing_module(workspace.repo, parent(target.path), workspace.index.has_rules_based_in)


class _History:
    """A fix belongs to the nearest module that holds all of it, so one that spans two goes to a folder above both."""

    def __init__(self, workspace: Workspace, folder: str, done: set[str]) -> None:
        self.fixes: list[ExplainedFix] = []
        self.below: Counter[str] = Counter()  # how many wait in each module further down
        self.limits: list[str] = []
        self.is_read = True
        repo = workspace.repo
        if not repo.git_dir:
            self.limits.append("This folder is not under git, so it has no fixes to read.")
            return
        try:
            fixes = self._read(workspace, done)
        except GitFailed:
            self.limits.append("git could not read the history. Run `git log --stat` to see why.")
            self.is_read = False
            return
        module_of = cache(lambda path: paths.enclosing_module(repo, path, workspace.index.has_rules_based_in))
        for fix in fixes:
            if not holds(folder, fix.folder):
                continue
            if holds(module_of(fix.folder), folder):
                self.fixes.append(fix)
            else:
                self.below[module_of(fix.folder)] += 1
        # An error's text is what recalls a note unasked.
        self.fixes.sort(key=lambda fix: not fix.quotes_an_error)

    def _read(self, workspace: Workspace, done: set[str]) -> list[ExplainedFix]:
        git = workspace.repo.git
        commits = git.latest_commits(_MAX_COMMITS)
        if len(commits) == _MAX_COMMITS:
            self.limits.append(f"Only the latest {_MAX_COMMITS:,} commits are read.")
        if git.is_shallow():
            self.limits.append("This clone is shallow. `git fetch --unshallow` brings the older fixes.")
        new = [commit for commit in explained_fixes.explained(commits) if _key_of(commit.message) not in done]
        fixes, unread = explained_fixes.located(workspace.repo, new, _HISTORY_SECONDS)
        if unread:
            self.limits.append(f"There was no time to place {unread:,} older fixes. The next run does.")
            self.is_read = False
        return list({fix.commit.message: fix for fix in fixes}.values())


def _key_of(message: str) -> str:
    """By its message, a fix is still known after a rebase or a cherry-pick."""
    return fingerprint("fix", message)


def _fix_item(fix: ExplainedFix) -> Item:
    commit = fix.commit
    if reason := explained_fixes.why_withheld(fix):
        return Item(_key_of(commit.message), wording.withheld(commit.id, reason))
    excerpt = explained_fixes.excerpt(fix, wording.MESSAGE_CHARS)
    return Item(_key_of(commit.message), wording.fix(commit.id, commit.day, fix.files, excerpt))


def _prohibitions(workspace: Workspace, sentences: list[Sentence]) -> Iterator[Item]:
    """Those that name what they forbid come first, as the likeliest to make a guard."""
    guards = definitions.current(workspace.repo).guards
    open_ones = [each for each in sentences if is_prohibition(each) and not is_guarded(each, guards)]
    for sentence in sorted(open_ones, key=lambda each: not forbidden_in(each.text)):
        scope = describe(sentence.rule.scope)
        text = wording.prohibition(sentence.reference, scope, _with_context(sentence))
        yield Item(fingerprint("prohibition", scope, sentence.text), text)


def _with_context(sentence: Sentence) -> str:
    """The sentences around it often hold its exception, or what to do instead."""
    if len(sentence.paragraph) <= wording.SENTENCE_CHARS:
        return re.sub(r"(`[^`]*`)|\*\*", lambda found: found[1] or "", sentence.paragraph)
    return sentence.text


def _pairs(sentences: list[Sentence]) -> Iterator[Item]:
    for one, other in disagreements(sentences):
        text = wording.pair((one.reference, one.text), (other.reference, other.text))
        yield Item(fingerprint("pair", *sorted([one.text, other.text])), text)


def _portion(items: Iterator[Item], done: set[str], max_chars: int) -> Portion:
    new: dict[str, Item] = {}
    for item in items:
        if item.key not in done:
            new.setdefault(item.key, item)
    return wording.fitted(new.values(), len(new), max_chars)
