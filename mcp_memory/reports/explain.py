"""Why each rule file and each note scope applies to a file, or does not. For people, not agents."""

from collections import defaultdict

from mcp_memory.notes.record import Privacy
from mcp_memory.repo.scope import Scope, Target, describe, holds, lineage, match, nearness, with_new_names
from mcp_memory.reports.results import Applicability, Explanation
from mcp_memory.review import records
from mcp_memory.review.results import NoteList
from mcp_memory.rules.discovery import read_folders
from mcp_memory.rules.locations import is_base
from mcp_memory.rules.record import RuleFile
from mcp_memory.workspace import Workspace

_DOES_NOT_APPLY = 1  # sorts after every distance
_Ranked = list[tuple[int, Applicability]]


def explain(workspace: Workspace, target: Target) -> Explanation:
    config = workspace.config
    notes = records.everything(workspace)
    problems = {*config.problems, *notes.problems}
    rules: _Ranked = []
    for base, found in read_folders(workspace.repo, _bases(workspace, target), config.exclude, config.include).items():
        rules += [(_distance(file.scope, target), _of_rule(file, base, target)) for file in found.files]
        rules += [(_DOES_NOT_APPLY, Applicability(path, False, reason)) for path, reason in found.skipped]
        problems.update(problem for problem, _ in found.problems)
    scopes = _of_notes(workspace, notes, target)
    return Explanation(target, _in_order(rules), _in_order(scopes), sorted(problems))


def _bases(workspace: Workspace, target: Target) -> list[str]:
    folders = set(workspace.index.rule_folders())
    for name in target.names:
        folders.update(lineage(name))
    return sorted(folder for folder in folders if is_base(folder) and workspace.repo.real(folder) == folder)


def _of_notes(workspace: Workspace, notes: NoteList, target: Target) -> _Ranked:
    groups: defaultdict[tuple[Scope, Privacy | None], list[str]] = defaultdict(list)
    for record in notes.records:
        if record.is_current and not record.entry.note.closes:
            withheld_as = record.privacy if records.is_withheld(workspace, record) else None
            groups[record.entry.scope, withheld_as].append(record.entry.id)
    renames = workspace.index.renames()
    found = []
    for (written, withheld_as), ids in groups.items():
        scope = with_new_names(written, renames)
        applies, reason = _why(scope, "", target)
        if applies and withheld_as:
            applies = False
            reason += f", but agents get no {withheld_as} notes"
        found.append((_distance(scope, target), Applicability(describe(written), applies, reason, notes=tuple(ids))))
    return found


def _in_order(ranked: _Ranked) -> list[Applicability]:
    return [item for _, item in sorted(ranked, key=lambda pair: (pair[0], pair[1].name))]


def _distance(scope: Scope, target: Target) -> int:
    pattern = match(scope, target)
    return -nearness(pattern) if pattern else _DOES_NOT_APPLY


def _of_rule(file: RuleFile, base: str, target: Target) -> Applicability:
    applies, reason = _why(file.scope, base, target)
    if applies and not file.is_automatic:
        reason += "; it has no path trigger, so only a query finds it"
    if file.importer:
        reason += f"; imported by {file.importer}"
    if file.named_by:
        reason += f"; named in {file.named_by}"
    if file.personal:
        reason += "; personal"
    if file.real != file.path:
        reason += f"; links to {file.real}"
    chars = sum(len(passage.text) for passage in file.passages)
    return Applicability(file.path, applies, reason, file.dialect, chars)


def _why(scope: Scope, base: str, target: Target) -> tuple[bool, str]:
    pattern = match(scope, target)
    if pattern is None:
        return False, _why_not(scope, base, target)
    if pattern.regex:
        return True, f"{pattern.text} matches"
    return True, f"covers {pattern.prefix or 'the whole repository'}"


def _why_not(scope: Scope, base: str, target: Target) -> str:
    if not scope:
        return "its list of paths is empty, which its tool reads as never"
    if not any(pattern.regex for pattern in scope):
        return "covers only " + ", ".join(pattern.prefix for pattern in scope if not pattern.negated)
    if not holds(base, target.path):
        return f"covers only files in {base}"
    for pattern in scope:
        if pattern.negated and match((pattern._replace(negated=False),), target):
            return f"{pattern.text} excludes it"
    if target.is_folder:
        return f"{describe(scope)} does not match the whole folder"
    return f"{describe(scope)} does not match"
