"""Serving the tools over stdio."""

import asyncio
import contextlib
import gc
import logging
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from mcp_memory import __version__
from mcp_memory.errors import NotSaved, UserError, WrongCall
from mcp_memory.intake.receipt import Proposal
from mcp_memory.server import tools, wire
from mcp_memory.server.handshake import serve_either_era
from mcp_memory.server.indexer import Indexer
from mcp_memory.server.memories import Memories
from mcp_memory.server.worker import Worker

_log = logging.getLogger("mcp_memory")
_SETTLE_IN_SECONDS = 1
_RESUME_IN_SECONDS = 0.1
_CLOSING_SECONDS = 1
_Context = ServerRequestContext[Any, Any]


class App:
    def __init__(self, memories: Memories, read_only: bool) -> None:
        self._memories = memories
        self._read_only = read_only
        self._offered = [tool for tool in tools.TOOLS.values() if tool.read_only or not read_only]
        self._worker = Worker()
        self._indexer = Indexer(self._worker, memories.index_more)
        self._resuming: asyncio.TimerHandle | None = None

    def serve(self) -> None:
        # A fault in work that nobody asked for is dropped: the first real call meets it again, and can report it.
        self._worker.submit(self._memories.warm_up)
        try:
            anyio.run(self._serve)
        finally:
            self._indexer.stop()
            with contextlib.suppress(TimeoutError):
                self._worker.submit(self._memories.close).result(_CLOSING_SECONDS)

    def _settle_in(self) -> None:
        """Start the watch, the model and indexing, and prune, late enough to delay no first answer."""
        self._worker.submit(_collect_what_imports_left)
        self._worker.submit(self._memories.warm_up)
        self._worker.submit(self._memories.load_model)
        if not self._read_only:
            self._worker.submit(self._memories.prune)
        self._indexer.wake()

    def _resume_indexing(self) -> None:
        """A call may have opened another repository, or found the cache gone. Its reply goes out first."""
        if self._resuming:
            self._resuming.cancel()
        self._resuming = asyncio.get_running_loop().call_later(_RESUME_IN_SECONDS, self._indexer.wake)

    async def _serve(self) -> None:
        server = Server(
            "memory",
            version=__version__,
            instructions=tools.INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
        )
        server.middleware.clear()  # the SDK's own only makes telemetry spans, which nothing here collects
        asyncio.get_running_loop().call_later(_SETTLE_IN_SECONDS, self._settle_in)
        with wire.pipes() as (stdin, stdout):
            async with stdio_server(stdin, stdout) as (incoming, outgoing):
                await serve_either_era(server, incoming, outgoing)

    async def _list_tools(self, _context: _Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in self._offered])

    async def _list_prompts(self, _context: _Context, _params: object) -> types.ListPromptsResult:
        place = types.PromptArgument(name="active_file", description="Default: the launch folder.", required=False)
        prompts = [
            types.Prompt(name=name, description=about, arguments=[place]) for name, about in tools.PROMPTS.items()
        ]
        return types.ListPromptsResult(prompts=prompts)

    async def _get_prompt(self, _context: _Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        try:
            if params.name not in tools.PROMPTS:
                raise WrongCall(f"There is no such prompt. Ask for one of {', '.join(tools.PROMPTS)}.")
            active_file = (params.arguments or {}).get("active_file")
            text = await self._worker.run(lambda: self._memories.prompt(params.name, active_file))
        except UserError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        self._resume_indexing()
        return types.GetPromptResult(
            messages=[types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))]
        )

    async def _call_tool(self, context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools.TOOLS:
            offered = ", ".join(tool.name for tool in self._offered)
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. Call one of {offered}.")
        failed = True
        try:
            text = await self._worker.run(lambda: self._answer(context, params.name, params.arguments or {}))
            failed = False
        except UserError as error:
            text = str(error)
        except Exception:
            _log.exception("%s failed", params.name)
            text = "mcp-memory met a fault of its own. The server's log has the details."
        self._resume_indexing()
        text = text.encode("utf-8", "replace").decode()
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    def _answer(self, context: _Context, name: str, given: dict[str, Any]) -> str:
        arguments = tools.TOOLS[name].parse(given)
        if name == tools.SEARCH.name:
            return self._memories.search(**arguments)
        if name == tools.GET.name:
            return self._memories.get(**arguments)
        if self._read_only:
            raise NotSaved("this server runs with --read-only. Tell the user what you learned instead.")
        client = context.session.client_params
        active_file = arguments.pop("active_file")
        proposal = Proposal(**arguments, client=client.client_info.name if client else None)
        return self._memories.propose(active_file, proposal)


def _collect_what_imports_left() -> None:
    """`serve` froze it with all else, since a collection would have delayed the first answer."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _described(tool: tools.Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=False,
        idempotent_hint=tool.read_only,
        open_world_hint=False,
    )
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema=tool.schema(),
        annotations=hints,
        _meta={"anthropic/alwaysLoad": True},
    )
