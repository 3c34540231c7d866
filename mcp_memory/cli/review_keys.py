"""The keys of `mcp-memory review`: which are offered, what each asks, and what it decides."""

import shutil
import sys
import time
from collections.abc import Callable
from typing import Any

import click

from mcp_memory.cli import comparing
from mcp_memory.cli.common import choice, say
from mcp_memory.curator import Curator
from mcp_memory.errors import Refusal, UserError
from mcp_memory.notes.record import Priority, Privacy
from mcp_memory.replies import notes, review_screen
from mcp_memory.review.results import Changes, Choice, Comparisons, Decided, Dossier, Offer, QueueItem
from mcp_memory.text.characters import one_line, spelled_out
from mcp_memory.tuples import NamedTuple

_KEYS = {
    Choice.APPROVE: {"a": "approve"},
    Choice.RELEASE: {"a": "release"},
    Choice.RENEW: {"n": "renew"},
    Choice.EDIT: {"e": "edit", "s": "scope", "p": "priority", "v": "privacy"},
    Choice.REJECT: {"r": "reject"},
    Choice.ARCHIVE: {"x": "archive"},
    Choice.PROMOTE: {"m": "promote"},
}
_ALWAYS = ("k", " ", "z", "f", "g")
_DECIDING_AT_ONCE = ("a", "n", "x", "z")
# Longer than a doubled key, and shorter than reading a note.
_UNSEEN_SECONDS = 0.7


class Showing(NamedTuple):
    """What is on the screen, and so what a decision is bound to."""

    item: QueueItem
    dossier: Dossier
    offer: Offer
    compared: Comparisons


class Keyboard:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last = ""

    def read(self) -> str:
        """A key that is doubled or held down counts once, since its second press would decide an unread note."""
        if not sys.stdin.isatty():
            return sys.stdin.readline()[:1].lower()
        while True:
            since = self._clock()
            key = click.getchar().lower()
            is_doubled = key == self._last and self._clock() - since < _UNSEEN_SECONDS
            if not is_doubled or key not in _DECIDING_AT_ONCE:
                self._last = key
                return key


def tell(text: str, **style: Any) -> None:
    """A script that reads the output gets whole lines."""
    if sys.stdout.isatty():
        text = review_screen.fitted(text, shutil.get_terminal_size().columns)
    say(text, **style)


def _offered(offer: Offer) -> dict[str, str]:
    return {key: name for action in offer.actions for key, name in _KEYS.get(action, {}).items()}


def legend(showing: Showing, can_undo: bool) -> list[str]:
    keys = _offered(showing.offer)
    if showing.compared.contenders:
        keys["c"] = "choose which of these notes to keep"
    if showing.item.group:
        keys[_numbers(showing.item)] = "switch to that wording"
        keys["g"] = "take them one by one"
    if can_undo:
        keys["z"] = "undo"
    keys |= {"k": "skip", "q": "quit"}
    return [f"{key} {name}" for key, name in keys.items()]


def _numbers(item: QueueItem) -> str:
    if len(item.group) == 1:
        return "1"
    return f"1-{min(len(item.group), 9)}"


def is_offered(showing: Showing, key: str) -> bool:
    if key == "c":
        return bool(showing.compared.contenders)
    if key.isdecimal():
        return 0 < int(key) <= len(showing.item.group)
    return key in _ALWAYS or key in _offered(showing.offer)


def act(curator: Curator, showing: Showing, key: str, drafts: dict[str, str]) -> Decided | None:
    """`key` is one that is offered. `drafts` has, by note, what was typed into the editor and could not be saved."""
    item, dossier, offer, compared = showing
    if key == "c":
        return comparing.keep_one(curator, item, compared)
    note_id, seen = item.entry.id, dossier.version
    others = item.versions_of_group
    match _offered(offer)[key]:
        case "edit":
            return _edit_text(curator, dossier, drafts)
        case "approve":
            return curator.settle(curator.approve(note_id, seen), others)
        case "release":
            return curator.approve(note_id, seen) if _confirms_release(dossier) else None
        case "reject":
            reason = click.prompt("Reason", default="", show_default=False)
            return curator.settle(curator.reject(note_id, reason, seen), others)
        case "renew":
            return curator.renew(note_id, seen, offer.code_version)
        case "archive":
            return curator.settle(curator.archive(note_id, seen=seen), others)
        case "promote":
            promotion = curator.plan_promotion(note_id)
            say(notes.promotion(promotion))
            return curator.settle(curator.promote(promotion), others) if click.confirm("Make this change?") else None
    changes = _ask_for_changes(curator, showing, key)
    return curator.edit(note_id, changes, seen) if changes else None


def _confirms_release(dossier: Dossier) -> bool:
    reason = dossier.record.entry.note.reason or "no reason is recorded"
    tell(spelled_out(one_line(f"No agent gets this note, because it is quarantined: {reason}.")), fg="red")
    answer: str = click.prompt('Type "release" to approve it and let agents follow it', default="", show_default=False)
    if answer.strip().lower() == "release":
        return True
    say("It stays in quarantine.")
    return False


def _edit_text(curator: Curator, dossier: Dossier, drafts: dict[str, str]) -> Decided | None:
    """The first line is the title."""
    note = dossier.record.entry.note
    edited = click.edit(drafts.get(note.id, f"{note.title}\n\n{note.body}\n"), extension=".md")
    if not edited or not edited.strip():
        return None
    title, _, body = edited.lstrip().partition("\n")
    try:
        decided = curator.edit(note.id, Changes(title=title, body=body), dossier.version)
    except UserError as error:
        drafts[note.id] = edited
        raise Refusal(f"{error} Press e to go on with what you typed; it is kept until you quit.") from None
    drafts.pop(note.id, None)
    return decided


def _ask_for_changes(curator: Curator, showing: Showing, key: str) -> Changes | None:
    note = showing.dossier.record.entry.note
    match key:
        case "s":
            return _ask_for_scope(curator, note.id, showing.offer.rescope or note.scope)
        case "p":
            return Changes(
                priority=click.prompt("Priority", note.priority, type=choice(Priority, case_sensitive=False))
            )
        case "v":
            return Changes(privacy=click.prompt("Privacy", note.privacy, type=choice(Privacy)))
    return None


def _ask_for_scope(curator: Curator, note_id: str, offered: tuple[str, ...]) -> Changes | None:
    typed = click.prompt("Scope, from the root", default=spelled_out(", ".join(offered)))
    scope = curator.typed_scope(note_id, typed)
    if scope.warning:
        tell(scope.warning, fg="yellow")
        # A script's keys are written in advance, and hold no answer to this.
        if sys.stdin.isatty() and not click.confirm("Save it anyway?"):
            return None
    return Changes(scope=scope.entries)
