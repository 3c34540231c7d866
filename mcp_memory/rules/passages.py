"""One Markdown text: its passages, its prose and its `@path` imports."""

import re
from collections.abc import Iterator

from markdown_it.tree import SyntaxTreeNode

from mcp_memory.rules import markdown, splitting
from mcp_memory.rules.record import Passage
from mcp_memory.rules.splitting import Lines
from mcp_memory.tuples import NamedTuple

# An `@` at the start of a word, which may be in bold or italics. A space in the path is escaped.
_MENTION = re.compile(r"(?:^|(?<=\s))[*_]{0,2}@(?P<path>(?:\\ |[^\s\0])+)")
_PUNCTUATION = ".,;:!?)*"
# A fragment, or punctuation of the scripts that put no space after it.
_END_OF_PATH = re.compile(r"[#\u3001\u3002\uff01\uff09\uff0c\uff1a\uff1b\uff1f]")
_REST_OF_A_NAME = re.compile(r"(?: [^\s@\0]{1,80}?){1,6}?\.(?:mdc?|markdown|txt)\b")


class Mention(NamedTuple):
    """An `@path` outside code and comments."""

    path: str
    line: int
    word: str  # all that follows the `@`, as written
    longer_path: str | None  # if the next words may be the rest of a name with spaces


class Document:
    """One Markdown text, parsed once. Raises `Unreadable` for one that is too intricate."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self._first_line = first_line
        self._may_import = "@" in text
        self._tokens, self._definitions = markdown.parse(text)
        self._lines = Lines(self._without_block_comments(text))

    def _without_block_comments(self, text: str) -> list[str]:
        # Clients hide block comments from the model, so people keep remarks for each other there.
        lines = text.split("\n")
        for token in self._tokens:
            if token.type == "html_block" and token.map and token.content.lstrip().startswith("<!--"):
                start, stop = token.map
                block = "\n".join(lines[start:stop])
                lines[start:stop] = markdown.without_comments(block).split("\n")
        return lines

    def lines(self, first: int, last: int) -> tuple[int, int, str]:
        """The text between two lines, with the lines on which it really starts and ends."""
        offset = self._first_line
        start = max(0, first - offset)
        stop = min(last + 1 - offset, len(self._lines))
        start, stop = self._lines.trimmed(start, stop)
        return start + offset, stop - 1 + offset, self._lines.text(start, stop)

    def prose(self, with_code: bool = False) -> Iterator[tuple[str, int]]:
        """Each run of text outside code blocks, with its first line. Comments and code spans are masked."""
        for token in self._tokens:
            if token.type != "inline" or not token.map:
                continue
            line = self._first_line + token.map[0]
            if with_code:
                yield markdown.mask_comments(token.content), line
            else:
                yield markdown.mask_comments_and_code(token.content), line

    def link_definitions(self) -> list[tuple[str, int]]:
        """The target of each `[label]: target`, with its line."""
        links = self._definitions.values()
        return [(link["href"], self._first_line + link["map"][0]) for link in links]

    def imports(self) -> list[tuple[str, int]]:
        """The path and line of each mention."""
        return [(mention.path, mention.line) for mention in self.mentions()]

    def mentions(self) -> list[Mention]:
        if not self._may_import:
            return []
        mentions = []
        for text, first_line in self.prose():
            for found, line in markdown.matches_with_lines(_MENTION, text, first_line):
                unescaped = found["path"].replace("\\ ", " ")
                path = _END_OF_PATH.split(unescaped, maxsplit=1)[0].rstrip(_PUNCTUATION)
                longer_path = None
                if rest := _REST_OF_A_NAME.match(text, found.end()):
                    longer_path = unescaped + rest[0]
                if path:
                    mentions.append(Mention(path, line, found["path"], longer_path))
        return mentions

    def passages(self) -> tuple[Passage, ...]:
        """Every line of text lands in exactly one passage, or in the heading path of some."""
        nodes = SyntaxTreeNode(self._tokens).children
        return tuple(splitting.split(nodes, self._lines, self._first_line))
