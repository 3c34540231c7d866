"""Serving the page on loopback, to the one browser that has this launch's token."""

import contextlib
import os
import secrets
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from mcp_memory.curator import Curator
from mcp_memory.errors import Refusal, UserError
from mcp_memory.memory import Memory
from mcp_memory.repo.repo import Repo
from mcp_memory.web import assets
from mcp_memory.web.api import Api

_HOST = "127.0.0.1"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def build(api: Api, port: int, token: str) -> Starlette:
    hosts = (f"{_HOST}:{port}", f"localhost:{port}")
    # A script cannot add a header to its imports, so there the token is part of the path.
    assets_at = f"/static/{token}"
    own_files = {f"{assets_at}/{path}": asset for path, asset in assets.assets().items()}

    def is_trusted(request: Request) -> bool:
        host = request.headers.get("host")
        is_own = host in hosts and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        return is_own and secrets.compare_digest(_token_of(request).encode("utf-8", "replace"), token.encode())

    # One handler, on the event loop: no route can skip the check, and no two calls share an index.
    async def handle(request: Request) -> Response:
        path = _path_of(request)
        if not is_trusted(request):
            return _json({"error": "Refused. Open the address that `mcp-memory ui` printed."}, 403)
        if path == "/":
            return HTMLResponse(assets.page(api.name, assets_at), headers=_HEADERS)
        if asset := own_files.get(path):
            return Response(asset.text, headers=_HEADERS, media_type=asset.media_type)
        return await _answer(api, request)

    return Starlette(routes=[Route("/{path:path}", handle, methods=["GET", "POST"])])


def _path_of(request: Request) -> str:
    return f"/{request.path_params['path']}"


def _token_of(request: Request) -> str:
    path = _path_of(request)
    if path == "/":
        return request.query_params.get("token", "")
    if path.startswith("/static/"):
        return path.split("/")[2]
    return request.headers.get("x-token", "")


async def _answer(api: Api, request: Request) -> Response:
    name = _path_of(request).removeprefix("/api/")
    try:
        if request.method == "POST" and (action := api.actions.get(name)):
            return _json(action(await request.body()))
        if request.method == "GET" and (view := api.views.get(name)):
            return _json(view(dict(request.query_params)))
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
        return _json({"error": "; ".join(faults)}, 400)
    except UserError as error:
        return _json({"error": str(error)}, 409 if isinstance(error, Refusal) else 400)
    return _json({"error": "There is no such page."}, 404)


def _json(data: dict[str, Any], status: int = 200) -> Response:
    return JSONResponse(data, status, _HEADERS)


def serve(repo: Repo, port: int, announce: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise Refusal(f"Port {port} cannot be used ({error.strerror}). Choose another, or leave --port out.") from None
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    curator = Curator(repo)
    memory = Memory(repo, counts_recalls=False)
    api = Api(os.path.basename(repo.root), curator, memory)
    with listener, contextlib.closing(curator), contextlib.closing(memory), contextlib.suppress(KeyboardInterrupt):
        announce(f"http://{_HOST}:{port}/?token={token}")
        config = uvicorn.Config(build(api, port, token), log_level="warning", access_log=False, ws="none")
        uvicorn.Server(config).run([listener])
