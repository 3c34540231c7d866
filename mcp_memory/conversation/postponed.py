"""Notes recalled at an event that cannot carry text wait for the next one that can.

Only ids are kept, so a note that is retired or forgotten meanwhile is not sent.
"""

from mcp_memory.conversation.state import Told
from mcp_memory.repo.scope import Target
from mcp_memory.search.results import Recalled
from mcp_memory.search.shown import Elsewhere
from mcp_memory.search.visibility import Viewer

_MAX_WAITING = 3


def keep(told: Told, recalled: Recalled, failure_key: str) -> None:
    if not recalled.notes and not recalled.elsewhere:
        return
    row = {
        "targets": recalled.view.targets,
        "notes": [shown.entry.id for shown in recalled.notes],
        "elsewhere": recalled.elsewhere,
        "failure": failure_key,
    }
    told.postponed = [*told.postponed, row][-_MAX_WAITING:]


def failure_keys(told: Told) -> dict[str, str]:
    """For each note that waits, the failure that recalled it."""
    return {note_id: row.get("failure", "") for row in told.postponed for note_id in row["notes"]}


def take(told: Told, viewer: Viewer) -> Recalled:
    """All that waits, as one."""
    rows, told.postponed = told.postponed, []
    view = viewer.at(list(dict.fromkeys(Target(*target) for row in rows for target in row["targets"])))
    ids = {note_id for row in rows for note_id in row["notes"]}
    elsewhere = dict.fromkeys(Elsewhere(*other) for row in rows for other in row["elsewhere"])
    return Recalled(view, [shown for shown in view.notes if shown.entry.id in ids], list(elsewhere))
