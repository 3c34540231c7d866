"""Choosing what to send unasked for the files of a call. A hook with nothing to offer does not load this."""

from mcp_memory.clients.base import Client
from mcp_memory.conversation.ledger import Ledger, keys_of
from mcp_memory.conversation.sending import Sender
from mcp_memory.conversation.state import Mark
from mcp_memory.replies import hooks as wording
from mcp_memory.rules.record import RuleFile
from mcp_memory.search import overview, unasked
from mcp_memory.search.bearing import MAX_SUBJECTS, NONE, Bearings, Tier, bearings
from mcp_memory.search.results import Found, Hit
from mcp_memory.search.shown import ShownRule, View, rule_order
from mcp_memory.text.fingerprints import fingerprint
from mcp_memory.workspace import Workspace

_LISTED_NOTE_CHARS = 600


class Offerer:
    def __init__(self, workspace: Workspace, ledger: Ledger, client: Client, sender: Sender) -> None:
        self._workspace = workspace
        self._ledger = ledger
        self._told = ledger.told
        self._client = client
        self._sender = sender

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
        text, shown = self._sender.show(view, wording.title(view.targets), found, _LISTED_NOTE_CHARS)
        self._workspace.activity.shown(shown, today)
        return text

    def send_rules(self, view: View, rules: list[ShownRule], beside: str) -> str:
        rules, _ = self._within_budget(view, rules, bearings(self._workspace, view))
        if not rules:
            return ""
        found = Found(view.targets, "", list(map(Hit, rules)), [])
        text, _ = self._sender.show(view, wording.title(view.targets), found, None, beside)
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
