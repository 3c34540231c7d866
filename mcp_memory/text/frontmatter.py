"""Finding the `---` block at the top of a Markdown file."""

import re

from mcp_memory.errors import ProblemCode, Unreadable
from mcp_memory.tuples import NamedTuple

MAX_HEAD_CHARS = 32_000

_OPENING = re.compile(r"(?:[ \t]*+\n)*+[ \t]*-{3,}[ \t]*\n")
_CLOSING = re.compile(r"(?m)^(?:-{3,}|\.\.\.)[ \t]*$\n?")


class Parts(NamedTuple):
    head: str
    head_line: int  # of the first line after the opening `---`
    body: str
    body_line: int
    closed: bool = True

    def check_size(self) -> None:
        """Raises `Unreadable`. Frontmatter costs far more to read than a body of the same length."""
        if len(self.head) > MAX_HEAD_CHARS:
            cause = f"has frontmatter longer than the limit of {MAX_HEAD_CHARS:,} characters"
            raise Unreadable(cause, "shorten it", self.head_line, ProblemCode.TOO_LARGE)


def split(text: str) -> Parts | None:
    """The frontmatter and body of text with LF line ends, or None if it does not open with `---`."""
    opening = _OPENING.match(text)
    if not opening:
        return None
    head_line = opening[0].count("\n") + 1

    closing = _CLOSING.search(text, opening.end())
    if not closing:
        rest = text[opening.end() :]
        return Parts(head=rest, head_line=head_line, body="", body_line=head_line, closed=False)

    head = text[opening.end() : closing.start()]
    body = text[closing.end() :]
    closing_line = head_line + head.count("\n")
    return Parts(head, head_line, body, body_line=closing_line + 1)
