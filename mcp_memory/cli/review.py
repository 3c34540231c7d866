"""`mcp-memory review`."""

import shutil
import sys
from collections.abc import Sequence

import click

from mcp_memory.cli import comparing, review_keys
from mcp_memory.cli.common import json_option, say, say_json, with_repo
from mcp_memory.cli.review_keys import Keyboard, Showing, tell
from mcp_memory.curator import Curator
from mcp_memory.errors import UserError
from mcp_memory.replies import data, notes, review_screen
from mcp_memory.repo.repo import Repo
from mcp_memory.review.results import Decided, Done, QueueItem
from mcp_memory.text.characters import one_line, spelled_out
from mcp_memory.tuples import NamedTuple

_GROUP_REMARK = "a, m, r and x also archive the other wordings in its group."
_QUITTING = ("", "q")
_ROWS_AROUND_THE_BODY = 8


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
    if not items:
        say("Nothing waits for review.")
        return
    _Walk(curator, items).to_the_end()


def _as_data(curator: Curator, item: QueueItem) -> data.Json:
    return notes.queued_as_data(item, curator.dossier(item.entry.id), curator.drafted_guard(item))


class _Step(NamedTuple):
    """A decision, and where the walk stood before it."""

    note_id: str
    version: str  # that the decision left
    position: int
    stops: list[QueueItem]


class _Walk:
    """Each stop is one note, with the other wordings of its group."""

    def __init__(self, curator: Curator, items: list[QueueItem]) -> None:
        self._curator = curator
        self._items = {item.entry.id: item for item in items}
        self._stops = curator.folded(items)
        self._position = 0
        self._steps: list[_Step] = []
        self._drafts: dict[str, str] = {}
        self._keyboard = Keyboard()

    def to_the_end(self) -> None:
        while self._position < len(self._stops) or self._turns_back_at_the_end():
            item = self._stops[self._position]
            if not self._curator.is_open(item.entry.id):
                self._split()
                self._position += 1
                continue
            showing = self._show(item)
            key = self._read_key(showing)
            if key in _QUITTING:
                return
            try:
                self._obey(key, showing)
            except UserError as error:
                tell(self._curator.with_titles(str(error)), fg="red")
                self._wait_to_be_read()

    def _wait_to_be_read(self) -> None:
        """The note is shown again next, and may fill the screen."""
        if sys.stdin.isatty():
            click.pause("Press any key to see the note again.")

    def _turns_back_at_the_end(self) -> bool:
        say("That was the last one. Nothing was committed.")
        if not self._steps or not sys.stdin.isatty():
            return False
        say("z undo  any other key ends", dim=True)
        if self._keyboard.read() != "z":
            return False
        self._undo()
        return True

    def _show(self, item: QueueItem) -> Showing:
        curator = self._curator
        offer = curator.offer(item.entry.id)
        dossier = curator.dossier(item.entry.id)
        compared = curator.comparisons(dossier, list(item.versions_of_group))
        reasons = [curator.with_titles(reason) for reason in (*offer.needs, *item.merits)]
        width, height = shutil.get_terminal_size()
        headline = review_screen.headline(dossier, f"{self._position + 1} of {len(self._stops)}")
        body = review_screen.body(item, dossier, compared, width)
        say("")
        tell(headline, bold=True)
        tell(review_screen.facts(dossier))
        tell(review_screen.reasons(item._replace(reasons=reasons)), fg="yellow")
        for obstacle in offer.obstacles:
            tell(spelled_out(one_line(curator.with_titles(obstacle))), fg="yellow")
        say(f"\n{body}\n")
        if guard := curator.drafted_guard(item):
            say(spelled_out(f"m installs this guard:\n{guard}\n"))
        if sys.stdin.isatty() and body.count("\n") + _ROWS_AROUND_THE_BODY > height:
            tell(f"{headline} (scroll up for its text)", bold=True)
        showing = Showing(item, dossier, offer, compared)
        say(review_screen.keys(review_keys.legend(showing, can_undo=bool(self._steps)), width), dim=True)
        if item.group:
            tell(_GROUP_REMARK, dim=True)
        return showing

    def _read_key(self, showing: Showing) -> str:
        """A wrong key does not show the note again, which would push the complaint off the screen."""
        while True:
            key = self._keyboard.read()
            if key in _QUITTING or review_keys.is_offered(showing, key):
                return key
            say("That key is not offered for this note.", fg="red")

    def _obey(self, key: str, showing: Showing) -> None:
        group = showing.item.group
        if key in ("k", " "):
            self._position += 1
        elif key == "z":
            self._undo()
        elif key == "g":
            self._split()
        elif key == "f":
            comparing.show_all_code(showing.compared)
        elif key.isdecimal():
            self._stops[self._position] = self._items[group[int(key) - 1].entry.id]
        elif decided := review_keys.act(self._curator, showing, key, self._drafts):
            self._follow(decided)

    def _follow(self, decided: Decided) -> None:
        """Moves on only if the note has left the queue."""
        curator = self._curator
        tell(curator.with_titles(notes.decided(decided)))
        version = curator.dossier(decided.id).version
        self._steps.append(_Step(decided.id, version, self._position, list(self._stops)))
        if decided.outcome == Done.EDITED:
            return
        still_waits = bool(curator.offer(decided.id).needs)
        if decided.outcome != Done.RENEWED or not still_waits:
            self._split(leave_out=decided.settled)
        if still_waits:
            return
        # It may be a rival that was kept, whose own stop is further on.
        later = self._position + 1
        self._stops[later:] = [stop for stop in self._stops[later:] if stop.entry.id != decided.id]
        if self._stops[self._position].entry.id == decided.id:
            self._position = later

    def _undo(self) -> None:
        if not self._steps:
            say("Nothing has been decided yet. `mcp-memory undo` takes back earlier decisions.", fg="red")
            return
        step = self._steps.pop()
        undone = self._curator.undo(step.note_id, step.version)
        tell(self._curator.with_titles(notes.decided(undone)))
        self._position = step.position
        # Undoing gives notes back their text, but need not give them back their versions.
        self._items |= {item.entry.id: item for item in self._curator.queue()}
        self._stops = [self._items[stop.entry.id] if stop.group else stop for stop in step.stops]
        version = self._curator.dossier(undone.id).version
        for index, earlier in enumerate(self._steps):
            if earlier.note_id == undone.id:
                self._steps[index] = earlier._replace(version=version)

    def _split(self, leave_out: Sequence[str] = ()) -> None:
        item = self._stops[self._position]
        others = [self._items[other.entry.id] for other in item.group if other.entry.id not in leave_out]
        self._stops[self._position : self._position + 1] = [member._replace(group=()) for member in (item, *others)]
