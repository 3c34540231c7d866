"""Reading JSON, and editing it in place so that its comments, order and layout survive."""

import json
import math
import re
from typing import Any

from mcp_memory.errors import ProblemCode, Unreadable
from mcp_memory.tuples import NamedTuple

Path = tuple[str | int, ...]

# Space and comments match too, but outside the group.
_TOKEN = re.compile(r'(?s)(?:\s+|//[^\n]*|/\*.*?\*/)++|(?P<token>"(?:\\.|[^"\\\n])*+"|[\w.+-]+|.)')
_INDENTED_KEY = re.compile(r'(?m)^(?P<indent>[ \t]+)"')
_DEFAULT_INDENT = "  "
_MAX_NESTING = 100
MAX_VALUES = 10_000


class _Node(NamedTuple):
    start: int  # of its key, if it has one
    end: int
    value: Any
    children: "dict[str | int, _Node]"
    comma: int | None = None  # the position of the comma that follows it


class _Parser:
    def __init__(self, text: str, max_values: float = math.inf) -> None:
        self._max_values = max_values
        self._text = text
        self._tokens = (found for found in _TOKEN.finditer(text) if found["token"])
        self._ahead = next(self._tokens, None)
        self._values = 0

    def whole(self) -> _Node:
        node = self._value(depth=0)
        if self._ahead or not isinstance(node.value, dict):
            raise self._fault()
        return node

    def _value(self, depth: int) -> _Node:
        self._values += 1
        if self._values > self._max_values:
            cause = f"has more than the limit of {self._max_values:,} values"
            raise Unreadable(cause, "shorten it", self._line(), ProblemCode.TOO_LARGE)
        if depth > _MAX_NESTING:
            cause = f"is nested past the limit of {_MAX_NESTING} levels"
            raise Unreadable(cause, "flatten it", self._line(), ProblemCode.TOO_LARGE)
        if self._sees("{"):
            return self._object(depth)
        if self._sees("["):
            return self._list(depth)
        return self._scalar()

    def _object(self, depth: int) -> _Node:
        opening = self._take("{")
        children: dict[str | int, _Node] = {}
        while not self._sees("}"):
            key = self._scalar(starting_with='"')
            self._take(":")
            child = self._value(depth + 1)
            comma = self._comma_unless("}")
            children.pop(key.value, None)  # of two with one name, the later counts
            children[key.value] = child._replace(start=key.start, comma=comma)
        closing = self._take("}")
        value = {name: child.value for name, child in children.items()}
        return _Node(opening.start(), closing.end(), value, children)

    def _list(self, depth: int) -> _Node:
        opening = self._take("[")
        children: dict[str | int, _Node] = {}
        while not self._sees("]"):
            child = self._value(depth + 1)
            comma = self._comma_unless("]")
            children[len(children)] = child._replace(comma=comma)
        closing = self._take("]")
        value = [child.value for child in children.values()]
        return _Node(opening.start(), closing.end(), value, children)

    def _scalar(self, starting_with: str = "") -> _Node:
        token = self._take(starting_with)
        try:
            value = json.loads(token[0])
        except ValueError:
            raise self._fault() from None
        return _Node(token.start(), token.end(), value, children={})

    def _comma_unless(self, closing: str) -> int | None:
        if self._sees(closing):
            return None
        return self._take(",").start()

    def _sees(self, text: str) -> bool:
        return self._ahead is not None and self._ahead[0] == text

    def _take(self, starting_with: str) -> re.Match[str]:
        token = self._ahead
        if token is None or not token[0].startswith(starting_with):
            raise self._fault()
        self._ahead = next(self._tokens, None)
        return token

    def _fault(self) -> Unreadable:
        return Unreadable("is not valid JSON", "correct it", self._line())

    def _line(self) -> int:
        position = len(self._text)
        if self._ahead:
            position = self._ahead.start()
        return self._text.count("\n", 0, position) + 1


def load(text: str, max_values: float = MAX_VALUES) -> dict[str, Any]:
    return dict(_Parser(text, max_values).whole().value)


def added(text: str, path: Path, key: str | None, value: Any) -> str:
    """`text` with a new last member in the object at `path`, or without `key` a new last item in the list."""
    container = _node_at(text, path)
    entry = _laid_out(text, container, key, value)
    closing_bracket = container.end - 1
    position = _before_space(text, closing_bracket)

    if not container.children:
        if "\n" not in text[position:closing_bracket]:
            entry += "\n" + _margin(text, container.start)
        return _inserted(text, position, entry)

    last = list(container.children.values())[-1]
    has_trailing_comma = last.comma is not None
    if has_trailing_comma:
        return _inserted(text, position, entry + ",")
    text = _inserted(text, position, entry)
    return _inserted(text, last.end, ",")


def removed(text: str, path: Path) -> str:
    """The inverse of `added`."""
    container = _node_at(text, path[:-1])
    node = container.children[path[-1]]
    start = _before_space(text, node.start)
    end = node.end
    if node.comma is not None:
        end = node.comma + 1

    # Joining what follows to a line that ends in a comment would comment it out.
    if "//" in _line_before(text, start) and not text.startswith("\n", end):
        start = node.start
    # A container that is left with nothing but space closes up.
    closing_bracket = container.end - 1
    if len(container.children) == 1 and text[start - 1] in "[{" and not text[end:closing_bracket].strip():
        end = closing_bracket
    text = text[:start] + text[end:]

    if node.comma is not None:
        return text
    # It was the last, so the comma before it would now trail.
    earlier = [sibling for sibling in container.children.values() if sibling.end < node.start]
    if not earlier or earlier[-1].comma is None:
        return text
    comma = earlier[-1].comma
    return text[:comma] + text[comma + 1 :]


def _node_at(text: str, path: Path) -> _Node:
    node = _Parser(text).whole()
    for step in path:
        node = node.children[step]
    return node


def _laid_out(text: str, container: _Node, key: str | None, value: Any) -> str:
    """A new entry in the layout of its container, with the space that comes before it."""
    label = ""
    if key:
        label = f"{json.dumps(key)}: "
    is_on_one_line = "\n" not in text[container.start : container.end]
    if container.children and is_on_one_line:
        return f" {label}{json.dumps(value)}"

    indent = _indent_unit(text)
    margin = _margin(text, container.start) + indent
    entry = f"\n{label}{json.dumps(value, indent=indent)}"
    return entry.replace("\n", f"\n{margin}")


def _indent_unit(text: str) -> str:
    found = _INDENTED_KEY.search(text)
    if not found:
        return _DEFAULT_INDENT
    return found["indent"]


def _margin(text: str, position: int) -> str:
    """The space that starts the line of `position`."""
    line = _line_before(text, position)
    return line.removesuffix(line.lstrip())


def _line_before(text: str, position: int) -> str:
    line_start = text.rfind("\n", 0, position) + 1
    return text[line_start:position]


def _before_space(text: str, position: int) -> int:
    """Where the space that leads up to `position` starts."""
    return len(text[:position].rstrip())


def _inserted(text: str, position: int, new: str) -> str:
    return text[:position] + new + text[position:]
