"""What a client's files hold of ours, in the project or at user level."""

import contextlib
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from mcp_memory.clients.base import Json, Wiring
from mcp_memory.disk import files
from mcp_memory.errors import Refusal, Unreadable
from mcp_memory.repo.repo import Repo
from mcp_memory.setup.config_file import ConfigFile, patch_of
from mcp_memory.setup.recognising import command_in, handlers_in, is_our_file, is_our_hook, our_servers
from mcp_memory.tuples import NamedTuple


class Hook(NamedTuple):
    event: str
    matcher: str
    command: str

    def hears(self, raw: Json) -> bool:
        if raw.get("hook_event_name") != self.event:
            return False
        if self.matcher in ("", "*"):
            return True
        subject = str(raw.get("tool_name") or raw.get("command") or raw.get("trigger") or raw.get("source", "startup"))
        if re.fullmatch(r"[\w|]+", self.matcher):
            return subject in self.matcher.split("|")
        try:
            return bool(re.search(self.matcher, subject))
        except re.error:
            return False


def our_hooks(events: Mapping[str, Any]) -> tuple[Hook, ...]:
    """From a file's `hooks` object."""
    found = []
    for event, entries in events.items():
        if not isinstance(entries, list):
            continue
        for entry in entries:
            for handler in filter(is_our_hook, handlers_in(entry) or [entry]):
                found.append(Hook(event, str(entry.get("matcher") or ""), command_in(handler)))
    return tuple(found)


class Installed:
    def __init__(self, repo: Repo, wiring: Wiring) -> None:
        self.wiring = wiring
        self.servers: Json = {}
        self.hooks: dict[str, tuple[Hook, ...]] = {}  # by file, for those that have any
        self.own_files: dict[str, str] = {}
        self.settings: dict[str, Json] = {}  # all that each configuration file holds
        self.faults: list[str] = []  # of files that cannot be read, and may hold something of ours
        self._repo = repo

        self._read(wiring.server_file, self._read_servers)
        for name in wiring.hook_files:
            self._read(name, self._read_hooks)
        for name in wiring.own_files:
            self._read(name, self._read_own_file)

    @property
    def has_hooks(self) -> bool:
        return bool(self.hooks or self.own_files)

    def shares_server_with(self, other: Wiring) -> bool:
        return (self.wiring.server_file, self.wiring.server_key) == (other.server_file, other.server_key)

    def _read(self, name: str, reader: Callable[[str], None]) -> None:
        try:
            reader(name)
        except Refusal as error:
            with contextlib.suppress(Unreadable):
                if "mcp-memory" in files.read_text(os.path.join(self._repo.root, name)):
                    self.faults.append(str(error))

    def _read_servers(self, name: str) -> None:
        file = ConfigFile(self._repo, name)
        self.settings[name] = file.get(())
        servers = file.container((self.wiring.server_key,), dict)
        self.servers = {server: servers[server] for server in our_servers(servers)}

    def _read_hooks(self, name: str) -> None:
        file = ConfigFile(self._repo, name)
        self.settings[name] = file.get(())
        if hooks := our_hooks(file.container(("hooks",), dict)):
            self.hooks[name] = hooks

    def _read_own_file(self, name: str) -> None:
        text = patch_of(self._repo, name).text
        if is_our_file(text, self.wiring.own_files[name]):
            self.own_files[name] = text
