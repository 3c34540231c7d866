"""Reading a failed command's output: what went wrong, and which notes know that error.

Silence is better than a weak match.
"""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from mcp_memory.conversation import variants
from mcp_memory.notes.record import Note
from mcp_memory.search.exact import Particulars, is_same_error, message_of, normalised
from mcp_memory.search.shown import ShownNote
from mcp_memory.text.patterns import LazyPattern

CUT = "[…]"  # the line that stands for the middle of a long output

_MAX_RECALLED = 3
_EDGE_CHARS = 15_000
_SPARE_LINES = 1  # a symptom may be wrapped in the output
_MAX_LINES = 20
_MIN_WORDS = 4
_MIN_SHARE = 0.8
_SAME_ERROR = 2  # stronger than any share of words
_WORD = LazyPattern(r"\b[^\W\d]{3,}\b")
_COMMON_WORDS = {"the", "and", "for", "with", "was", "not"}
# A line of `go test -json`.
_GO_EVENT = LazyPattern(r'(?m)^\{"(?:Time|ImportPath)":"[^"\n]*+","Action":.*', '"Action":')
_JSON_LINE = LazyPattern(r'(?m)^(?:\[?\{| ++)".*', '"')
_ESCAPES = {r"\n": "\n", r"\r": "", r"\t": " ", r"\"": '"', r"\\": "\\"}
_ALARM = LazyPattern(
    r"(?i)error|exception|fail|fatal|panic|cannot|can't|denied|refused|not found|no such|unable|timed? ?out"
)
_NAMES_A_CAUSE = r"(?i)(?:error|exception|fatal|panic)[^:]{0,12}: *\S"
# What a runner prints after any failure says nothing about this one.
_TRAILER = LazyPattern(
    r"(?i)ELIFECYCLE|ERR_PNPM_RECURSIVE|^npm (?:err!|error) (?:code|path|command|a complete|lifecycle)"
    r"|\*\*\* .{0,300}Error \d"
    r"|exit(?:ed with)? (?:code|status)|\b\d+ (?:failed|errors?|passed)\b"
    r"|^FAIL(?:\t|$)|tests? failed|could not compile|BUILD FAILED"
)


def trimmed(output: str) -> str:
    """Causes stand at the start of a long output or at its end."""
    output = re.sub(r"\x1b\[[0-9;]*m", "", output)
    if len(output) > 2 * _EDGE_CHARS:
        output = f"{output[:_EDGE_CHARS]}\n{CUT}\n{output[-_EDGE_CHARS:]}"
    return _GO_EVENT.sub(_printed_in, output)


def _printed_in(event: re.Match[str]) -> str:
    try:
        return str(json.loads(event[0]).get("Output", "")).rstrip("\n")
    except (ValueError, RecursionError):
        return event[0]


def _unescaped(line: re.Match[str]) -> str:
    """A JSON reporter puts a message and its stack in one string."""
    return re.sub(r"\\.", lambda escape: _ESCAPES.get(escape[0], escape[0]), line[0])


def is_alarming(output: str) -> bool:
    return bool(_ALARM.search(trimmed(output)))


def _alarming(lines: Iterable[str]) -> list[str]:
    stripped = [line.strip() for line in lines if line.strip() and not line.startswith("Exit code")]
    return list(filter(_ALARM.search, stripped)) or stripped[-3:]


def telling_line(output: str) -> str:
    """The one line most likely to name the cause."""
    lines = [line.strip() for line in trimmed(output).splitlines() if not _TRAILER.search(line)]
    named = [line for line in lines if re.search(_NAMES_A_CAUSE, line)]
    # A test runner's summary repeats the cause, cut short.
    whole = [line for line in named if not line.startswith(("FAILED", "ERROR "))]
    candidates = whole or named or _alarming(lines) or [""]
    return re.sub(r"^E\s+", "", candidates[-1])


def matching(notes: list[ShownNote], error: "Error", by_symptom_only: bool) -> list[ShownNote]:
    """The few best."""
    scored = [(error.strength(shown.entry.note, by_symptom_only), shown) for shown in notes]
    scored.sort(key=lambda pair: (-pair[0], -pair[1].nearness))
    return [shown for strength, shown in scored[:_MAX_RECALLED] if strength >= _MIN_SHARE]


