"""Writing a note file, and changing one without disturbing what a person put in it."""

import math
import re
from collections.abc import Iterable
from typing import Any

import yaml

from mcp_memory.disk import files
from mcp_memory.errors import NotSaved
from mcp_memory.notes import yaml_head
from mcp_memory.notes.fields import FRONTMATTER
from mcp_memory.notes.record import FORMAT, Note
from mcp_memory.text import frontmatter

_KEYS = [field.name for field in FRONTMATTER]
# What a file may leave unstated, with the changes that would then make it drift.
_DERIVED_FROM = {"id": {"scope", "approved"}, "title": {"body", "approved"}, "created": {"approved"}}
# Added below the status, and not at the end, so that git can merge them with an edit from another branch.
_ABOUT_THE_STATUS = ("reason", "status_by")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NEEDS_NO_QUOTES = re.compile(r"[^\W\d][\w./-]*(?: [\w./()'-]+)*")
_RESERVED = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_LINE_END_ONLY_TO_YAML = re.compile("[\x85\u2028\u2029]")
_END_OF_LINE = 10**9


def render(note: Note) -> bytes:
    return f"---\nformat: {FORMAT}\n{_entries(note, _KEYS)}---\n{note.body}\n".encode()


def mapping(values: dict[str, Any]) -> str:
    """YAML in the style of a note's frontmatter."""
    return "".join(_entry(key, value) for key, value in values.items())


def rewrite(data: bytes, old: Note, new: Note) -> bytes:
    """`data`, which holds `old`, changed to hold `new`. Other keys, comments and line ends stay."""
    file = _Lines(data)
    parts = frontmatter.split(file.text)
    assert parts is not None
    first, closing = parts.head_line - 1, parts.body_line - 2
    if new.body != old.body:
        file.replace(closing, len(file.lines), f"{file.lines[closing]}\n{new.body}\n")
    root = yaml_head.composed(parts.head)
    assert isinstance(root, yaml.MappingNode)
    present = {key.value: (key, value) for key, value in root.value if isinstance(key, yaml.ScalarNode)}
    changed = [key for key in _KEYS if getattr(old, key) != getattr(new, key)]
    written = _pinned(present, changed) + changed
    if root.flow_style:
        values = yaml_head.plain(root)
        values.update({key: getattr(new, key) for key in written})
        file.replace(first, closing, mapping(values))
        return file.encoded()
    missing = [key for key in written if key not in present]
    replacements = {key: [key] for key in changed if key in present}
    below_status = [key for key in missing if key in _ABOUT_THE_STATUS and "status" in present]
    if below_status:
        replacements["status"] = ["status", *below_status]
    if replacements and _LINE_END_ONLY_TO_YAML.search(parts.head):
        # YAML's line numbers are then not the file's, so the wrong lines would be replaced.
        raise NotSaved("the note's frontmatter holds a line separator (U+0085, U+2028 or U+2029). Remove it.")
    margin = " " * root.start_mark.column
    file.replace(closing, closing, _entries(new, [key for key in missing if key not in below_status], margin))
    # From the bottom up, so that the lines above keep their numbers.
    for key in reversed(present):
        if key in replacements:
            _replace_entry(file, first, *present[key], _entries(new, replacements[key], margin))
    return file.encoded()


class _Lines:
    """A file's lines, each with the line end that it had."""

    def __init__(self, data: bytes) -> None:
        self._mark, self._encoding = files.detect_encoding(data)
        self.text = files.decode(data)
        self.lines = self.text.split("\n")
        ends = re.findall(r"\r\n|\r|\n", data[len(self._mark) :].decode(self._encoding, "replace"))
        self._usual_end: str = max(set(ends), key=ends.count)
        self._rows = [line + end for line, end in zip(self.lines, [*ends, ""], strict=True)]

    def replace(self, start: int, stop: int, text: str) -> None:
        self._rows[start:stop] = [text.replace("\n", self._usual_end)]

    def encoded(self) -> bytes:
        text = "".join(self._rows)
        try:
            return self._mark + text.encode(self._encoding)
        except UnicodeEncodeError:
            return text.encode()


def _pinned(present: Iterable[str], changed: list[str]) -> list[str]:
    stated = {*present, *changed}
    return [key for key, inputs in _DERIVED_FROM.items() if key not in stated and inputs.intersection(changed)]


def _replace_entry(file: _Lines, first: int, key: yaml.Node, value: yaml.Node, entry: str) -> None:
    last, column = _end(value)
    comment = re.match(r"(?:\s*+[\]}])*+(\s++#.*)", yaml_head.yaml_text(file.lines[first + last])[column:])
    if comment:
        entry = entry.replace("\n", comment[1] + "\n", 1)
    file.replace(first + key.start_mark.line, first + last + 1, entry)


def _end(node: yaml.Node) -> tuple[int, int]:
    """The line and column where a value's own text ends. A block's end mark lies at the next key."""
    if isinstance(node, yaml.MappingNode) and not node.flow_style:
        _, last_value = node.value[-1]
        return _end(last_value)
    if isinstance(node, yaml.SequenceNode) and not node.flow_style:
        return _end(node.value[-1])
    mark = node.end_mark
    if isinstance(node, yaml.ScalarNode) and node.style in ("|", ">") and mark.column == 0:
        return mark.line - 1, _END_OF_LINE
    return mark.line, mark.column


def _entries(note: Note, keys: Iterable[str], margin: str = "") -> str:
    return "".join(_entry(key, getattr(note, key), margin) for key in keys)


def _entry(key: str, value: Any, margin: str = "") -> str:
    if value is None or value == ():
        return ""
    if key == "evidence":
        return f"{margin}evidence:\n" + "".join(f"{margin}  - {_flow(cited)}\n" for cited in value)
    return f"{margin}{key}: {_flow(value)}\n"


def _flow(value: Any) -> str:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items() if item is not None) + "}"
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return str(value)
    if _DAY.fullmatch(value) or (_NEEDS_NO_QUOTES.fullmatch(value) and value.lower() not in _RESERVED):
        return str(value)
    return yaml.safe_dump(str(value), default_style='"', allow_unicode=True, width=math.inf).strip()
