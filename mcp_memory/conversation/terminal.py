"""Following `cd` for a client that keeps one terminal for a conversation and never says where it stands.

Guards need the folder and wait for no lock, so it is kept apart from the session.
"""

import os

from mcp_memory.clients.events import Event, Moment
from mcp_memory.repo.repo import Repo
from mcp_memory.shell.parser import parse
from mcp_memory.text.fingerprints import fingerprint
from mcp_memory.tuples import NamedTuple

_MAX_TERMINALS = 50


class _LastCommand(NamedTuple):
    call: str
    began_in: str
    ended_in: str


def followed(repo: Repo, event: Event) -> Event:
    """The event with the folder in which its command begins. After a command, notes where that has led."""
    store = repo.derived("terminals", lambda saved: {key: _LastCommand(*row) for key, row in dict(saved).items()})
    terminals = dict(store.get() or {})
    key = fingerprint(event.session)
    last = terminals.pop(key, _LastCommand("", event.cwd, event.cwd))
    if event.call and event.call == last.call:
        return event._replace(cwd=last.began_in)  # a second copy
    moved = event._replace(cwd=last.ended_in) if os.path.isdir(last.ended_in) else event
    if event.moment == Moment.AFTER_TOOL:
        # A command that has not ended keeps its terminal, and the next gets a new one.
        ended_in = event.cwd if event.succeeded is None else _folder_after(repo, moved)
        terminals[key] = _LastCommand(event.call, moved.cwd, ended_in)
        store.put(dict(list(terminals.items())[-_MAX_TERMINALS:]), {})
    return moved


def _folder_after(repo: Repo, event: Event) -> str:
    """Where one more command would run."""
    calls = parse(f"{event.command}\npwd", event.cwd, repo.root, event.shell).calls
    if calls and os.path.isdir(calls[-1].cwd):
        return calls[-1].cwd
    return event.cwd
