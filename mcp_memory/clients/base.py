"""What the product must know about a client. Each client's module has one `CLIENT` that answers all of it."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol

from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.rules.record import RuleFile
from mcp_memory.tuples import NamedTuple

Json = dict[str, Any]
KeyPath = tuple[str, ...]


class Wiring(NamedTuple):
    """What its configuration must hold. No entry names a path of one machine."""

    server_file: str
    server_key: str
    server: Json
    hook_files: tuple[str, ...] = ()
    hooks: Mapping[str, Json] = {}  # the entry for each event
    preamble: Mapping[str, Any] = {}  # keys that a file of hooks must have
    personal_file: str | None = None  # one of the hook files, which stays out of git
    user_file: str | None = None  # the user's own settings, which `doctor` reads too
    own_files: Mapping[str, str] = {}  # the text of each file that is wholly ours, such as a plugin


class Cap(NamedTuple):
    """How much of a hook's text it passes on whole."""

    encoding: str
    size: int  # in bytes

    def less(self, text: str) -> "Cap":
        """What is left beside `text`, which may take half."""
        return self._replace(size=max(self.size - len(text.encode(self.encoding, "replace")), self.size // 2))

    def share_taken_by(self, text: str) -> float:
        return len(text.encode(self.encoding, "replace")) / self.size


class Launch(NamedTuple):
    """Where the client was started. Both paths are absolute."""

    root: str
    folder: str
    was_compacted: bool = False  # since then

    def path_to(self, file: RuleFile) -> str:
        """From the launch folder, with forward slashes."""
        return os.path.relpath(os.path.join(self.root, file.path), self.folder).replace(os.sep, "/")


class Obstacle(NamedTuple):
    """A setting that keeps correct wiring from working."""

    part: str  # "server" or "hooks"
    finding: str  # completes the name of the file
    fix: str
    is_partial: bool = False  # some uses still work


class Client(Protocol):
    title: str
    program: str
    signs: tuple[str, ...]  # paths that show that a repository is used with it
    dialects: tuple[str, ...] = ()  # the rules that are written for it
    context_moment: Moment = Moment.AFTER_TOOL  # the first tool event that can carry text to the agent
    cap: Cap = Cap("utf-16-le", 20_000)
    needs_a_reply: bool = False  # it takes an empty output for a fault
    shows_news: bool = False  # it can show the person a line that the model does not get
    misses_subfolders: bool = False  # started in one, it reads none of the project's settings
    trust_step: str = ""  # what the person must do before it runs a project's server and hooks
    unchecked: str = ""  # what `doctor` cannot see of it; completes "Not checked:"
    transcript_reader: str = ""  # the module whose `READER` reads its past conversations; hooks never load it

    # Its configuration

    def wiring(self) -> Wiring: ...

    def user_wiring(self) -> Wiring | None:
        """For `init --user`, with absolute file names. None if it has no such settings."""
        return None

    def consent(self, server: str) -> Iterable[tuple[KeyPath, str]]:
        """Items for lists in the personal file, so that whoever ran `init` is not asked again."""
        return ()

    # Its hook protocol

    def has_sent(self, raw: Json) -> bool:
        """Whether the event is certainly its own. Some clients run the hooks that were wired for another."""
        return False

    def read_event(self, raw: Json) -> Event | None:
        """None for an event that means nothing to us."""

    def write_answer(self, raw: Json, answer: Answer) -> Json: ...

    # The rules that it loads by itself. In doubt, a rule is sent twice rather than never.

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        """For a file that covers the whole launch folder."""
        return False

    def loads_on_touch(self, file: RuleFile, event: Event, launch: Launch) -> bool:
        return False

    # For `doctor`

    def rehearse(self, step: Step) -> list[Json]:
        """The events that it sends at this step, in order, whether or not they are wired."""

    def hear(self, raw: Json, reply: Json) -> Heard:
        """What it is known to do with the reply to an event."""

    def obstacles(self, settings: Json, servers: Collection[str]) -> Iterable[Obstacle]:
        """In one of its settings files. `servers` are the names that ours has."""
        return ()
