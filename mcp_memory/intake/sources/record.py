"""What each kind of source is given, and what it gives back."""

import os
import re
from collections.abc import Callable, Iterable

from mcp_memory.errors import Problem
from mcp_memory.notes.record import Kind
from mcp_memory.text.dates import parse_day
from mcp_memory.tuples import NamedTuple

TITLE_CHARS = 120
_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d")


class SourceFile(NamedTuple):
    source: str  # the kind and the file, without a path of this machine
    location: str
    text: str
    path: str | None  # from the repository's root, if it lies inside
    siblings: frozenset[str]  # the other files that are read with it, by their locations

    @property
    def stem(self) -> str:
        return os.path.splitext(os.path.basename(self.location))[0]


class ForeignMemory(NamedTuple):
    title: str
    body: str
    kind: Kind = Kind.FACT
    day: str | None = None
    symptom: str | None = None
    lines: tuple[int, int] | None = None  # none if it is the whole file
    about: tuple[str, ...] = ()  # the paths or modules that its source says it concerns
    is_from_an_assistant: bool = False
    facts: tuple[str, ...] = ()  # the statements in its body, if each can stand alone
    headings: tuple[str, ...] = ()  # those that it stands under
    whole: str = ""  # the text before it was shortened


class Omission(NamedTuple):
    """Something that is left out on purpose."""

    reason: str
    title: str | None = None  # none if it is the whole file
    text: str = ""


Found = ForeignMemory | Omission | Problem


class SourceListing(NamedTuple):
    folder: str
    names: list[str]
    left_out: tuple[str, ...] = ()


class Reader(NamedTuple):
    files_in: Callable[[str], SourceListing]
    read: Callable[[SourceFile], Iterable[Found]]


def names_below(folder: str) -> list[str]:
    """All files but those that are hidden or installed, with `/` between folders."""
    found = []
    for here, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        found += [os.path.relpath(os.path.join(here, name), folder) for name in names if not name.startswith(".")]
    return sorted(name.replace(os.sep, "/") for name in found)


def listing(folder: str, names: list[str], is_read: Callable[[str], bool]) -> SourceListing:
    return SourceListing(folder, list(filter(is_read, names)), tuple(name for name in names if not is_read(name)))


def day_in(text: str) -> str | None:
    found = _DAY.search(text)
    try:
        return parse_day(found[0]) if found else None
    except ValueError:
        return None


def as_title(text: str, limit: int = TITLE_CHARS) -> str:
    text = " ".join(text.replace("**", "").split())
    if len(text) <= limit:
        return text
    return text[:limit].rsplit(" ", 1)[0].rstrip(" -\u2013\u2014") + "…"