class Error:
    def __init__(self, output: str) -> None:
        self.text = _JSON_LINE.sub(_unescaped, trimmed(output))
        self._lines = [line for line in self.text.splitlines() if line.strip()]
        self._has_cut_lines = any(line.endswith("...") for line in self._lines)
        self._words_by_line = list(map(_words, self._lines))
        self._words = set[str]().union(*self._words_by_line)
        alarming = [(line, _words(line)) for line in _alarming(self._lines)[-_MAX_LINES:]]
        self._alarming = [(line, words) for line, words in alarming if len(words) >= _MIN_WORDS]

    def strength(self, note: Note, by_symptom_only: bool) -> float:
        symptom = note.symptom or ""
        if symptom and self._shows(symptom):
            return _SAME_ERROR
        if by_symptom_only or self._is_a_variant_of(symptom):
            return 0
        by_symptom = self._share_of(symptom)
        by_text = max(self._share_of(note.title), self._share_quoted_in(note.text))
        # However well its text fits, a note whose symptom has another code, value or name is about another error.
        if by_text > by_symptom and not self._has_particulars_of(symptom):
            return 0
        return max(by_symptom, by_text)

    def has(self, symptom: str, must_be_exact: bool) -> bool:
        """Whether a note with this symptom would be recalled in its own scope."""
        if self._shows(symptom):
            return True
        return not must_be_exact and self._share_of(symptom) >= _MIN_SHARE and not self._is_a_variant_of(symptom)

    def _shows(self, symptom: str) -> bool:
        return self._shows_whole(symptom) or (self._has_cut_lines and variants.is_cut_short(symptom, self._lines))

    def _shows_whole(self, symptom: str) -> bool:
        """Normalising is slow, so words rule out most notes first, and then most lines."""
        own = _words(message_of(symptom))
        if not own <= self._words:
            return False
        longest = max(own, key=len, default=None)
        reach = len(symptom.split())  # each word may be on a line of its own
        near: set[int] = set()
        for number, words in enumerate(self._words_by_line):
            if longest is None or longest in words:
                near.update(range(max(0, number - reach), min(len(self._lines), number + reach + 1)))
        excerpt = "\n".join(self._lines[number] for number in sorted(near))
        return is_same_error(symptom, normalised(excerpt))

    def _share_of(self, known: str) -> float:
        """How many of its words stand together in the output, with all of its particulars."""
        for share, lines in self._likenesses(known):
            if Particulars.of(known).are_in("\n".join(lines)):
                return share
        return 0

    def _is_a_variant_of(self, symptom: str) -> bool:
        alike = self._likenesses(symptom)[:_MAX_LINES]
        return bool(alike) and all(variants.swaps_a_word(symptom, lines) for _, lines in alike)

    def _likenesses(self, known: str) -> list[tuple[float, list[str]]]:
        """The runs of lines that hold most of its words, each with that share. The best come first."""
        own = _words(message_of(known))
        if len(own) < _MIN_WORDS or len(own & self._words) < _MIN_SHARE * len(own):
            return []
        found = []
        for span in self._spans(known):
            share = len(own & set[str]().union(*self._words_by_line[span])) / len(own)
            if share >= _MIN_SHARE:
                found.append((share, self._lines[span]))
        return sorted(found, key=lambda likeness: -likeness[0])

    def _share_quoted_in(self, text: str) -> float:
        """A note without a symptom often quotes the error."""
        lowered = text.lower()
        shares = [0.0]
        for line, words in self._alarming:
            is_quoted = sum(word in lowered for word in words) >= _MIN_SHARE * len(words)
            if is_quoted and Particulars.of(line).are_in(text):
                shares.append(len(words & _words(text)) / len(words))
        return max(shares)

    def _has_particulars_of(self, symptom: str) -> bool:
        particulars = Particulars.of(symptom)
        return any(particulars.are_in("\n".join(self._lines[span])) for span in self._spans(symptom))

    def _spans(self, known: str) -> list[slice]:
        """Each run of lines that could hold it. Far apart, words and numbers meet by chance."""
        height = len(known.splitlines()) + _SPARE_LINES
        return [slice(start, start + height) for start in range(len(self._lines))]


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    """Paths are left out: they differ from one checkout to the next."""
    kept = text.lower()
    if "/" in kept or "\\" in kept:
        kept = " ".join(word for word in kept.split() if "/" not in word and "\\" not in word)
    return frozenset(_WORD.findall(kept)) - _COMMON_WORDS
