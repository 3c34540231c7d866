"""Writing a failure that was fixed into the journal."""

import contextlib
from collections import defaultdict

from mcp_memory.conversation.state import Failure
from mcp_memory.errors import UserError
from mcp_memory.intake import admission, drafting, journaling
from mcp_memory.intake.receipt import Proposal
from mcp_memory.notes.record import Kind
from mcp_memory.repo import paths
from mcp_memory.text.plurals import first_few
from mcp_memory.workspace import Workspace

_MAX_MODULES = 5
_FILES_NAMED = 12


def log_fix(workspace: Workspace, failure: Failure) -> None:
    """One entry for each module. It names only that module's files, and the error only where it arose."""
    edited = _by_module(workspace, failure.edited)
    failing = list(_by_module(workspace, failure.locations))
    if not failing and len(edited) == 1:
        failing = list(edited)
    modules = list(dict.fromkeys([*failing, *edited])) or ["."]
    for module in modules[:_MAX_MODULES]:
        command = "A command elsewhere" if failing and module not in failing else f"`{failure.command}`"
        proposal = Proposal(
            title=f"{command} failed, then passed",
            body=_account(edited.get(module, [])),
            kind=Kind.LOG,
            symptom=failure.error if module in failing else None,
            scope=[module],
            client=journaling.HOOK_CLIENT,
        )
        # An entry that fails the checks is simply not kept.
        with contextlib.suppress(UserError):
            note = drafting.draft(workspace, paths.resolve(workspace.repo, module), proposal)
            note, _ = admission.admit(workspace.repo, note)
            journaling.log(workspace, note)


def _by_module(workspace: Workspace, names: list[str]) -> dict[str, list[str]]:
    modules = defaultdict(list)
    for name in names:
        module = drafting.default_scope(workspace, paths.resolve(workspace.repo, name))
        modules[module or "."].append(name)
    return dict(modules)


def _account(edited: list[str]) -> str:
    if not edited:
        return "No edit was seen here in between."
    return f"Edited in between: {files_named(edited)}."


def files_named(edited: list[str]) -> str:
    return first_few(edited, _FILES_NAMED)
