"""The coding agents that the product works with. To add one, write its module and give it a row here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mcp_memory.clients.base import Client, Wiring

# By the name that `init --client` and the hook command take. A hook imports only its own client's module.
CLIENTS = {
    "claude": "mcp_memory.clients.claude",
    "cursor": "mcp_memory.clients.cursor",
    "vscode": "mcp_memory.clients.vscode",
    "codex": "mcp_memory.clients.codex",
    "gemini": "mcp_memory.clients.gemini",
    "copilot": "mcp_memory.clients.copilot",
    "opencode": "mcp_memory.clients.opencode",
}
# Each client that runs another's hooks sends one of these keys. Without one, no other module need be loaded.
_SIGNS_OF_A_BORROWER = frozenset({"timestamp", "cursor_version"})


def load(name: str) -> "Client":
    client: Client = import_module(CLIENTS[name]).CLIENT
    return client


def sender(raw: dict[str, Any], named: "Client") -> "Client":
    """The client that an event comes from, whichever one the hook's command line names."""
    if _SIGNS_OF_A_BORROWER.isdisjoint(raw) or named.has_sent(raw):
        return named
    return next((client for client in map(load, CLIENTS) if client.has_sent(raw)), named)


def wirings(is_user: bool) -> "dict[str, Wiring]":
    """By name, for each client that can be wired at that level."""
    found = {}
    for name in CLIENTS:
        client = load(name)
        wiring = client.user_wiring() if is_user else client.wiring()
        if wiring:
            found[name] = wiring
    return found
