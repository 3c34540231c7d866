"""Checking rule files, committed notes and guards. To add a check, write a function and list it here."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from mcp_memory.errors import GitFailed
from mcp_memory.lint import (
    copies,
    dead_globs,
    duplicates,
    examples,
    guards,
    hidden_agents,
    imports,
    links,
    misread,
    notes,
    scoping,
    secrets,
    sizes,
    stale,
)
from mcp_memory.lint.checkout import Checkout, Fault
from mcp_memory.lint.grouping import grouped
from mcp_memory.repo.repo import Repo
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace


class Check(NamedTuple):
    run: Callable[[Checkout], Iterable[Fault]]
    about: str


class Finding(NamedTuple):
    path: str
    line: int
    check: str
    cause: str
    fix: str

    @property
    def message(self) -> str:
        """The fix may be a guard's reason, which people end as they like, or leave out."""
        message = f"{self.cause}. {self.fix}".rstrip()
        if message.endswith((".", "?", "!")):
            return message
        return f"{message}."


CHECKS = {
    "unreadable": Check(scoping.unreadable, "A rule file or the config cannot be used."),
    "misread": Check(misread.misread, "A rule's client reads its frontmatter or globs differently than meant."),
    "never-loaded": Check(scoping.never_loaded, "A file looks like a rule, but has a name that its client skips."),
    "dead-glob": Check(dead_globs.dead_globs, "A glob matches no file."),
    "hidden-agents-md": Check(
        hidden_agents.hidden_agents_md, "A CLAUDE.md keeps Claude Code from loading an AGENTS.md."
    ),
    "broken-import": Check(imports.broken_imports, "An @import names no file in the repository."),
    "broken-link": Check(links.broken_links, "A link names no file."),
    "stale-reference": Check(stale.stale_references, "A rule names a file that git shows was deleted or renamed."),
    "size-cap": Check(sizes.size_caps, "Rules are past what Codex or Windsurf reads."),
    "duplicate-text": Check(duplicates.duplicates, "One client is given the same text by several rule files."),
    "secret": Check(secrets.secrets, "A rule or note seems to hold a credential."),
    "invalid-note": Check(notes.invalid_notes, "A committed note is unreadable, quarantined or private."),
    "unapproved-note": Check(notes.unapproved_notes, "A committed note has no approval."),
    "altered-note": Check(notes.altered_notes, "A committed note was edited after its approval."),
    "misplaced-note": Check(notes.misplaced_notes, "A note is in the wrong folder, or its scope is gone."),
    "stale-evidence": Check(notes.stale_evidence, "The code that a note cites or names has changed."),
    "dead-guard": Check(guards.dead_guards, "A guard cannot be read, or can never match."),
    "guard-example": Check(examples.guard_examples, "A guard disagrees with one of its own examples."),
}
_OF_ONE_CLIENT = ("misread", "never-loaded", "size-cap", "duplicate-text")


def run(workspace: Workspace, ignored: Iterable[str] = (), with_advice: bool = False) -> list[Finding]:
    """The findings of each check that neither `ignored` nor the config switches off, by path and line."""
    checkout = Checkout(workspace)
    skipped = {*ignored, *checkout.config.lint_ignore}
    faults = []
    for name, check in CHECKS.items():
        if name in skipped:
            continue
        of_check = list(check.run(checkout))
        faulty_paths = {fault.path for fault in of_check}
        for fault in of_check:
            if with_advice or not _is_advice(checkout, name, fault, faulty_paths):
                faults.append((fault, name))
    found = {Finding(fault.path, fault.line, name, fault.cause, fault.fix) for fault, name in grouped(faults)}
    for name in checkout.config.lint_ignore:
        if name not in CHECKS:
            cause = f"lint_ignore names {name!r}, which is no check"
            found.add(Finding(".memory/config.toml", 1, "unreadable", cause, "See `mcp-memory lint --list`"))
    return sorted(found)


def lack_of_history(repo: Repo) -> str | None:
    """What to tell a person who could otherwise take "No findings" for a full check."""
    consequence = "so lint misses rules that name deleted or renamed files"
    if not repo.git_dir:
        return f"This folder has no git history, {consequence}."
    with suppress(GitFailed):
        if repo.git.is_shallow():
            return f"This clone is shallow, {consequence}. Run `git fetch --unshallow` first."
    return None


def _is_advice(checkout: Checkout, check: str, fault: Fault, faulty_paths: set[str]) -> bool:
    if fault.is_advice:
        return True
    # A client that alone has the fault may be one that nobody here uses.
    if check in _OF_ONE_CLIENT and copies.for_many_clients(checkout, fault.path) - faulty_paths:
        return True
    is_not_in_use = checkout.is_in_a_skill(fault.path) or checkout.is_set_aside(checkout.base_of(fault.path) + "/")
    return check != "secret" and is_not_in_use
