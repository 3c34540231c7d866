"""Dividing a hook event among the repositories that it concerns. Each then handles its share alone."""

import os
from collections.abc import Iterable
from typing import Any, cast

from mcp_memory.clients.base import Client, Launch
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.conversation.itinerary import Itinerary
from mcp_memory.conversation.tool_call import ToolCall, call_key
from mcp_memory.disk.files import is_within
from mcp_memory.errors import WrongCall
from mcp_memory.repo import paths, projects, trouble_log
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.rules.record import RuleFile
from mcp_memory.shell import touches
from mcp_memory.shell.calls import MOVES, UNKNOWN, may_move
from mcp_memory.text.characters import one_line
from mcp_memory.tuples import NamedTuple

_LABEL_BYTES = 600  # for the words around each page
_MIN_SHARE_BYTES = 2000
_FOR_ALL_VISITED = (Moment.START, Moment.COMPACTED, Moment.AFTER_BATCH, Moment.STOP)


class Share(NamedTuple):
    repo: Repo
    client: Client
    event: Event
    is_elsewhere: bool = False  # the client did not start in this repository
    only_guards: bool = False  # the call does no work here, though a guard may object to it

    def labelled(self, answer: Answer) -> Answer:
        """The paths in an answer start at its repository's root, which the agent cannot guess."""
        if not self.is_elsewhere:
            return answer
        label = one_line(f"(This is from the repository at {self.repo.root}.)")
        texts = {"reason": answer.reason, "context": answer.context, "notice": answer.notice}
        labelled: dict[str, Any] = {name: f"{text}\n{label}" for name, text in texts.items() if text}
        return answer._replace(**labelled)


class _StartedElsewhere:
    """A client, as a repository that it did not start in must see it: it has loaded nothing of that one."""

    def __init__(self, client: Client, is_below_launch: bool) -> None:
        self._client = client
        self._is_below_launch = is_below_launch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    def loads_at_start(self, file: RuleFile, launch: Launch) -> bool:
        return False

    def loads_on_touch(self, file: RuleFile, event: Event, launch: Launch) -> bool:
        return self._is_below_launch and self._client.loads_on_touch(file, event, launch)


def shares_of(client: Client, event: Event) -> list[Share]:
    """The launch repository's share comes first. All that speak must fit into one reply."""
    event = event._replace(parsed={})
    shares = _divided(client, event)
    speakers = sum(not share.only_guards for share in shares)
    if speakers < 2:
        return shares
    import copy

    client = copy.copy(client)
    client.cap = client.cap._replace(size=max(client.cap.size // speakers - _LABEL_BYTES, _MIN_SHARE_BYTES))
    return _divided(client, event)


def _divided(client: Client, event: Event) -> list[Share]:
    itinerary = Itinerary(event.session)
    launch = _launch_folder(event, itinerary)
    if event.moment == Moment.AFTER_TOOL and may_move(event.command):
        event = event._replace(cwd=itinerary.folder(call_key(event)) or event.cwd)
    own = _own_repository(launch, event)

    def elsewhere(repo: Repo, seen: Event, only_guards: bool = False) -> Share:
        guest = _StartedElsewhere(client, is_within(repo.root, os.path.realpath(launch)))
        return Share(repo, cast(Client, guest), seen, True, only_guards)

    if event.moment in _FOR_ALL_VISITED or event.proposes:
        visited = [Repo(root) for root in itinerary.visited if root != own.root]
        if event.moment != Moment.START:
            return [Share(own, client, event), *(elsewhere(repo, event) for repo in visited)]
        # Only the launch repository gives a brief. The others need only learn that the context is empty.
        emptied = event._replace(moment=Moment.COMPACTED)
        return [Share(own, client, event), *(elsewhere(repo, emptied) for repo in visited if event.is_fresh)]

    try:
        reach = _Reach(own, event)
    except Exception as error:  # the guards must still be asked
        trouble_log.report_hook_fault(own, error)
        return [Share(own, client, event)]
    shares = [Share(own, client, reach.as_seen_by(own), only_guards=own.root not in reach.worked_in)]
    for root, repo in reach.others.items():
        if root in reach.worked_in:
            itinerary.note_visit(root)
            shares.append(elsewhere(repo, reach.as_seen_by(repo)))
        elif event.moment == Moment.BEFORE_TOOL and os.path.isdir(repo.absolute(MEMORY_FOLDER)):
            shares.append(elsewhere(repo, event, only_guards=True))
    if event.moment == Moment.BEFORE_TOOL and reach.others and reach.moves:
        # Afterwards the event's folder is where the `cd` led, which may be another repository.
        itinerary.keep(call_key(event), event.cwd)
    return shares


def _launch_folder(event: Event, itinerary: Itinerary) -> str:
    if os.path.isdir(event.project):
        return event.project
    if event.moment == Moment.START:
        itinerary.note_launch(event.cwd)
    return itinerary.launch if os.path.isdir(itinerary.launch) else event.cwd


def _own_repository(launch: str, event: Event) -> Repo:
    """The project's repository, even after a `cd` out of it or into a submodule; or its worktree that is in use."""
    launched = Repo.find(None, launch)
    first_file = (event.writes + event.reads)[:1]
    try:
        root = paths.worktree_of(launched, os.path.join(event.cwd, *first_file))
    except WrongCall:
        return launched
    return Repo(root) if root else launched


class _Reach:
    """The repositories in which a call runs programs, touches files, or only names a path."""

    def __init__(self, own: Repo, event: Event) -> None:
        self._own = own
        self._event = event
        self.others: dict[str, Repo] = {}
        tool_call = ToolCall(own, event)
        calls = tool_call.script.calls
        self.moves = [call for call in calls if call.program in MOVES]
        files = tool_call.written_paths + [os.path.join(event.cwd, path) for path in event.reads]
        files += [path for call in calls for path in touches.read_by(call)]
        self._runs_in = self._roots(call.cwd for call in calls if call.words and call.program not in MOVES)
        self.worked_in = (self._runs_in | self._roots(files)) or self._roots([event.cwd]) or {own.root}
        self._roots([event.cwd])
        for call in calls:
            named = [word.rpartition("=")[2] for word in call.words if "/" in word or call.program in MOVES]
            self._roots(map(call.path, named))

    def _roots(self, places: Iterable[str]) -> set[str]:
        roots = set()
        for place in dict.fromkeys(places):
            repo = self._owner(place)
            roots.add(repo.root)
            if repo is not self._own:
                self.others.setdefault(repo.root, repo)
        return roots

    def _owner(self, place: str) -> Repo:
        """Of a path that is partly unknown, the folders before the unknown part count."""
        if UNKNOWN in place:
            place = os.path.dirname(place.partition(UNKNOWN)[0])
        if not os.path.isabs(place) or len(place) > paths.MAX_PATH_CHARS:
            return self._own
        try:
            return projects.other_project(self._own, place) or self._own
        except (OSError, ValueError):  # no path that the system can name
            return self._own

    def as_seen_by(self, repo: Repo) -> Event:
        """A command's output and status belong to where it ran, not to where it only touched a file."""
        if self._runs_in and repo.root not in self._runs_in:
            return self._event._replace(output="", succeeded=None)
        return self._event
