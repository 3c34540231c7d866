"""Sending each memory once to each agent, and never what the client has loaded itself."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from mcp_memory.clients.base import Client, Launch
from mcp_memory.clients.events import Event
from mcp_memory.conversation.ledger import Ledger, keys_of
from mcp_memory.conversation.session import Session
from mcp_memory.conversation.state import Mark
from mcp_memory.index.entries import RuleEntry
from mcp_memory.repo.scope import Target, holds, parent
from mcp_memory.rules.record import RuleFile
from mcp_memory.search.shown import Shown, ShownRule, View
from mcp_memory.search.visibility import Viewer
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

if TYPE_CHECKING:
    from mcp_memory.conversation.offering import Offerer
    from mcp_memory.conversation.sending import Sender
    from mcp_memory.conversation.tally import Tally
    from mcp_memory.search.results import Recalled

_MAX_CHANGED = 100  # past that, one file stands for those of its type in its folder


class Hold(NamedTuple):
    """A first write is turned back."""

    rules: str  # empty if they are on their way with another call


class Delivery:
    def __init__(
        self,
        workspace: Workspace,
        viewer: Viewer,
        session: Session,
        client: Client,
        launch: Target,
        tally: "Callable[[], Tally]",
    ) -> None:
        self._tally = tally
        self._workspace = workspace
        self._viewer = viewer
        self._told = session.told
        self._ledger = Ledger(session.told)
        self._batch = session.conversation.batch
        self._client = client
        self._launch_folder = launch
        repo = workspace.repo
        self._launch = Launch(repo.root, repo.absolute(launch.path), session.conversation.was_compacted)
        if self._told.batch != self._batch:
            self._told.batch = self._batch
            self._told.sent_in_batch.clear()

    @cached_property
    def _sender(self) -> "Sender":
        from mcp_memory.conversation.sending import Sender

        return Sender(self._workspace, self._ledger, self._client, self._tally)

    @cached_property
    def _offerer(self) -> "Offerer":
        from mcp_memory.conversation.offering import Offerer

        return Offerer(self._workspace, self._ledger, self._client, self._sender)

    # What the client loads

    def begin(self) -> None:
        if not self._told.has_begun:
            rules = [shown.entry for shown in self._viewer.at([self._launch_folder]).rules]
            with_scope = {rule.file: rule.file._replace(scope=rule.scope) for rule in rules}
            self.note_loaded(rules, lambda file: self._client.loads_at_start(with_scope[file], self._launch))
            self._told.has_begun = True

    def note_loaded(self, rules: Sequence[RuleEntry], is_loaded: Callable[[RuleFile], bool]) -> None:
        """A client sends a file once, so a later change to it is still ours to send."""
        files = {rule.file for rule in rules if not self._told.has(Mark.LOADED, rule.file.path)}
        loaded = {file for file in files if file.is_automatic and is_loaded(file)}
        self._told.add(Mark.SENT, [rule.content_key for rule in rules if rule.file in loaded])
        self._told.add(Mark.LOADED, [file.path for file in loaded])

    # What is ours to send

    def hold(self, targets: list[Target], new_text: str) -> Hold | None:
        """None lets the write through."""
        self.begin()
        view = self._viewer.at(targets)
        rules = self._unseen_rules(view)
        names = list(map(str, targets))
        was_held = all(self._told.has(Mark.HELD, name) for name in names)
        due = self._unoffered(rules)
        if not all(was_held and self._ledger.has(Mark.OWED, shown) for shown in due):
            self._told.add(Mark.HELD, names)
            self._note_arrival(rules)
            return Hold(self._offerer.send(view, rules, new_text))
        if not was_held and not self._told.sent_in_batch.isdisjoint(keys_of(view.rules)):
            self._told.add(Mark.HELD, names)
            return Hold(rules="")
        return None

    def on_touch(self, targets: list[Target], event: Event) -> str:
        self.begin()
        is_known = not event.new_text and self._ledger.has_touched(targets)
        if is_known and not self._may_matter(targets, event):
            return ""
        view = self._viewer.at(targets)
        rules = self._unseen_rules(view)
        self._note_arrival(rules)
        if loaded := self._loaded_now(view, event):
            self.note_loaded([shown.entry for shown in view.rules], loaded.__contains__)
            rules = self._unseen_rules(view)
        if is_known and not self._has_news(view, rules):
            return ""
        return self._offerer.send(view, rules, event.new_text)

    def after_changes(self, changed: list[Target], beside: str) -> str:
        """The rules alone, for files that a command has changed. `beside` goes into the same reply."""
        self.begin()
        kinds = {(parent(target.path), os.path.splitext(target.path)[1]): target for target in changed}
        targets = changed if len(changed) <= _MAX_CHANGED else list(kinds.values())[:_MAX_CHANGED]
        due = self._unoffered(self._unseen_rules(self._viewer.at(targets)))
        if not due:
            return ""
        view = self._viewer.at(list(dict.fromkeys(shown.applies_to[0] for shown in due)))
        return self._offerer.send_rules(view, self._unseen_rules(view), beside)

    def recall(self, recalled: "Recalled") -> str:
        if not recalled.notes and not recalled.elsewhere:
            return ""
        return self._sender.recall(recalled)

    def _unseen_rules(self, view: View) -> list[ShownRule]:
        automatic = [shown for shown in view.rules if shown.entry.file.is_automatic]
        unsent = [shown for shown in automatic if not self._ledger.has(Mark.SENT, shown)]
        if not unsent:
            return []
        from mcp_memory.search.overview import distinct_rules

        return distinct_rules(unsent)

    def _note_arrival(self, rules: list[ShownRule]) -> None:
        """The calls of one batch were all written before the agent could read any answer."""
        if self._batch:
            self._told.sent_in_batch.update(keys_of(self._unoffered(rules)))

    def _loaded_now(self, view: View, event: Event) -> set[RuleFile]:
        """The rule files that this call makes the client load for the first time."""
        # A client loads nothing for files beside the folder that it started in.
        if not all(holds(self._launch_folder.path, target.path) for target in view.targets):
            return set()
        files = {shown.entry.file for shown in view.rules}
        unloaded = [file for file in files if file.is_automatic and not self._told.has(Mark.LOADED, file.path)]
        return {file for file in unloaded if self._client.loads_on_touch(file, event, self._launch)}

    def _may_matter(self, targets: list[Target], event: Event) -> bool:
        """Most calls are for a file that the agent has touched, so this looks only at what it has not been offered."""
        rest = self._viewer.at_except(targets, self._told.keys(Mark.SENT) | self._told.keys(Mark.OFFERED))
        if self._loaded_now(rest, event):
            return True
        unoffered = [shown for shown in rest.rules if not self._ledger.has(Mark.OFFERED, shown)]
        return self._has_news(rest, self._unseen_rules(rest.narrowed_to(unoffered, [])))

    def _has_news(self, view: View, rules: list[ShownRule]) -> bool:
        return bool(self._ledger.untold_problems(view) or self._unoffered([*rules, *view.notes]))

    def _unoffered(self, memories: Sequence[Shown]) -> list[Shown]:
        return [shown for shown in memories if not self._ledger.has(Mark.OFFERED, shown)]
