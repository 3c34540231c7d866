"""`mcp-memory review`."""

import shutil
import sys

import click

from mcp_memory.cli import comparing
from mcp_memory.cli.common import choice, json_option, say, say_json, with_repo
from mcp_memory.curator import Curator
from mcp_memory.errors import UserError
from mcp_memory.notes.record import Priority, Privacy
from mcp_memory.replies import data, notes, review_screen
from mcp_memory.repo.repo import Repo
from mcp_memory.review.results import Changes, Comparisons, Decided, Done, Dossier, QueueItem
from mcp_memory.text.characters import spelled_out

_KEYS = "a approve  r reject  n renew  x archive  m promote  e edit  s scope  p priority  v privacy  k skip  q quit"
_GROUP_KEYS = "a, m, r and x archive the others  1-9 choose another wording  g take them one by one"


@click.command("review")
@json_option
@with_repo
def command(repo: Repo, as_json: bool) -> None:
    """Walk the notes that need a person, one key a decision. With --json, only list them."""
    curator = Curator(repo)
    if as_json:
        with curator.one_look():
            say_json({"queue": [_as_data(curator, item) for item in curator.queue()]})
        return
    items = curator.queue()
    if _Walk(curator, items).to_the_end():
        say("That was the last one. Nothing was committed." if items else "Nothing waits for review.")


def _as_data(curator: Curator, item: QueueItem) -> data.Json:
    return notes.queued_as_data(item, curator.dossier(item.entry.id), curator.drafted_guard(item))


class _Walk:
    """Each stop is one note, with the other wordings of its group."""

    def __init__(self, curator: Curator, items: list[QueueItem]) -> None:
        self._curator = curator
        self._items = {item.entry.id: item for item in items}
        self._stops: list[QueueItem] = []
        grouped: set[str] = set()
        for item in items:
            if item.entry.id not in grouped:
                self._stops.append(item)
                grouped.update(item.versions_of_group)

    def to_the_end(self) -> bool:
        """False if the person quits."""
        position = 0
        while position < len(self._stops):
            if not self._stop_at(position):
                return False
            position += 1
        return True

    def _stop_at(self, position: int) -> bool:
        """Says whether to go on."""
        curator = self._curator
        while curator.is_open((item := self._stops[position]).entry.id):
            dossier = curator.dossier(item.entry.id)
            compared = curator.comparisons(dossier, list(item.versions_of_group))
            _show(item, dossier, compared, curator.drafted_guard(item), f"{position + 1} of {len(self._stops)}")
            key = _key()
            if key in ("", "q"):
                return False
            if key in ("k", " "):
                return True
            if key == "g":
                self._split(position)
            elif key == "f":
                comparing.show_all_code(compared)
            elif key == "c" and compared.contenders:
                if self._keep_one(position, compared):
                    return True
            elif key.isdecimal() and 0 < int(key) <= len(item.group):
                self._stops[position] = self._items[item.group[int(key) - 1].entry.id]
            elif self._decide(position, dossier, key):
                return True
        self._split(position)
        return True

    def _split(self, position: int) -> None:
        item = self._stops[position]
        members = [item, *(self._items[other.entry.id] for other in item.group)]
        self._stops[position : position + 1] = [member._replace(group=()) for member in members]

    def _keep_one(self, position: int, compared: Comparisons) -> bool:
        """Says whether that ends the stop."""
        item = self._stops[position]
        kept = comparing.keep_one(self._curator, item, compared)
        if kept is None:
            return False
        self._split(position)
        self._stops[position + 1 :] = [stop for stop in self._stops[position + 1 :] if stop.entry.id != kept]
        return kept == item.entry.id

    def _decide(self, position: int, dossier: Dossier, key: str) -> bool:
        """Says whether that ends the stop."""
        item = self._stops[position]
        try:
            decided = _act(self._curator, item, dossier, key)
        except UserError as error:
            say(str(error), fg="red")
            return False
        if decided is None:
            return False
        say(notes.decided(decided))
        if decided.outcome == Done.EDITED:
            return False
        if len(decided.settled) < len(item.group):
            self._split(position)
        return True


def _show(item: QueueItem, dossier: Dossier, compared: Comparisons, guard: str | None, position: str) -> None:
    say(f"\n{review_screen.headline(dossier, position)}", bold=True)
    say(review_screen.facts(dossier))
    say(f"{review_screen.reasons(item)}\n", fg="yellow")
    say(f"{review_screen.body(item, dossier, compared, shutil.get_terminal_size().columns)}\n")
    if guard:
        say(spelled_out(f"m installs this guard:\n{guard}\n"))
    say(_KEYS, dim=True)
    comparing.show_keys(compared)
    if item.group:
        say(_GROUP_KEYS, dim=True)


def _key() -> str:
    if sys.stdin.isatty():
        return click.getchar().lower()
    return sys.stdin.readline()[:1].lower()


def _act(curator: Curator, item: QueueItem, dossier: Dossier, key: str) -> Decided | None:
    note_id, seen = item.entry.id, dossier.version
    others = item.versions_of_group
    match key:
        case "a":
            return curator.settle(curator.approve(note_id, seen), others)
        case "r":
            reason = click.prompt("Reason", default="", show_default=False)
            return curator.settle(curator.reject(note_id, reason, seen), others)
        case "n":
            return curator.renew(note_id, seen)
        case "x":
            return curator.settle(curator.archive(note_id, seen=seen), others)
        case "m":
            promotion = curator.plan_promotion(note_id)
            say(notes.promotion(promotion))
            return curator.settle(curator.promote(promotion), others) if click.confirm("Make this change?") else None
    changes = _ask_for_changes(item, dossier, key)
    return curator.edit(note_id, changes, seen) if changes else None


def _ask_for_changes(item: QueueItem, dossier: Dossier, key: str) -> Changes | None:
    note = dossier.record.entry.note
    match key:
        case "e":
            edited = click.edit(f"{note.title}\n\n{note.body}\n", extension=".md") or ""
            title, _, body = edited.partition("\n")
            return Changes(title=title, body=body) if title else None
        case "s":
            scope = click.prompt("Scope, from the root", default=spelled_out(", ".join(item.rescope or note.scope)))
            return Changes(scope=[entry.strip() for entry in scope.split(", ")])
        case "p":
            return Changes(
                priority=click.prompt("Priority", note.priority, type=choice(Priority, case_sensitive=False))
            )
        case "v":
            return Changes(privacy=click.prompt("Privacy", note.privacy, type=choice(Privacy)))
    return None
