"""Serving a client that gives up on `server/discover` and sends `initialize` behind it.

The SDK fixes a connection's protocol era by its first request. So each probe gets a short connection of its own,
and the first other request decides.
"""

from typing import TYPE_CHECKING, Any

import anyio
import mcp_types as types
from anyio.abc import ObjectReceiveStream
from mcp.server.lowlevel import Server
from mcp.shared.message import SessionMessage

if TYPE_CHECKING:
    from mcp.shared._stream_protocols import ReadStream, WriteStream

_Received = SessionMessage | Exception
_QUEUED_SECONDS = 0.02  # what is already in the pipe arrives within this


async def serve_either_era(
    server: Server[Any], incoming: "ReadStream[_Received]", outgoing: "WriteStream[SessionMessage]"
) -> None:
    async with incoming:
        first = await _after_the_probes(server, incoming, outgoing)
        await server.run(_PutBack(first, incoming), outgoing, server.create_initialization_options())


class _PutBack(ObjectReceiveStream[_Received]):
    """A stream with the message that was taken from it. A task that relayed the rest would delay each call."""

    def __init__(self, first: _Received | None, rest: "ReadStream[_Received]") -> None:
        self._first = first
        self._rest = rest

    async def receive(self) -> _Received:
        first, self._first = self._first, None
        if first is not None:
            return first
        return await self._rest.receive()

    async def aclose(self) -> None:
        await self._rest.aclose()


async def _after_the_probes(
    server: Server[Any], incoming: "ReadStream[_Received]", outgoing: "WriteStream[SessionMessage]"
) -> _Received | None:
    """The first message that is no probe; None if the client has left."""
    item = await anext(incoming, None)
    while isinstance(item, SessionMessage) and _method_of(item) == "server/discover":
        probe, item = item, None
        with anyio.move_on_after(_QUEUED_SECONDS):
            item = await anext(incoming, None)
        # Codex takes a late answer to a probe that it gave up on for a fault, and starts the server again.
        if _method_of(item) != "initialize":
            await _answer_alone(server, probe, outgoing)
        if item is None:
            item = await anext(incoming, None)
    return item


def _method_of(item: _Received | None) -> str:
    if isinstance(item, SessionMessage) and isinstance(item.message, types.JSONRPCRequest):
        return item.message.method
    return ""


async def _answer_alone(server: Server[Any], request: SessionMessage, client: "WriteStream[SessionMessage]") -> None:
    requests, incoming = anyio.create_memory_object_stream[_Received](1)
    outgoing, replies = anyio.create_memory_object_stream[SessionMessage](1)
    async with replies, anyio.create_task_group() as tasks, requests:
        tasks.start_soon(server.run, incoming, outgoing, server.create_initialization_options())
        await requests.send(request)
        await client.send(await replies.receive())
