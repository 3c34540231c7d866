"""Sending a page, and recording what the agent has had. A hook with nothing to say does not load this."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from mcp_memory.answers.pushed import pushed_page
from mcp_memory.clients.base import Client
from mcp_memory.conversation.ledger import Ledger
from mcp_memory.conversation.state import Mark
from mcp_memory.replies import hooks as wording
from mcp_memory.replies.blocks import paragraphs
from mcp_memory.search.pointers import note_asks
from mcp_memory.search.results import Found, Hit, Recalled
from mcp_memory.search.shown import ShownNote, View
from mcp_memory.workspace import Workspace

if TYPE_CHECKING:
    from mcp_memory.conversation.tally import Tally


class Sender:
    def __init__(self, workspace: Workspace, ledger: Ledger, client: Client, tally: "Callable[[], Tally]") -> None:
        self._workspace = workspace
        self._ledger = ledger
        self._told = ledger.told
        self._client = client
        self._tally = tally

    def recall(self, recalled: Recalled) -> str:
        """The notes that match an error, whole or by id if the agent has them, and the scopes of those elsewhere."""
        unrecalled = [shown for shown in recalled.notes if not self._ledger.has(Mark.RECALLED, shown)]
        self._ledger.add(Mark.RECALLED, unrecalled)
        known = [shown.entry.id for shown in unrecalled if self._ledger.has(Mark.SENT, shown)]
        self._workspace.activity.recalled(known, str(recalled.view.targets), self._workspace.today)
        unsent = [shown for shown in unrecalled if not self._ledger.has(Mark.SENT, shown)]
        page, sent = self._send_recalled(recalled, unsent)
        text = paragraphs(page, wording.sent_earlier(known))
        self._tally().note_recall([shown.entry for shown in unrecalled if shown.entry.id in sent + known], text)
        return text

    def _send_recalled(self, recalled: Recalled, notes: list[ShownNote]) -> tuple[str, list[str]]:
        """The text, and the ids of the notes in it."""
        elsewhere = [other for other in recalled.elsewhere if not self._told.has(Mark.POINTED, other.id)]
        if not notes and not elsewhere:
            return "", []
        self._told.add(Mark.POINTED, [other.id for other in elsewhere])
        where = list(dict.fromkeys(shown.applies_to[0] for shown in notes)) or recalled.view.targets[:1]
        found = Found(where, "", list(map(Hit, notes)), [], elsewhere=elsewhere)
        title = wording.title_for_an_error(where) if notes else wording.KNOWN_ELSEWHERE
        text, shown = self.show(recalled.view, title, found, note_chars=None)
        self._workspace.activity.recalled(shown, str(where), self._workspace.today)
        note_asks(self._workspace, elsewhere, recalled.view.targets[-1])
        return text, shown

    def show(
        self, view: View, title: str, found: Found, note_chars: int | None, beside: str = ""
    ) -> tuple[str, list[str]]:
        """The text, and the ids of the notes in it."""
        page = pushed_page(self._workspace, view, title, found, note_chars, self._client.cap.less(beside))
        self._tally().note_page(page)
        notes = [hit.shown for hit in page.hits if isinstance(hit.shown, ShownNote)]
        cut = [shown for shown in notes if note_chars and len(shown.entry.body) > note_chars]
        self._ledger.add(Mark.SENT, [hit.shown for hit in page.hits if hit.shown not in cut])
        self._ledger.add(Mark.LISTED, notes)
        self._ledger.add(Mark.OFFERED, [hit.shown for hit in page.hits])
        self._ledger.add(Mark.OWED, [hit.shown for hit in found.hits[len(page.hits) :]])
        return page.text, [shown.entry.id for shown in notes]
