"""What one hook event adds to the counts. A hook with nothing to say or to count does not load this.

Each count waits with the words that stand for it, and is kept only if the client passes those on.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from mcp_memory.clients.rehearsal import Heard
from mcp_memory.conversation.state import Conversation
from mcp_memory.conversation.tool_call import ToolCall
from mcp_memory.notes.counts import SECOND_COPY_SECONDS, Count, Counts, Effect, Topic
from mcp_memory.repo.scope import Target, parent
from mcp_memory.text.fingerprints import fingerprint
from mcp_memory.workspace import Workspace

if TYPE_CHECKING:
    from mcp_memory.guards.rulings import Ruling
    from mcp_memory.index.entries import NoteEntry
    from mcp_memory.replies.page import Page

_MAX_AWAITED = 20


class Tally:
    def __init__(self, workspace: Workspace, tool_call: ToolCall) -> None:
        self._workspace = workspace
        self._call = tool_call
        event = tool_call.event
        self._event = fingerprint(f"{event.session} {event.agent} {event.moment} {event.call or event.payload}")
        self._second = int(workspace.clock().timestamp())
        self._waiting: list[tuple[Count, str]] = []
        self.recalled: list[NoteEntry] = []
        self._recall_text = ""

    # What is sent

    def note_page(self, page: "Page") -> None:
        characters: Counter[str] = Counter()
        places = {}
        for shown, length in page.rule_lengths:
            characters[shown.entry.file.path] += length
            places[shown.entry.file.path] = str(shown.applies_to[0])
        for file, length in characters.items():
            self._add(Count(Topic.PUSH, file, path=places[file], characters=length), page.text)

    def note_hold(self, reason: str) -> None:
        written = self._call.written[0]
        folder = Target(parent(written.path), is_folder=True)
        self._add(Count(Topic.HOLD, str(folder), path=str(written)), reason)

    def note_ruling(self, ruling: "Ruling") -> None:
        self._add(Count(Topic.GUARD, ruling.guard, Effect.BLOCKED, self._place()), ruling.reason)

    def note_warning(self, guard: str, warning: str) -> None:
        self._add(Count(Topic.GUARD, guard, Effect.WARNED, self._place()), warning)

    def note_recall(self, notes: Sequence["NoteEntry"], text: str) -> None:
        self.recalled = list(notes)
        self._recall_text = text

    # What commands did

    def await_reruns(self, conversation: Conversation, failures: Mapping[str, str]) -> None:
        """Counts the recalled notes. `failures` has, by note, the key of the failure that recalled it."""
        for entry in self.recalled:
            key = failures[entry.id]
            ticket = fingerprint(f"{self._event} {self._second} {key}")
            self._add(Count(Topic.RECALL, entry.id, ticket), self._recall_text)
            if key in conversation.failures:
                conversation.awaited[key] = [ticket, self._event, self._second]
        conversation.awaited = dict(list(conversation.awaited.items())[-_MAX_AWAITED:])

    def note_reruns(self, conversation: Conversation, keys: Iterable[str], has_passed: bool) -> None:
        for key in keys:
            ticket, event, second = conversation.awaited[key]
            if event == self._event and self._second - second <= SECOND_COPY_SECONDS:
                continue  # a second copy of the failure itself
            del conversation.awaited[key]
            self._add(Count(Topic.RERUN, ticket, Effect.PASSED if has_passed else Effect.FAILED))

    def note_unknown_error(self, where: Target) -> None:
        from mcp_memory.conversation import open_failures
        from mcp_memory.notes import kept_text

        if line := kept_text.of_error(open_failures.safe_error(self._call)):
            self._add(Count(Topic.ERROR, line, open_failures.command_name(self._call), str(where)))

    # Keeping

    def keep(self, heard: Heard) -> None:
        if not self._workspace.config.stats:
            return
        counts = [self._as_it_went(count, heard) for count, words in self._waiting if words in heard.text]
        Counts(self._workspace.repo).add(counts, self._workspace.today)

    def _as_it_went(self, count: Count, heard: Heard) -> Count:
        """Only the client knows whether a guard's question is put to the person, or becomes a refusal."""
        if heard.is_asked and (count.topic, count.detail) == (Topic.GUARD, Effect.BLOCKED):
            return count._replace(detail=Effect.ASKED)
        return count

    def _add(self, count: Count, words: str = "") -> None:
        conversation = fingerprint(self._call.event.session)
        self._waiting.append((count._replace(conversation=conversation, event=self._event, second=self._second), words))

    def _place(self) -> str:
        folders = [call.cwd for call in self._call.script.calls[-1:]]
        places = self._call.written or self._call.targets([f"{folder}/" for folder in folders])
        return str(places[0]) if places else "."
