"""What `check` finds: the guards' objections to a change or a command, and the faults of their own file."""

from mcp_memory.errors import GitFailed
from mcp_memory.guards import definitions, diffs
from mcp_memory.guards.definitions import GUARDS_FILE, Guards
from mcp_memory.guards.objections import Objection
from mcp_memory.guards.trials import Trial
from mcp_memory.repo.changes import ChangeSet
from mcp_memory.repo.repo import Repo
from mcp_memory.reports.results import Checked
from mcp_memory.review.branch_notes import fork_point
from mcp_memory.text.plurals import counted
from mcp_memory.workspace import Workspace


def on_branch(repo: Repo, base: str | None, with_untracked: bool = True) -> Checked:
    """The working tree against the merge base with `base`; without one, with the default branch."""
    if base is None:
        base = _default_base(repo)
    start = None if base is None else fork_point(repo, base)
    change = ChangeSet.in_working_tree(repo, start, with_untracked)
    return _on_change(repo, change, f"changed since {base or 'the start'}")


def on_staged(repo: Repo, index_file: str | None) -> Checked:
    checked = _on_change(repo, ChangeSet.staged(repo, repo.git.head_commit(), index_file), "staged")
    merged = repo.git.merge_head()
    if not merged:
        return checked
    # What a merge brings along from the other side is not this commit's doing.
    new_to_it = set(_on_change(repo, ChangeSet.staged(repo, merged, index_file), "staged").objections)
    return checked._replace(objections=[objection for objection in checked.objections if objection in new_to_it])


def on_command(workspace: Workspace, command: str, cwd: str) -> Checked:
    defined = definitions.current(workspace.repo)
    trial = Trial.of_command(workspace, command, cwd)
    objections = _faults(defined)
    if decisive := trial.ruling(defined.guards):
        own = [(guard.line, guard.id, ruling) for guard in defined.guards if (ruling := trial.own_ruling(guard))]
        for line, name, ruling in own or [(1, "built-in", decisive)]:
            objections.append(Objection(GUARDS_FILE, line, name, f"A hook would {ruling.action}", ruling.reason))
    folder = workspace.repo.shown(cwd) if cwd != workspace.repo.root else "the root"
    return Checked(objections, f"Tried the command from {folder} against {_counted_guards(len(defined.guards))}.")


def _default_base(repo: Repo) -> str | None:
    if not repo.git.head_commit():
        return None
    names = repo.git.default_branches()
    refs = [f"refs/{place}/{name}" for name in names for place in ("remotes/origin", "heads")]
    for ref in repo.git.existing_refs(refs):
        try:
            repo.git.fork_point(ref)
        except GitFailed:
            continue
        return ref
    return "HEAD"


def _on_change(repo: Repo, change: ChangeSet, which: str) -> Checked:
    defined = definitions.current(repo)
    guards = [guard for guard in defined.guards if guard.judges_content or guard.in_diff]
    verdict = diffs.judge(repo, guards, change)
    summary = f"Checked {counted(len(change.files), 'file')} ({which}) against {_counted_guards(len(guards))}."
    if skipped := verdict.skipped:
        summary += f" Not read, being binary or a submodule: {skipped[0]}"
        summary += f" and {len(skipped) - 1} more." if skipped[1:] else "."
    return Checked(_faults(defined) + verdict.objections, summary)


def _counted_guards(count: int) -> str:
    if not count:
        return f"no guards: {GUARDS_FILE} has none for this"
    return counted(count, "guard")


def _faults(defined: Guards) -> list[Objection]:
    """A guard that is off has passed nothing."""
    return [Objection(fault.path, fault.line, "dead-guard", *fault.as_sentences()) for fault in defined.problems]
