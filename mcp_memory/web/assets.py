"""The page's own files, served as they are written."""

import html
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from mcp_memory.tuples import NamedTuple

_STATIC = files("mcp_memory.web") / "static"
_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript"}


class Asset(NamedTuple):
    text: str
    media_type: str


def assets() -> dict[str, Asset]:
    """By path. Requests are looked up here, so none can name another file."""
    return dict(_below(_STATIC, ""))


def _below(folder: Traversable, prefix: str) -> Iterator[tuple[str, Asset]]:
    for child in folder.iterdir():
        if child.is_dir():
            yield from _below(child, f"{prefix}{child.name}/")
        elif media_type := _MEDIA_TYPES.get(child.name.rpartition(".")[2]):
            yield prefix + child.name, Asset(child.read_text(encoding="utf-8"), media_type)


def page(repository: str, assets_at: str) -> str:
    template = (_STATIC / "page.html").read_text(encoding="utf-8")
    return template.format(repository=html.escape(repository), assets=assets_at)
