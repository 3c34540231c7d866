"""Markdown as a tree of plain elements.

A person approves the source, which is what agents read, so rendering may drop only punctuation that is markup.
A node is a text, or has a `tag` and `children`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from mcp_memory.text.characters import spelled_out
from mcp_memory.web.rendering import highlighting

Node = str | dict[str, Any]

_WEB_ADDRESS = re.compile(r"(?i)https?://[^\s/]")
_MARKUP = re.compile(r"""[\s#*_+=>`~|:\[\]()<"'.-]""")
_ENDS_IN_A_WORD = re.compile(r"""[^\s(\["']\Z""")
_GOES_ON_AS_A_WORD = re.compile(r"\.?[\w/*]")


class _Parser(MarkdownIt):
    """Addresses stay as they are written. A link to anything but the web stays text."""

    def validateLink(self, url: str) -> bool:
        return bool(_WEB_ADDRESS.match(url))

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


# What is switched off stays text: HTML with its comments, images, definitions of links, and entities.
# Without `text_join`, an escaped character still has its backslash.
_PARSER = _Parser("commonmark", {"html": False}).enable("table").disable(["image", "reference", "entity", "text_join"])


def tree(source: str) -> list[Node] | None:
    """None if rendering would lose some of the text, as it does of a table's row with too many cells."""
    source = spelled_out(source)
    nodes = _all(SyntaxTreeNode(_PARSER.parse(source)).children)
    shown = iter("".join(_texts(nodes)))
    # Each `in` moves on through what is shown, so the order counts too.
    if all(character in shown for character in _MARKUP.sub("", source)):
        return nodes
    return None


def _texts(nodes: Sequence[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            yield str(node.get("value", ""))
            yield from _texts(node["children"])


def _element(tag: str, children: Sequence[Node] = (), **properties: object) -> Node:
    return {"tag": tag, "children": children, **properties}


def _all(nodes: Sequence[SyntaxTreeNode]) -> list[Node]:
    return [made for node in nodes for made in _converted(node)]


def _converted(node: SyntaxTreeNode) -> list[Node]:
    match node.type:
        case "text":
            return [node.content]
        case "text_special":
            return [node.markup]
        case "softbreak" | "hardbreak":
            return [_element("br")]
        case "code_inline":
            return [_element("code", [node.content])]
        case "fence" | "code_block":
            return _code_block(node.info.strip(), node.content)
        case "link":
            return _link(node)
        case "em" | "strong" if _may_be_code(node):
            return [node.markup, *_all(node.children), node.markup]
        case "heading":
            # One level, below the page's own headings.
            return [_element("h5", _all(node.children))]
        case "list_item" if node.info:
            return [_element("li", _all(node.children), value=int(node.info))]
    if node.type == "inline" or node.hidden:
        return _all(node.children)
    return [_element(node.tag, _all(node.children))]


def _may_be_code(emphasis: SyntaxTreeNode) -> bool:
    """As in `__init__.py`, `2*n*m` and `src/**/*.py`, whose marks are part of what is said."""
    before, after = emphasis.previous_sibling, emphasis.next_sibling
    if emphasis.markup == "__":
        return True
    if before and before.type == "text" and _ENDS_IN_A_WORD.search(before.content):
        return True
    if after and after.type == "text" and _GOES_ON_AS_A_WORD.match(after.content):
        return True
    return "".join(_texts(_all(emphasis.children))).startswith((".", "/"))


def _link(node: SyntaxTreeNode) -> list[Node]:
    """Only the address itself can be clicked. Entities in it have been decoded, so it is spelled out again."""
    address = _element("a", [spelled_out(str(node.attrs["href"]))])
    if node.markup == "autolink":
        return [address]
    title: list[Node] = []
    if "title" in node.attrs:
        title = [spelled_out(f' "{node.attrs["title"]}"')]
    return [*_all(node.children), " (", address, *title, ")"]


def _code_block(caption: str, code: str) -> list[Node]:
    lexer = highlighting.lexer_named(caption.partition(" ")[0])
    children: list[Node] = []
    if caption:
        children.append(_element("small", [caption]))
    for line in highlighting.highlighted(lexer, code.removesuffix("\n").split("\n")):
        children += [_element("span", [piece.text], kind=piece.kind) for piece in line]
        children.append("\n")
    return [_element("pre", children)]
