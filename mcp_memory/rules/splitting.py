"""Splitting Markdown into passages that make sense alone.

Lines here are counted from 0, and a range runs from `start` up to, but not including, `stop`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, zip_longest

from markdown_it.tree import SyntaxTreeNode

from mcp_memory.rules.record import Passage
from mcp_memory.tuples import NamedTuple

PASSAGE_CHARS = 450
_LEAD_CHARS = 240
_TABLE_HEADER_LINES = 2
_CODE = ("fence", "code_block")
_CONTAINERS = ("bullet_list", "ordered_list", "list_item", "blockquote")
_COLONS = (":", "\uff1a")
_ENDS_A_SENTENCE = re.compile(r"[.!?>。][*_)`]*\s*$")


class Lines:
    """A text's lines, measured once."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._chars_before = [0, *accumulate(map(len, lines))]

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, number: int) -> str:
        return self._lines[number]

    def trimmed(self, start: int, stop: int) -> tuple[int, int]:
        """The range without the blank lines at its ends."""
        while start < stop and not self._lines[start].strip():
            start += 1
        while stop > start and not self._lines[stop - 1].strip():
            stop -= 1
        return start, stop

    def text(self, start: int, stop: int) -> str:
        return "\n".join(line.rstrip() for line in self._lines[start:stop])

    def size(self, start: int, stop: int) -> int:
        count = len(self._lines)
        return self._chars_before[min(stop, count)] - self._chars_before[min(start, count)]


class _Block(NamedTuple):
    """Lines that stay together."""

    start: int
    stop: int
    lead: str = ""


@dataclass
class _Section:
    """A heading and what stands under it. The text above the first heading is a section of level 0."""

    level: int
    headings: tuple[str, ...]
    start: int
    body_start: int
    body_stop: int  # at the next heading of any level
    stop: int  # after its subsections
    nodes: list[SyntaxTreeNode] = field(default_factory=list)


def split(nodes: list[SyntaxTreeNode], lines: Lines, first_line: int) -> Iterator[Passage]:
    """The passages of a text whose top-level blocks are `nodes`, numbered from `first_line`."""
    for section in _sections(nodes, len(lines)):
        headings = section.headings
        blocks = _packed(lines, section.nodes, section.body_start, section.body_stop)
        if not blocks and section.stop == section.body_stop:
            # A heading with nothing under it can be a rule in itself.
            headings = headings[:-1]
            blocks = _packed(lines, [], section.start, section.stop)
        section_start, section_stop = lines.trimmed(section.start, section.stop)
        for block in blocks:
            yield Passage(
                start=first_line + block.start,
                end=first_line + block.stop - 1,
                headings=headings,
                text=lines.text(block.start, block.stop),
                section_start=first_line + section_start,
                section_end=first_line + section_stop - 1,
                lead=block.lead,
                goes_on=block is not blocks[-1],
            )


def _sections(nodes: list[SyntaxTreeNode], line_count: int) -> list[_Section]:
    preamble = _Section(level=0, headings=(), start=0, body_start=0, body_stop=line_count, stop=line_count)
    sections = [preamble]
    enclosing: list[_Section] = []
    for node in nodes:
        if node.type != "heading":
            sections[-1].nodes.append(node)
            continue
        level = int(node.tag.removeprefix("h"))
        start, body_start = _span(node)
        sections[-1].body_stop = start
        while enclosing and enclosing[-1].level >= level:
            enclosing.pop().stop = start

        above = enclosing[-1].headings if enclosing else ()
        title = " ".join(node.children[0].content.split())
        section = _Section(level, (*above, title), start, body_start, body_stop=line_count, stop=line_count)
        sections.append(section)
        enclosing.append(section)
    preamble.stop = preamble.body_stop
    return sections


def _packed(lines: Lines, nodes: list[SyntaxTreeNode], start: int, stop: int) -> list[_Block]:
    """The text in a range, with neighbouring blocks joined for as long as they fit in a passage."""
    blocks = list(_blocks(lines, nodes, "")) or [_Block(start, stop)]
    # Stretch the blocks over the gaps, where the parser keeps link definitions.
    edges = [start, *(block.start for block in blocks[1:]), stop]
    packed: list[_Block] = []
    for block, (block_start, block_stop) in zip(blocks, pairwise(edges), strict=True):
        if packed and lines.size(packed[-1].start, block_stop) <= PASSAGE_CHARS:
            packed[-1] = packed[-1]._replace(stop=block_stop)
        else:
            packed.append(_Block(block_start, block_stop, block.lead))

    with_text = []
    for block in packed:
        block_start, block_stop = lines.trimmed(block.start, block.stop)
        # A horizontal rule says nothing.
        if lines.text(block_start, block_stop).strip("-*_ \n"):
            with_text.append(_Block(block_start, block_stop, block.lead))
    return with_text


def _blocks(lines: Lines, nodes: list[SyntaxTreeNode], lead: str) -> Iterator[_Block]:
    """A paragraph that introduces the next node joins that node's first piece, and leads its other pieces."""
    intro: _Block | None = None
    for node, following in zip_longest(nodes, nodes[1:]):
        if intro:
            first, *rest = _pieces(lines, node, _lead(lead, lines.text(intro.start, intro.stop)))
            yield _Block(intro.start, first.stop, lead)
            yield from rest
            intro = None
            continue
        pieces = list(_pieces(lines, node, lead))
        if len(pieces) == 1 and following is not None and _introduces(lines, node, following):
            intro = pieces[0]
        else:
            yield from pieces


def _pieces(lines: Lines, node: SyntaxTreeNode, lead: str) -> Iterator[_Block]:
    start, stop = _span(node)
    if lines.size(start, stop) <= PASSAGE_CHARS or node.type in _CODE:
        yield _Block(start, stop, lead)
    elif node.type == "table":
        first_row = start + _TABLE_HEADER_LINES
        yield _Block(start, min(first_row + 1, stop), lead)
        header = lines.text(start, first_row)
        for row in range(first_row + 1, stop):
            yield _Block(row, row + 1, header)
    elif node.type in _CONTAINERS and node.children:
        yield from _blocks(lines, node.children, lead)
    else:
        # A long paragraph breaks only where a line ends a sentence.
        piece_start = start
        for line in range(start + 1, stop):
            if _ENDS_A_SENTENCE.search(lines[line - 1]):
                yield _Block(piece_start, line, lead)
                piece_start = line
        yield _Block(piece_start, stop, lead)


def _introduces(lines: Lines, node: SyntaxTreeNode, following: SyntaxTreeNode) -> bool:
    """Whether `node` is a paragraph that gives the next block its meaning, as "Never run:" does."""
    if node.type != "paragraph" or following.type in ("hr", "heading"):
        return False
    paragraph = lines.text(*_span(node))
    if paragraph.rstrip("*_ ").endswith(_COLONS):
        return True
    if following.type == "paragraph":
        return False
    is_in_list_item = following.parent is not None and following.parent.type == "list_item"
    return is_in_list_item or len(paragraph) <= _LEAD_CHARS // 2


def _lead(outer: str, intro: str) -> str:
    """The end of `intro`, below the lead of the enclosing block where both fit."""
    if len(intro) > _LEAD_CHARS:
        whole_words = intro[-_LEAD_CHARS:].partition(" ")[2]
        intro = f"…{whole_words}"
    if outer and len(outer) + len(intro) <= _LEAD_CHARS:
        return f"{outer}\n{intro}"
    return intro


def _span(node: SyntaxTreeNode) -> tuple[int, int]:
    return node.map or (0, 0)
