"""Lines of code as pieces of text, each of one kind. The pieces of a line always add up to that line."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

from mcp_memory.text.differences import Mark
from mcp_memory.tuples import NamedTuple

# Pygments is slow on large or minified text, and the page's server does one thing at a time.
_MOST_CHARS = 200_000
_LONGEST_LINE = 2_000
# The first that fits is taken. The page has a colour for each.
_KINDS = (
    (token.Comment.Preproc, "keyword"),
    (token.Comment, "comment"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.String, "string"),
    (token.Number, "literal"),
    (token.Name.Builtin, "literal"),
    (token.Name.Function, "name"),
    (token.Name.Class, "name"),
    (token.Name.Decorator, "name"),
    (token.Name.Tag, "name"),
    (token.Name.Attribute, "name"),
    (token.Generic.Heading, "name"),
)


class Piece(NamedTuple):
    text: str
    kind: str = ""
    is_changed: bool = False


@lru_cache(maxsize=256)
def lexer_for_file(path: str) -> Lexer | None:
    try:
        return lexers.get_lexer_for_filename(path.rpartition("/")[2])
    except ClassNotFound:
        return None


@lru_cache(maxsize=256)
def lexer_named(language: str) -> Lexer | None:
    try:
        return lexers.get_lexer_by_name(language)
    except ClassNotFound:
        return None


def by_number(lexer: Lexer | None, file: Sequence[str], numbers: Sequence[int]) -> dict[int, list[Piece]]:
    """Some lines of a file, in rising order. It is read from its start if possible, as they may lie in a string."""
    if not numbers:
        return {}
    first, last = 1, numbers[-1]
    if sum(map(len, file[:last])) > _MOST_CHARS:
        first = numbers[0]
    lines = highlighted(lexer, file[first - 1 : last])
    return {number: lines[number - first] for number in numbers}


def highlighted(lexer: Lexer | None, lines: Sequence[str]) -> list[list[Piece]]:
    readable = [line if len(line) <= _LONGEST_LINE else "" for line in lines]
    plain = [[Piece(line)] for line in lines]
    if lexer is None or sum(map(len, readable)) > _MOST_CHARS:
        return plain
    for position, pieces in enumerate(_lexed(lexer, readable)[: len(lines)]):
        # Some lexers drop or change text.
        if "".join(piece.text for piece in pieces) == lines[position]:
            plain[position] = pieces
    return plain


def _lexed(lexer: Lexer, lines: list[str]) -> list[list[Piece]]:
    found: list[list[Piece]] = [[]]
    for _, token_type, text in lexer.get_tokens_unprocessed("\n".join(lines) + "\n"):
        kind = _kind_of(token_type)
        first, *rest = text.split("\n")
        _extend(found[-1], first, kind)
        for part in rest:
            found.append([])
            _extend(found[-1], part, kind)
    return found


@cache
def _kind_of(token_type: "token._TokenType") -> str:
    return next((kind for family, kind in _KINDS if family in token_type.split()), "")


def _extend(line: list[Piece], text: str, kind: str) -> None:
    if line and line[-1].kind == kind:
        text = line.pop().text + text
    if text:
        line.append(Piece(text, kind))


def with_marks(pieces: list[Piece], marks: Sequence[Mark]) -> list[Piece]:
    """Splits pieces where a mark starts or stops."""
    edges = [edge for mark in marks for edge in mark]
    found = []
    offset = 0
    for piece in pieces:
        end = offset + len(piece.text)
        cuts = [offset, *(edge for edge in edges if offset < edge < end), end]
        for start, stop in pairwise(cuts):
            is_changed = any(mark_start <= start < mark_stop for mark_start, mark_stop in marks)
            found.append(Piece(piece.text[start - offset : stop - offset], piece.kind, is_changed))
        offset = end
    return found
