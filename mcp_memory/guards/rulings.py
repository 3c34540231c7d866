"""What a guard says about a call."""

from collections.abc import Callable

from mcp_memory.guards.definitions import GUARDS_FILE, Action, Guard
from mcp_memory.repo.scope import Target
from mcp_memory.tuples import NamedTuple

Locate = Callable[[str], Target | None]
# What the counts call the rulings that come from no guard of the file.
BUILT_IN = "(protect_memory)"
UNCHECKED = "(could not be checked)"


class Ruling(NamedTuple):
    action: Action
    reason: str
    guard: str = UNCHECKED  # its id


def reason_of(guard: Guard, what: str) -> str:
    verb = "blocks" if guard.action == Action.DENY else "asks before"
    sentences = [f"The guard {guard.id} ({GUARDS_FILE}:{guard.line}) {verb} {what}."]
    if guard.requires:
        sentences.append(f"`{' '.join(guard.requires)}` must first pass on the files as they are now, outside a pipe.")
    return " ".join([*sentences, guard.reason]).rstrip()
