"""The text that a command puts into files, where it stands in the command: a here-document, `echo` or `printf`."""

import re
import shlex
from collections.abc import Iterator

from tree_sitter import Node

from mcp_memory.shell import grammar
from mcp_memory.shell.budget import Budget, TooIntricate
from mcp_memory.shell.expansion import text_of
from mcp_memory.tuples import NamedTuple

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\"}


class PlainWrite(NamedTuple):
    name: str  # as it is written, so perhaps relative
    text: str
    appends: bool


def plain_writes(command: str) -> Iterator[PlainWrite]:
    try:
        waiting = [grammar.BoundedParser(grammar.language("tree_sitter_bash"), Budget()).parse(command).root_node]
    except TooIntricate:
        return
    while waiting:
        node = waiting.pop()
        if node.type in ("redirected_statement", "pipeline"):
            yield from _writes_of(node)
        if node.type != "pipeline":
            waiting += reversed(node.named_children)


def _writes_of(statement: Node) -> Iterator[PlainWrite]:
    text = None
    parts = list(_parts(statement))
    # A here-document's text may come after the redirections that it feeds.
    document = next((_document(part) for part in parts if part.type == "heredoc_body"), None)
    for part in parts:
        words = _words(part)
        if part.type == "command" and words:
            passes_on = words[0] == "tee" or words in (["cat"], ["cat", "-"])
            text = (text or document) if passes_on else _printed(words)
            if text and words[0] == "tee":
                appends = "-a" in words or "--append" in words
                yield from (PlainWrite(word, text, appends) for word in words[1:] if not word.startswith("-"))
        elif text and part.type == "file_redirect" and (opened := re.match(r"[1&]?(>>?)\|?", text_of(part))):
            for name in _words(part.child_by_field_name("destination")):
                yield PlainWrite(name, text, opened[1] == ">>")


def _parts(node: Node) -> Iterator[Node]:
    """The commands and redirections of one pipe, in order."""
    waiting = [node]
    while waiting:
        part = waiting.pop()
        if part.type == "list":
            waiting.append(part.named_children[-1])  # the grammar hangs a redirection on a whole chain
        elif part.type in ("redirected_statement", "pipeline", "heredoc_redirect"):
            right = part.child_by_field_name("right")
            waiting += [child for child in reversed(part.named_children) if child != right]
        else:
            yield part


def _document(body: Node) -> str:
    """The grammar leaves the first line's indentation out of the node."""
    return " " * body.start_point.column + text_of(body)


def _words(node: Node | None) -> list[str]:
    if node is None or node.type == "heredoc_body":
        return []
    try:
        return shlex.split(text_of(node))
    except ValueError:
        return []


def _printed(words: list[str]) -> str | None:
    program, *arguments = words
    if program == "echo":
        flags = arguments.pop(0) if arguments and re.fullmatch("-[neE]+", arguments[0]) else ""
        text = " ".join(arguments) + "\n"
        return _unescaped(text) if "e" in flags else text
    if program != "printf" or not arguments:
        return None
    form, *values = arguments
    rounds: list[str] = []
    while not rounds or (values and "%s" in form):
        rounds.append(re.sub("%s", lambda _: values.pop(0) if values else "", _unescaped(form)))
    return "".join(rounds)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([nt\\])", lambda escape: _ESCAPES[escape[1]], text)
