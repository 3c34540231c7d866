"""The fixes that hooks logged as they happened, which a transcript tells of again."""

import contextlib
import re
from datetime import date, datetime, timedelta

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.intake.journaling import HOOK_CLIENT
from mcp_memory.notes import journal
from mcp_memory.notes.record import Note, Place
from mcp_memory.workspace import Workspace

# A transcript may date a command by its start. A hook logs its end, to the minute.
_EARLIER = timedelta(minutes=2)
_LATER = timedelta(hours=1)
_SAME_ERROR = 0.8


class LoggedFixes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._by_day: dict[date, list[tuple[datetime, Note]]] = {}

    def twin_of(self, fix: Note, at: datetime) -> Note | None:
        """The hook's entry for the same command, module and error, at that time."""
        local = at.replace(tzinfo=None)
        start, end = local - _EARLIER, local + _LATER
        for day in sorted({start.date(), end.date()}):
            if day not in self._by_day:
                self._by_day[day] = self._read(day)
            for logged_at, logged in self._by_day[day]:
                is_alike = (logged.title, logged.scope) == (fix.title, fix.scope)
                if is_alike and start <= logged_at <= end and _has_the_error(logged, fix):
                    return logged
        return None

    def _read(self, day: date) -> list[tuple[datetime, Note]]:
        try:
            text = files.read_text(self._workspace.folders.absolute(Place.JOURNAL, f"{day}.md"), journal.MAX_DAY_BYTES)
        except Unreadable:
            return []
        found = []
        for raw in journal.split(text):
            if HOOK_CLIENT not in raw.text:
                continue
            with contextlib.suppress(Unreadable, ValueError):
                time, note = journal.parse(raw.text, str(day))
                if note.source.client == HOOK_CLIENT:
                    found.append((datetime.fromisoformat(f"{day} {time}"), note))
        return found


def _has_the_error(logged: Note, fix: Note) -> bool:
    """The two are shortened and blanked in different ways. A hook names no error where it cannot place it."""
    if not logged.symptom:
        return True
    theirs, ours = (set(re.findall(r"\w+", note.symptom or "")) for note in (logged, fix))
    return len(theirs & ours) >= _SAME_ERROR * min(len(theirs), len(ours))
