"""What one agent has been told, and what its conversation has done."""

from collections.abc import Iterable, Set
from enum import StrEnum
from typing import Any

from mcp_memory.text.fingerprints import fingerprint
from mcp_memory.tuples import NamedTuple

_MAX_EDITED = 48
_MAX_RUNNING = 20
_MAX_HANDLED = 100


class Mark(StrEnum):
    SENT = "sent"  # a memory, a problem or the brief that the agent has had whole
    LISTED = "listed"  # a note that it has had, perhaps cut short
    OFFERED = "offered"  # a memory that it has had, or that was passed over and named or counted for it
    OWED = "owed"  # a memory that did not fit, and comes with its next call
    RECALLED = "recalled"  # a note that it has been told knows an error
    POINTED = "pointed"  # a note elsewhere whose scope it has been told
    LOADED = "loaded"  # a rule file that its client has loaded
    TOUCHED = "touched"  # a file whose memories it has been offered
    WARNED = "warned"  # a guard whose files a command has changed
    HELD = "held"  # a file whose first write was turned back


class Told:
    """What is in one agent's context. It is lost with that context, as at a compaction."""

    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.has_begun: bool = saved.get("has_begun", False)
        self.batch: int = saved.get("batch", 0)
        self.sent_in_batch: set[str] = set(saved.get("sent_in_batch", ()))
        self.postponed: list[dict[str, Any]] = saved.get("postponed", [])  # recalled, and not yet sent
        self._marks = {mark: set(saved.get(mark, ())) for mark in Mark}

    def has(self, mark: Mark, key: str) -> bool:
        return key in self._marks[mark]

    def keys(self, mark: Mark) -> Set[str]:
        return self._marks[mark]

    def add(self, mark: Mark, keys: Iterable[str]) -> None:
        self._marks[mark].update(keys)

    def saved(self) -> dict[str, Any]:
        marks = {str(mark): sorted(keys) for mark, keys in self._marks.items()}
        batch = {"batch": self.batch, "sent_in_batch": sorted(self.sent_in_batch)}
        return {"has_begun": self.has_begun, "postponed": self.postponed, **batch, **marks}


class Failure(NamedTuple):
    """A command that has failed and not yet passed."""

    command: str  # its first words only
    error: str
    locations: list[str]
    edited: list[str]  # since
    has_others_between: bool = False  # another command has run since


class Conversation:
    """What all of a conversation's agents share, and a compaction keeps."""

    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.launch: str | None = saved.get("launch")
        self.batch: int = saved.get("batch", 0)  # 0 where the client reports none
        self.batch_name: str = saved.get("batch_name", "")
        self.last_cut: str = saved.get("last_cut", "")
        self.subagents_started: int = saved.get("subagents_started", 0)  # of those that events do not name
        self.subagents_running: int = saved.get("subagents_running", 0)
        self.last_event: str = saved.get("last_event", "")
        self.last_event_at: float = saved.get("last_event_at", 0)
        self.handled: list[str] = saved.get("handled", [])  # the latest events that had an identity
        self.starting_folders: dict[str, str] = saved.get("starting_folders", {})  # of the calls that are running
        self.commands_begun: dict[str, int] = saved.get("commands_begun", {})  # when, in nanoseconds
        self.failed_looks: int = saved.get("failed_looks", 0)  # for what a command has changed
        self.turned_back: list[str] = saved.get("turned_back", [])  # writes whose retry has not come yet
        self.notice: str = saved.get("notice", "")
        self.failures = {key: Failure(*row) for key, row in saved.get("failures", {}).items()}
        self.awaited: dict[str, list[Any]] = saved.get("awaited", {})  # failures with a recall and no next run yet
        self.was_compacted: bool = saved.get("was_compacted", False)
        self.has_fixed: bool = saved.get("has_fixed", False)
        self.has_proposed: bool = saved.get("has_proposed", False)
        self.was_asked_to_reflect: bool = saved.get("was_asked_to_reflect", False)

    @property
    def unnamed_subagent(self) -> str:
        """Several that run at once cannot be told apart."""
        return f"unnamed {self.subagents_started}" if self.subagents_running else ""

    def note_event(self, identity: str) -> bool:
        """Says whether it is new."""
        mark = fingerprint(identity)
        if mark in self.handled:
            return False
        self.handled = [*self.handled, mark][-_MAX_HANDLED:]
        return True

    def note_command(self, key: str, now_ns: int) -> None:
        self.commands_begun = dict([*self.commands_begun.items(), (key, now_ns)][-_MAX_RUNNING:])

    def note_edits(self, paths: list[str]) -> None:
        for key, failure in self.failures.items():
            edited = dict.fromkeys(failure.edited + paths)
            self.failures[key] = failure._replace(edited=list(edited)[:_MAX_EDITED])

    def saved(self) -> dict[str, Any]:
        return vars(self)
