"""Blanking a line that is kept with no one looking. What is in doubt goes, and the rest of the line stays."""

import re
from collections.abc import Iterable

from mcp_memory.notes.credentials.lookalikes import is_prose, is_term
from mcp_memory.notes.credentials.randomness import is_random
from mcp_memory.text.patterns import LazyPattern

BLANK = "…"

_NAME = (
    r"(?:pass(?:word|wd|wort|phrase|code)|pwd?|pswd|psk|secret|token|credentials?|creds|cookie|bearer"
    r"|(?<![a-z])(?:pin|otp))"
)
_IN_A_NAME = ("pass", "pw", "pswd", "psk", "secret", "token", "cred", "cookie", "bearer", "pin", "otp")
_KEY = r"(?:api|access|secret|private|auth|signing|license|master)[ _-]?key"
_VALUE = r"""([NEb]?"[^"]{0,300}"|[NEb]?'[^']{0,300}'|["'`]?[^\s"'`]+)"""
# In each, the first group goes.
_CARRIERS = (
    LazyPattern(r"(?s)PRIVATE KEY-*(.+)", "PRIVATE KEY"),
    LazyPattern(r"://(\S{1,300})@", "@"),
    LazyPattern(r"""[\w.][:/]([^\s"'`@:]{0,200}[^\s"'`@:/])@(?![\d^~]|latest)(?:[\w(\[]|//)""", "@"),
    LazyPattern(r"""\w[:/]([^\s"'`@:/]{1,200})@\d{1,3}(?:\.\d{1,3}){3}""", "@"),
    LazyPattern(r"(?i)(?:authorization|cookie)[\"']?: ?(?!failed|denied|error)(.+)", "authorization", "cookie"),
    LazyPattern(
        rf"(?i)(?:{_NAME}|pass|(?<!duplicate )key|auth|sig|session|sid)(?:[_-]\w{{1,12}})?"
        rf"[\\\"'\] ]{{0,3}}(?:=>|:=|[=>]|:(?!:)) ?{_VALUE}",
        *_IN_A_NAME,
        *("key", "auth", "sig", "session", "sid"),
    ),
    LazyPattern(rf"\b[A-Z][A-Z0-9_]{{1,60}}={_VALUE}", "="),
    LazyPattern(rf"""(?i)[(,] ?["']\w{{0,40}}{_NAME}["'], ?{_VALUE}""", *_IN_A_NAME),
    LazyPattern(r"[?&][\w-]{1,40}=([^\s&\"']+)", "="),
    LazyPattern(rf"(?<!\S)(?:-[pPauw] ?|-[\w-]{{0,30}}(?:pass|auth|key|user) ){_VALUE}", "-"),
    LazyPattern(
        rf"(?:(?i:identified (?:with \w{{1,40}} )?by)|\bAUTH|\bBasic|requirepass|pass:) ?{_VALUE}",
        *("identified", "auth", "basic", "pass"),
    ),
    LazyPattern(r"(?i)(?:(?:seed|recovery) phrase|mnemonic)\W{1,3}((?:[a-z]+ ){5}.*)", "phrase", "mnemonic"),
)
_AFTER_A_NAME = LazyPattern(
    rf"(?i)(?<!unexpected )(?:{_NAME}|{_KEY})"
    rf"(?: (?:for|of)(?: \S{{1,40}}){{1,3}}?(?= is | was ))?(?: is| was| to)? (?={_VALUE})",
    *_IN_A_NAME,
    "key",
)
# What an error says next, when it is no value.
_FOLLOWERS = """was has had have does did can cannot could will would should may might that this when while but if file
found error failure denied given sent set type format header value field check login store helper expiry refresh
endpoint request response name key token auth contains needs doesn't isn't unset bad wrong weak short long"""
_SPEAKS_OF_A_SECRET = LazyPattern(
    rf"(?i)(?:{_NAME}|{_KEY}|\bauth(?!or\b)|\blog ?in)", *_IN_A_NAME, "key", "auth", "log"
)
_QUOTED = r"""(?<!\w)(?:"[^"]{1,300}"|'[^']{1,300}'|`[^`]{1,300}`)"""
_VARIABLE = r"[A-Z]+(?:_[A-Z]+)+"
_WORD = r"""[^\s"'`()\[\]{}<>,;=]+"""
_FILE = r"(?!\w+://).*\.[a-z]{1,5}(?::\d+){0,2}(?:::\w+)*[:.]?"
_SYMBOL_INSIDE = r"[A-Za-z0-9][!#$%^&*~]+[A-Za-z0-9]|\d[!#$&*]|[A-Za-z]@\d+(?![\d.])"
_NAME_AND_NUMBER = r"[A-Z][a-z]+[-_.]\d{2,}[.:!]?$"
_MIN_MIXED_CHARS = 6
_MIN_DIGITS = 8
_MIN_RANDOM_CHARS = 12
_MIN_CHARS_INSIDE_A_WORD = 5  # a shorter value would be found in other words
_CHARS_BLANKED = 1000


