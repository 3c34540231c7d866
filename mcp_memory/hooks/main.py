"""`mcp-memory-hook CLIENT`: one event on stdin, one answer on stdout. A fault never stops the agent's work."""

import gc
import json
import os
import sys

from mcp_memory import clients, quick_imports


def main() -> None:
    # Before the imports, which make many objects that the collector would walk for nothing.
    gc.disable()
    quick_imports.install()
    from mcp_memory.hooks.respond import respond

    if len(sys.argv) != 2 or sys.argv[1] not in clients.CLIENTS:
        # Exit status 2 would block the agent's call.
        sys.exit(f"Usage: mcp-memory-hook {'|'.join(clients.CLIENTS)}, with one hook event as JSON on stdin.")
    client = clients.load(sys.argv[1])
    reply = respond(client, sys.stdin.buffer.read().decode("utf-8", "replace").removeprefix("\ufeff"))
    if reply or client.needs_a_reply:
        print(json.dumps(reply), flush=True)
    os._exit(0)  # all is committed, and an orderly exit takes milliseconds that the agent waits for
