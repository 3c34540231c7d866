"""Output that has most of a symptom: the same error cut short, or another error in the same words."""

from mcp_memory.search.exact import Particulars, message_of, normalised
from mcp_memory.text.patterns import LazyPattern

_LINE_END = "\n"
_MAX_SWAPPED_WORDS = 2
_MIN_KEPT_WORDS = 5
# Paths, files with a position, and the names of tests change while an error stays.
_INCIDENTAL = LazyPattern(r"[/\\]|\.\w++[:(]\[?\d|^\W*+[Tt]est")


def swaps_a_word(symptom: str, lines: list[str]) -> bool:
    """As `from double to int` does in `from long to int`. Runners add and drop words, and reword the start."""
    from difflib import SequenceMatcher

    known = _words(message_of(symptom))
    seen = [word for line in lines for word in (*_words(line), _LINE_END)]
    for change, start, end, seen_start, _ in SequenceMatcher(None, known, seen, autojunk=False).get_opcodes():
        if change == "replace" and start and end - start <= _MAX_SWAPPED_WORDS and seen[seen_start] != _LINE_END:
            return True
    return False


def is_cut_short(symptom: str, lines: list[str]) -> bool:
    """pytest's and Maven's summaries end a long message with dots. Nothing that tells errors apart may be lost."""
    message = message_of(symptom)
    for line in lines:
        if not line.endswith("..."):
            continue
        kept = _shared_ending(line.removesuffix("..."), message)
        # Where another line goes on from there, that one decides.
        if kept and all(other.endswith("...") for other in lines if kept in other):
            return Particulars.of(message).are_in(line)
    return False


def _shared_ending(line: str, message: str) -> str:
    ending = " ".join(line.split()[-_MIN_KEPT_WORDS - 1 :])  # the last word may be only a part
    if len(ending.split()) > _MIN_KEPT_WORDS and ending in message:
        return ending
    return ""


def _words(text: str) -> list[str]:
    kept = " ".join(word for word in text.split() if not _INCIDENTAL.search(word))
    return [word.rstrip("+") for word in normalised(kept).split() if word[0].isalpha()]
