"""A short conversation, played to a client's hooks in a scratch repository."""

import contextlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator

from mcp_memory import clients
from mcp_memory.clients.base import Client, Json
from mcp_memory.clients.events import Moment
from mcp_memory.clients.rehearsal import Heard, Step
from mcp_memory.guards.definitions import GUARDS_FILE
from mcp_memory.repo.git import Git
from mcp_memory.setup import probes

CHECKED = "the brief, rules on a read, a first write turned back, its retry, and a guard"
_PROFILE = "The person likes quinces."
_READ_RULE = "Read this folder by lamplight."
_WRITE_RULE = "Write this folder in green ink."
_COMMAND = "rehearsed-deploy"  # only ever named in an event
_REASON = "This is only a rehearsal."
# The rules are of a kind that no client with hooks loads by itself.
_FILES = {
    "home/profile.md": _PROFILE,
    "project/read/.clinerules": _READ_RULE,
    "project/read/a.txt": "",
    "project/write/.clinerules": _WRITE_RULE,
    f"project/{GUARDS_FILE}": f'[[guard]]\ncommand = "{_COMMAND}"\naction = "deny"\nreason = "{_REASON}"',
}


@contextlib.contextmanager
def scratch_place() -> Iterator[probes.HookSite]:
    with tempfile.TemporaryDirectory(prefix="mcp-memory-", ignore_cleanup_errors=True) as temporary:
        folder = os.path.realpath(temporary)
        for name, text in _FILES.items():
            path = os.path.join(folder, name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "w", encoding="utf-8") as file:
                file.write(f"{text}\n")
        root = os.path.join(folder, "project")
        Git(root).create()
        yield probes.HookSite(root, _environment(os.path.join(folder, "home")))


def _environment(home: str) -> dict[str, str]:
    """Run by an agent or by git, `doctor` inherits variables that would lead a hook to the real repository."""
    prefixes = ("GIT_", "MCP_MEMORY_", *map(str.upper, clients.CLIENTS))
    kept = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    return kept | {"MCP_MEMORY_HOME": home, "MCP_MEMORY_SEMANTIC": "off", "MCP_MEMORY_STATS": "off"}


class Replay:
    def __init__(self, client: Client, place: probes.HookSite, commands_for: Callable[[Json], list[str]]) -> None:
        self._client = client
        self._place = place
        self._commands_for = commands_for

    def failures(self) -> list[str]:
        """Raises `subprocess.TimeoutExpired` if a hook hangs."""
        root = self._place.root
        start = Step(Moment.START, "doctor", root)
        call = start._replace(moment=Moment.BEFORE_TOOL)
        read = call._replace(call="read", reads=os.path.join(root, "read", "a.txt"))
        write = call._replace(call="write", writes=os.path.join(root, "write", "b.txt"))
        found = []

        if _PROFILE not in self._play(start).text:
            found.append("no brief arrives at the start")

        before = self._play(read)
        after = self._play(read._replace(moment=Moment.AFTER_TOOL))
        if before.is_stopped or _READ_RULE not in before.text + after.text:
            found.append("a read brings no rules")

        if not _is_refusal(self._play(write), _WRITE_RULE):
            found.append("a first write is not turned back with its rules")
        if self._play(write._replace(call="retry")).is_stopped:
            found.append("a write's retry is turned back too")

        if not _is_refusal(self._play(call._replace(call="run", command=_COMMAND)), _REASON):
            found.append("a guarded command is not refused with its reason")
        return found

    def _play(self, step: Step) -> Heard:
        heard = []
        for raw in self._client.rehearse(step):
            for command in self._commands_for(raw):
                output = probes.run_hook(command, json.dumps(raw), self._place)
                heard.append(self._client.hear(raw, _reply_in(output)))
        return Heard(any(each.is_stopped for each in heard), "\n".join(each.text for each in heard))


def _is_refusal(heard: Heard, text: str) -> bool:
    return heard.is_stopped and text in heard.text


def _reply_in(output: bytes) -> Json:
    with contextlib.suppress(ValueError):
        if isinstance(reply := json.loads(output), dict):
            return reply
    return {}
