"""Choosing and wording what a hook sends. A hook with nothing to say does not load this."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from mcp_memory.answers.pushed import pushed_page
from mcp_memory.clients.base import Client
from mcp_memory.conversation.ledger import Ledger, keys_of
from mcp_memory.conversation.state import Mark, fingerprint
from mcp_memory.replies import hooks as wording
from mcp_memory.replies.blocks import paragraphs
from mcp_memory.rules.record import RuleFile
from mcp_memory.search import overview, unasked
from mcp_memory.search.bearing import MAX_SUBJECTS, NONE, Bearings, Tier, bearings
from mcp_memory.search.pointers import note_asks
from mcp_memory.search.results import Found, Hit, Recalled
from mcp_memory.search.shown import ShownNote, ShownRule, View, rule_order
from mcp_memory.workspace import Workspace

if TYPE_CHECKING:
    from mcp_memory.conversation.tally import Tally

_LISTED_NOTE_CHARS = 600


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
        text, shown = self._show(recalled.view, title, found, note_chars=None)
        self._workspace.activity.recalled(shown, str(where), self._workspace.today)
        note_asks(self._workspace, elsewhere, recalled.view.targets[-1])
        return text, shown

    def send(self, view: View, rules: list[ShownRule], new_text: str) -> str:
        """`rules` are those that the agent lacks."""
        today = self._workspace.today
        unsent_notes = [shown for shown in view.notes if not self._ledger.has(Mark.LISTED, shown)]
        problems = self._ledger.untold_problems(view)
        bearing = bearings(self._workspace, view, new_text) if rules or unsent_notes else {}
        rules, passed_over = self._within_budget(view, rules, bearing)
        notes = unasked.notes_to_send(view.notes, unsent_notes, bearing, today)
        uncounted = [
            shown for shown in unsent_notes if shown not in notes and not self._ledger.has(Mark.OFFERED, shown)
        ]
        waiting = [shown for shown in uncounted if bearing.get(shown.entry.row, NONE).tier == Tier.ABOUT]
        unnamed = [shown for shown in passed_over if not self._ledger.has(Mark.OFFERED, shown)]
        self._told.add(Mark.TOUCHED, map(str, view.targets[:MAX_SUBJECTS]))
        if not (rules or notes or problems or uncounted or unnamed):
            return ""
        self._told.add(Mark.OFFERED, set(keys_of([*uncounted, *unnamed])).difference(keys_of(waiting)))
        self._told.add(Mark.SENT, [fingerprint(str(problem)) for problem in problems])
        hits = list(map(Hit, overview.woven(rules, notes, bearing)))
        found = Found(view.targets, "", hits, problems, unlisted_notes=len(uncounted))
        found = found._replace(unsent_rules=[shown.entry for shown in unnamed])
        text, shown = self._show(view, wording.title(view.targets), found, _LISTED_NOTE_CHARS)
        self._workspace.activity.shown(shown, today)
        return text

    def send_rules(self, view: View, rules: list[ShownRule], beside: str) -> str:
        rules, _ = self._within_budget(view, rules, bearings(self._workspace, view))
        if not rules:
            return ""
        found = Found(view.targets, "", list(map(Hit, rules)), [])
        text, _ = self._show(view, wording.title(view.targets), found, None, beside)
        return f"{wording.CHANGED_UNSEEN}\n{text}"

    def _within_budget(
        self, view: View, rules: list[ShownRule], bearing: Bearings
    ) -> tuple[list[ShownRule], list[ShownRule]]:
        """Those to send, and those whose files are only named."""
        long_files: set[RuleFile] = set()
        if self._workspace.config.push != "all":
            long_files = unasked.long_foreign_files(view.rules, lambda file: file.dialect in self._client.dialects)
        whole = [shown for shown in rules if shown.entry.file not in long_files]
        of_long_files = [shown for shown in rules if shown.entry.file in long_files]
        chosen = unasked.passages_to_send(of_long_files, bearing)
        passed_over = [shown for shown in of_long_files if shown not in chosen]
        about = [shown for shown in whole + chosen if bearing.get(shown.entry.row, NONE).tier == Tier.ABOUT]
        return about + [shown for shown in sorted(whole + chosen, key=rule_order) if shown not in about], passed_over

    def _show(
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
