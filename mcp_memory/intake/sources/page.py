"""A Markdown file as its frontmatter and a tree of sections. Lines count from 0, and a run ends before `stop`."""

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import yaml
from markdown_it.token import Token

from mcp_memory.notes import yaml_head
from mcp_memory.rules import markdown
from mcp_memory.text import frontmatter
from mcp_memory.tuples import NamedTuple

HEADING_LINE = re.compile(r"(?m)^#{1,6} .*")
# A key and its value, for frontmatter that is not YAML: agents seldom quote a colon.
_LOOSE_FIELD = re.compile(r"(?m)^ *([\w-]+): *(?:[>|]-?)?(.*(?:\n +(?![\w-]+:).+)*)")
_HAS_A_NUMBER_SIGN = re.compile(r"\w.* #\w")
_FIELDS_BELOW_TITLE = re.compile(r"\A(\s*# .*\n\s*)---\n((?:[a-z_]+:.*\n(?:[ -] .*\n)*)+)---$", re.MULTILINE)
_RULER = re.compile(r"(?m)^(?:-{3,}|\*{3,})\s*\Z")
_BLANK_LINES = re.compile(r"\n{3,}")
_LATE_FIELDS_CHARS = 4000


class BlockKind(Enum):
    PARAGRAPH = auto()
    BULLET = auto()
    NUMBERED = auto()
    OTHER = auto()  # code, a table or a quotation


class PageBlock(NamedTuple):
    kind: BlockKind
    start: int
    stop: int


@dataclass
class PageSection:
    heading: str
    level: int
    start: int
    body_start: int
    stop: int
    children: list["PageSection"] = field(default_factory=list)

    @property
    def own_stop(self) -> int:
        """Where the text ends that stands before its first subsection."""
        return self.children[0].start if self.children else self.stop

    def walk(self) -> Iterator["PageSection"]:
        yield self
        for child in self.children:
            yield from child.walk()


class SourcePage:
    def __init__(self, text: str) -> None:
        """Raises `Unreadable`."""
        self.fields: dict[str, Any] = {}
        parts = frontmatter.split(text)
        if parts and parts.closed:
            parts.check_size()
            self.fields = _fields(parts.head)
            text = "\n" * (parts.body_line - 1) + parts.body
        elif late := _FIELDS_BELOW_TITLE.match(text[:_LATE_FIELDS_CHARS]):
            self.fields = _fields(late[2])
            text = late[1] + "\n" * (late[2].count("\n") + 1) + text[late.end() :]
        self.lines = text.split("\n")
        self._tokens, _ = markdown.parse(text)
        self._blocks = [PageBlock(kind, *one.map) for one in self._tokens if one.map and (kind := _kind_of(one))]
        self.root = self._tree()
        self.heading_counts = Counter(bare(section.heading) for section in self.root.walk())

    def _tree(self) -> PageSection:
        end = len(self.lines)
        root = PageSection("", 0, 0, 0, end)
        open_sections = [root]
        for token, following in itertools.pairwise(self._tokens):
            if token.type != "heading_open" or token.level or not token.map:
                continue
            start, body_start = token.map
            # A paragraph with a ruler right below it is a heading only by accident.
            if token.markup == "-" and body_start - start > 2:
                continue
            section = PageSection(following.content, int(token.tag[1]), start, body_start, end)
            while open_sections[-1].level >= section.level:
                open_sections.pop().stop = start
            open_sections[-1].children.append(section)
            open_sections.append(section)
        return root

    @property
    def top(self) -> PageSection:
        """The section that the page's one title opens; without one, the whole page."""
        if len(self.root.children) != 1:
            return self.root
        [only] = self.root.children
        return only if only.level == 1 or not self.text(0, only.start) else self.root

    def values(self, *keys: str) -> list[str]:
        found: list[Any] = []
        for key in keys:
            value = self.fields.get(key)
            found += value if isinstance(value, list) else [value]
        return [value.strip() for value in found if isinstance(value, str) and value.strip()]

    def value(self, *keys: str) -> str:
        return next(iter(self.values(*keys)), "")

    def text(self, start: int, stop: int) -> str:
        text = "\n".join(self.lines[start:stop]).strip("\n")
        return _RULER.sub("", _BLANK_LINES.sub("\n\n", text)).rstrip()

    def opening(self, lines: int) -> str:
        return "\n".join(self.text(0, len(self.lines)).split("\n")[:lines])

    def prose(self) -> str:
        """The whole text, with empty lines in place of its blocks of code."""
        lines = list(self.lines)
        for token in self._tokens:
            if token.type in ("fence", "code_block") and token.map:
                start, stop = token.map
                lines[start:stop] = [""] * (stop - start)
        return "\n".join(lines)

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """The first and last line that hold text, counted from 1."""
        filled = [number + 1 for number in range(start, stop) if self.lines[number].strip(" \t-")]
        return (filled[0], filled[-1]) if filled else (start + 1, start + 1)

    def list_items(self, start: int, stop: int) -> list[tuple[int, int]]:
        """Those of the outermost bullet lists. A numbered list is more often the steps of one thing."""
        return [(block.start, block.stop) for block in self.blocks(start, stop) if block.kind == BlockKind.BULLET]

    def blocks(self, start: int, stop: int) -> list[PageBlock]:
        """The outermost ones. Each item of a list is one."""
        first = bisect.bisect_left(self._blocks, start, key=lambda block: block.start)
        last = bisect.bisect_left(self._blocks, stop, key=lambda block: block.start)
        return [block._replace(stop=min(block.stop, stop)) for block in self._blocks[first:last]]


def _kind_of(token: Token) -> BlockKind | None:
    if token.type == "list_item_open" and token.level == 1:
        return BlockKind.BULLET if token.markup in "-*+" else BlockKind.NUMBERED
    if token.level or token.type in ("bullet_list_open", "ordered_list_open", "hr"):
        return None
    return BlockKind.PARAGRAPH if token.type == "paragraph_open" else BlockKind.OTHER


def bare(heading: str) -> str:
    """In lower case, without numbering, marks or emoji."""
    return " ".join(re.findall(r"[^\W\d_]+", heading.lower()))


def spoken(stem: str) -> str:
    words = re.sub(r"[-_]+|(?<=[a-z])(?=[A-Z])", " ", stem).strip()
    return words[:1].upper() + words[1:]


def _fields(head: str) -> dict[str, Any]:
    loose = {key: " ".join(value.split()) for key, value in _LOOSE_FIELD.findall(head)}
    try:
        fields = yaml_head.plain(yaml_head.composed(head))
    except yaml.YAMLError:
        fields = {key: value.strip("\"'") for key, value in loose.items()}
    if not isinstance(fields, dict):
        return {}
    # To YAML, the rest of a line after "PR #12" is a comment.
    fields |= {key: value for key, value in loose.items() if _HAS_A_NUMBER_SIGN.match(value)}
    if isinstance(fields.get("metadata"), dict):
        fields = fields["metadata"] | fields
    return {str(key).lower(): value for key, value in fields.items()}
