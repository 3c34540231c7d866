"""The questions and error lines that the counts keep, with no one looking."""

import re
from collections.abc import Callable, Sequence

from mcp_memory.notes import credentials
from mcp_memory.notes.credentials.blanking import BLANK, start_to_blank
from mcp_memory.notes.record import Note
from mcp_memory.notes.redaction import redact
from mcp_memory.text.characters import one_line, visible

_KEPT_CHARS = 200
_SHARE_THAT_ECHOES = 0.5
_WORD = r"\w{3,}"


def of_question(query: str) -> str:
    line = start_to_blank(one_line(visible(query)))
    line = of_error(credentials.blanked(line))
    if not line or credentials.find(line):
        return BLANK
    return line


def of_error(blanked_line: str) -> str:
    line, _ = redact(visible(blanked_line))
    return one_line(line, _KEPT_CHARS)


def echoes(notes: Sequence[Note]) -> Callable[[str], bool]:
    """Tells a text that repeats one of these. A note is often written about the very error or question that is kept."""
    own_words = _words(" ".join(note.text for note in notes))
    headings = [_words(heading) for note in notes for heading in (note.title, note.symptom or "")]

    def is_an_echo(text: str) -> bool:
        words = _words(text)
        if any(heading and heading <= words for heading in headings):
            return True
        return len(words & own_words) >= _SHARE_THAT_ECHOES * len(words)

    return is_an_echo


def _words(text: str) -> set[str]:
    return set(re.findall(_WORD, text.casefold()))
