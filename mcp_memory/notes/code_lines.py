"""A file's lines of code, without comments or layout, and the short hashes that a citation keeps of them."""

import os
import re
import zlib
from functools import lru_cache

from mcp_memory.notes.line_runs import Span
from mcp_memory.tuples import NamedTuple

MAX_MARKS = 20
_MARK_CHARS = 6
EDGE = "0" * _MARK_CHARS  # stands for the line before the first, and the one after the last
_WRITTEN = r"([0-9a-f]{6})-((?:[0-9a-f]{6}){0,20})-([0-9a-f]{6})"
# Formatters add and drop this punctuation, and swap one kind of quote for the other.
_FORMATTING = re.compile(r"""\"(?P<in_double>[^"\n]*)"|'(?P<in_single>[^'\n]*)'|["',;()]""")
_WORD = re.compile(r"\w+")

_STRING = r""""(?:[^"\\\n]|\\.){0,500}+"|'(?:[^'\\\n]|\\.){0,500}+'"""
_LONG_STRING = r"""\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)"""
_HASH = r"(?<!\S)#.*"
_BLOCK = r"(?<![\w/*])/\*(?s:.*?)(?:\*/|\Z)"
_SLASHES = rf"(?<![:\\])//.*|{_BLOCK}"
_MARKUP = r"<!--(?s:.*?)(?:-->|\Z)"
# For each family of file types: its comments, and the strings in which their signs mean nothing.
_SYNTAX = {
    "py pyi bzl": (rf"#.*|^[ \t]*r?(?:{_LONG_STRING})", f"{_LONG_STRING}|{_STRING}"),
    "sh bash zsh rb pl r ex exs nix ps1 yml yaml toml ini cfg conf mk cmake makefile dockerfile": (_HASH, _STRING),
    "c h cc cpp hpp m mm cs java kt kts scala swift dart rs zig proto gradle jsonc css scss less": (_SLASHES, _STRING),
    "go js jsx mjs cjs ts tsx mts cts": (_SLASHES, rf"{_STRING}|`[^`]*`"),
    "php tf hcl": (rf"{_SLASHES}|(?<!\S)#(?!\[).*", _STRING),
    "sql lua hs elm": (rf"--.*|{_BLOCK}", _STRING),
    "clj cljs el lisp": (";.*", _STRING),
    "html xml vue svelte": (rf"{_MARKUP}|^[ \t]*//.*", _STRING),
}
_SYNTAX_OF = {kind: syntax for kinds, syntax in _SYNTAX.items() for kind in kinds.split()}


class Line(NamedTuple):
    number: int
    mark: str
    text: str


class Marks(NamedTuple):
    """Of the cited lines of code, or an even sample of them, and of the line on each side."""

    before: str
    inside: tuple[str, ...]
    after: str

    def __str__(self) -> str:
        return f"{self.before}-{''.join(self.inside)}-{self.after}"

    @classmethod
    def parse(cls, written: str | None) -> "Marks | None":
        parts = re.fullmatch(_WRITTEN, written or "")
        if parts is None:
            return None
        return cls(parts[1], tuple(re.findall("." * _MARK_CHARS, parts[2])), parts[3])

    def sampled(self) -> "Marks":
        if len(self.inside) <= MAX_MARKS:
            return self
        step = (len(self.inside) - 1) / (MAX_MARKS - 1)
        return self._replace(inside=tuple(self.inside[round(n * step)] for n in range(MAX_MARKS)))


def marks_of(path: str, text: str, span: Span | None) -> Marks:
    lines = code_lines(path, text)
    if span is None:
        return Marks(EDGE, tuple(line.mark for line in lines), EDGE)
    before = [EDGE, *(line.mark for line in lines if line.number < span[0])]
    after = [*(line.mark for line in lines if line.number > span[1]), EDGE]
    return Marks(before[-1], tuple(line.mark for line in within(lines, span)), after[0])


def within(lines: list[Line], span: Span) -> list[Line]:
    return [line for line in lines if span[0] <= line.number <= span[1]]


@lru_cache(maxsize=64)
def code_lines(path: str, text: str) -> list[Line]:
    """Those that hold a word outside comments. A lone bracket says nothing about where code went."""
    found = []
    for number, line in enumerate(_without_comments(path, text).split("\n"), 1):
        if _WORD.search(line):
            checksum = zlib.crc32(bare(line).encode("utf-8", "replace"))
            found.append(Line(number, f"{checksum:08x}"[:_MARK_CHARS], line.strip()))
    return found


def words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def bare(text: str) -> str:
    """`text` without what a formatter may change."""
    return "".join(_FORMATTING.sub(_inside_quotes, text).split())


def _inside_quotes(formatting: re.Match[str]) -> str:
    return formatting["in_double"] or formatting["in_single"] or ""


def _without_comments(path: str, text: str) -> str:
    """Every line keeps its number. In a file of an unknown type, all is code."""
    kind = os.path.basename(path).rpartition(".")[2].lower()
    if kind not in _SYNTAX_OF:
        return text
    comment, string = _SYNTAX_OF[kind]
    return re.sub(f"(?m)(?P<comment>{comment})|{string}", _emptied_if_a_comment, text)


def _emptied_if_a_comment(found: re.Match[str]) -> str:
    if found["comment"] is None:
        return found[0]
    return "\n" * found[0].count("\n")