def start_to_blank(line: str) -> str:
    """A long line is cut between words, since half a secret would not be recognised."""
    if len(line) <= _CHARS_BLANKED:
        return line
    return line[:_CHARS_BLANKED].rpartition(" ")[0]


def blanked(line: str, known: Iterable[str] = ()) -> str:
    """`line` without the `known` values, and without anything else that might be a credential."""
    spans = [found.span(1) for pattern in _CARRIERS for found in pattern.finditer(line)]
    spans += _after_names(line)
    spans += _quoted_beside_a_name(line)
    spans += [found.span() for found in re.finditer(_WORD, line) if could_be_a_secret(found[0])]
    for value in known:
        spans += _occurrences(value, line)
    return _without(spans, line)


def could_be_a_secret(word: str) -> bool:
    """By its looks alone."""
    if re.search(_SYMBOL_INSIDE, word) or re.search(_NAME_AND_NUMBER, word):
        return True
    runs = re.findall("[A-Za-z0-9]+", word)
    if re.fullmatch(_FILE, word):
        return any(len(run) >= _MIN_RANDOM_CHARS and is_random(run) for run in runs)
    if any(map(_is_mixed, runs)):
        return True
    has_a_long_run = any(len(run) >= _MIN_MIXED_CHARS for run in runs)
    return len(word) >= _MIN_RANDOM_CHARS and has_a_long_run and is_random(word)


def _is_mixed(run: str) -> bool:
    if run.isdigit():
        return len(run) >= _MIN_DIGITS
    if run.isalpha():
        return len(run) >= _MIN_RANDOM_CHARS and is_random(run)
    if len(run) < _MIN_MIXED_CHARS or is_term(run):
        return False
    # A class or a function may be named after a term, as `S3Client` and `toBase64String` are.
    return not re.fullmatch(r"[A-Za-z]{1,30}(?:\d|16|32|64|256)(?:[A-Z][a-z]{2,}){1,6}", run)


def _after_names(line: str) -> list[tuple[int, int]]:
    spans = []
    for found in _AFTER_A_NAME.finditer(line):
        word = found[1].rstrip(".,:;)").lower()
        if not is_prose(word) and word not in _FOLLOWERS.split():
            spans.append(found.span(1))
    return spans


def _quoted_beside_a_name(line: str) -> list[tuple[int, int]]:
    """A line about logging in may quote the password anywhere."""
    unquoted = re.sub(f"(?i:unexpected token)|{_QUOTED}", "", line)
    if not _SPEAKS_OF_A_SECRET.search(unquoted):
        return []
    return [found.span() for found in re.finditer(_QUOTED, line) if not re.fullmatch(_VARIABLE, found[0][1:-1])]


def _occurrences(value: str, line: str) -> list[tuple[int, int]]:
    if not value or value not in line:
        return []
    pattern = re.escape(value)
    if len(value) < _MIN_CHARS_INSIDE_A_WORD:
        pattern = f"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])"
    return [found.span() for found in re.finditer(pattern, line)]


def _without(spans: list[tuple[int, int]], line: str) -> str:
    """All are found in the line as it was, since one blank could hide the context that gives another away."""
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept.append(line[position:start] + BLANK)
        position = max(position, end)
    return "".join(kept) + line[position:]
