"""Matches that need no ranking: an error that has been seen before, or an identifier as written.

Codes, compared values and names are part of an error. What changes from one run to the next is not.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mcp_memory.text.lasting_words import lasting_words, longest_lasting_word
from mcp_memory.text.patterns import LazyPattern
from mcp_memory.tuples import NamedTuple

_VOLATILE = LazyPattern(
    "|".join(
        (
            r"""(?:/private)?(?:/tmp|/var/folders|/var/tmp)/[^\s'":,)]+""",  # a temporary file
            r"""[a-z]:\\[^\s'"]{0,200}\\temp\\[^\s'":,)]+""",  # the same on Windows
            r"(?:/home|/users|[a-z]:\\users)[/\\][^\s/\\]+|~(?=[/\\])",  # a home folder
            r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",  # a UUID
            r"(?<!code )(?<!error )(?<!hresult: )\b0x[0-9a-f]+\b",  # an address
            r"(?<=@)[0-9a-f]{5,8}\b",  # the same on the JVM
            r"\b(?=[a-f]{0,63}\d)[0-9a-f]{7,64}\b",  # a hash
            r"\b(?:\d{1,3}[hm]){0,2}\d++(?:\.\d++)? ?"  # a duration or size
            r"(?:[nµum]?s|m|h|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|bytes?|[kmgt]i?b)\b",
            r"\b\d++(?:[:t-]\d++|\.\d++(?=[.:-]\d))(?:[.:t-]\d++)*+z?",  # a time, position or network address
            r"(?<=\w)\(\d++,\d++\)|(?<=:)\[\d++,\d++\]",  # a position, as tsc and Maven give it
            r"(?:(?<=\.\w:)|(?<=\.\w\w:)|(?<=\.\w{3}:)|(?<=\.\w{4}:)|(?<=host:))\d++\b",  # a line or port
        )
    )
)
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
# What pytest, Maven, turbo and pnpm put before each line would split an error of several lines.
_LINE_PREFIX = LazyPattern(
    r"(?m)^(?:[@\w/-]++(?::[a-z][\w-]*+)++: |[\w.-]++/[\w/-]++ [a-z][\w-]*+(?::[\w-]++)*+: )?(?:E {3}|\[ERROR\] )?"
)
_LEADING_POSITION = LazyPattern(
    r"\A\s*+\S{1,300}\.\w{1,5}(?:(?::\d++)++|\(\d++,\d++\)|:\[\d++,\d++\]):?(?: -)? ", ":", "("
)
_STAND_IN = "#"
_GOES_ON = "+"  # ends a word that is only the start of a name, as `react` is in `react-dom`
_WORD = LazyPattern(r"\x00|!=|(?P<number>\d++(?:\.\d++)?(?!\w))|\w++(?P<goes_on>[./\\-](?=[^\W\d]))?")
_NUMBER = LazyPattern(r"(?<= )(?:0x\w++|[\d.]++)(?= )")

# What a number is, by the words around it.
_COMPARES = LazyPattern(r"assert\w*|expect\w*|got|want(?:ed)?|received|actual|left|right")
_BEFORE_CODE = LazyPattern(r"\w*(?:code|status|errno)|sqlstate|winerror|http|signal|exit|ora")
_BEFORE_VOLATILE = LazyPattern(r"line|col(?:umn)?|char|position|offset|port|pid|process|thread|goroutine|id|after|at")
_BEFORE_AMOUNT = LazyPattern(r"size|length|index|limit|count|max\w*|attempt|timeout|within|in|of")
_PLURAL = LazyPattern(r"[a-z]{2,}[^s]s")
_HTTP_STATUS = LazyPattern(r"20[0-6]|30[1-8]|4[0-2]\d|431|451|50\d|51[01]")

_QUOTED_NAME = LazyPattern(r"""(?<!\w)['"`‘“]([^\s'"`’”]{1,200})['"`’”]""", "'", '"', "`", "‘", "“")
_NAME_AT_THE_END = LazyPattern(r"(?m): ([\w.-]++)[ \t]*+$")
# The paths and tests that an error arises in come and go, and people leave out the type that wraps it.
_INCIDENTAL = LazyPattern(r"[/\\]|^[Tt]est|(?:Error|Exception):$")
_CAPITAL_IN_SENTENCE = LazyPattern(r"(?<=[a-z][ .])[A-Z][a-z]++\b(?!:)")  # as in "class Clock"
_CODE_WORD = LazyPattern(r"\d|_|[a-z][A-Z]|^E[A-Z]{3,}$")
# A flag, or words joined by dots, colons, slashes or hyphens.
_IDENTIFIER = LazyPattern(r"(?<![\w-])(?:--?[A-Za-z][\w-]+|\w++(?:(?:\.|::|/|-)\w++)*)")
_LOOKS_LIKE_CODE = LazyPattern(r"^-|\w[_./]\w{2}|::|[a-z][A-Z]|[A-Z]{2}\d|[A-Z]{5}")
_MIN_SYMPTOM_CHARS = 10
_MIN_PART_CHARS = 20
_MAX_IDENTIFIERS = 30
_MAX_BARE_CODE_CHARS = 3
_MAX_OCCURRENCES = 200


@lru_cache(maxsize=2048)
def normalised(error: str) -> str:
    """An error's words, with a stand-in for each port, position, duration, count, hash and temporary path."""
    text = re.sub(_COLOUR_CODE, "", error).replace("\0", " ")
    text = _LINE_PREFIX.sub("", text).lower()
    text = _VOLATILE.sub("\0", text)
    words = [word for line in text.splitlines() for word in _words_of(line)]
    # With a space at each end, one error is found in another only by whole words.
    return f" {' '.join(words)} "


def _words_of(line: str) -> Iterator[str]:
    words = list(_WORD.finditer(line))
    texts = ["", *(word[0] for word in words), ""]
    is_comparison = False
    for before, word, after in zip(texts, words, texts[2:], strict=False):
        if word["goes_on"]:
            yield word[0][:-1] + _GOES_ON
        elif word[0] == "\0" or (word["number"] and not _is_telling(before, word, after, is_comparison)):
            yield _STAND_IN
        else:
            is_comparison = is_comparison or bool(_COMPARES.fullmatch(word[0]))
            yield word[0]


def _is_telling(before: str, number: re.Match[str], after: str, is_comparison: bool) -> bool:
    """Whether it is a code or a compared value, and not an amount."""
    if _BEFORE_CODE.fullmatch(before):
        return True
    if _BEFORE_VOLATILE.fullmatch(before):
        return False
    if is_comparison:
        return True
    if _BEFORE_AMOUNT.fullmatch(before) or _PLURAL.fullmatch(before) or _PLURAL.fullmatch(after):
        return False
    around = number.string[max(0, number.start() - 1) : number.end() + 1]
    is_set_apart = around in (f"({number[0]})", f"'{number[0]}'", f'"{number[0]}"')
    # Four digits and more in brackets are as often a process or a thread.
    if is_set_apart and len(number[0]) <= _MAX_BARE_CODE_CHARS:
        return True
    return before == "error" or bool(_HTTP_STATUS.fullmatch(number[0]))


def is_same_error(symptom: str, normalised_query: str) -> bool:
    if _plainly_differ(symptom, normalised_query):
        return False
    known = normalised(message_of(symptom))
    stable_part = _blurred(known).replace(f" {_STAND_IN}", "")
    values = "".join(_NUMBER.findall(known))
    if len(stable_part[1:-1] + values) < _MIN_SYMPTOM_CHARS or not stable_part.strip():
        return False
    if _holds(normalised_query, known):
        return True
    return len(normalised_query) > _MIN_PART_CHARS and _holds(normalised(symptom), normalised_query)


def same_errors(symptoms: dict[int, str], normalised_query: str) -> list[int]:
    """The keys of those that are the same error. One word of each side rules out most, without a call for each."""
    word = max(_plain_words(normalised_query), key=len, default="")
    found = []
    for key, symptom in symptoms.items():
        may_be_the_same = word in symptom.lower() or longest_lasting_word(symptom) in normalised_query
        if may_be_the_same and is_same_error(symptom, normalised_query):
            found.append(key)
    return found


def _plainly_differ(symptom: str, normalised_query: str) -> bool:
    """Each has a word that the other lacks. That is true of most pairs, and spares normalising the symptom."""
    if _has_all(symptom.lower(), _plain_words(normalised_query)):
        return False
    return not _has_all(normalised_query, lasting_words(symptom))


def _has_all(text: str, words: Iterable[str]) -> bool:
    for word in words:  # noqa: SIM110 (thrice as quick as `all`, and a search asks of every symptom in scope)
        if word not in text:
            return False
    return True


@lru_cache(maxsize=16)
def _plain_words(normalised_text: str) -> tuple[str, ...]:
    return tuple(filter(str.isalpha, normalised_text.split()))


def message_of(symptom: str) -> str:
    """Without the file and line that a compiler puts first: the same error may arise in another file."""
    return _LEADING_POSITION.sub("", symptom)


def _holds(whole: str, part: str) -> bool:
    """Both are normalised. A number that only one of them has the context to judge may be any."""
    blurred_whole, blurred_part = _blurred(whole), _blurred(part)
    position = blurred_whole.find(blurred_part)
    if position == -1:
        return False
    words, wanted = whole.split(), part.split()
    for _ in range(_MAX_OCCURRENCES):
        start = blurred_whole.count(" ", 0, position)
        if _agree(words[start : start + len(wanted)], wanted):
            return True
        position = blurred_whole.find(blurred_part, position + 1)
        if position == -1:
            break
    return False


def _agree(found: list[str], wanted: list[str]) -> bool:
    if not found or found[-1].endswith(_GOES_ON):
        return False
    for one, other in zip(found, wanted, strict=True):
        if _STAND_IN not in (one, other) and one.rstrip(_GOES_ON) != other.rstrip(_GOES_ON):
            return False
    return True


@lru_cache(maxsize=2048)
def _blurred(normalised_text: str) -> str:
    return _NUMBER.sub(_STAND_IN, normalised_text.replace(_GOES_ON, ""))


class Particulars(NamedTuple):
    """What tells an error from others that are worded alike. Each is normalised."""

    values: list[str]  # codes and compared values that are numbers
    quoted: list[str]
    names: list[str]  # codes with letters, and words that are spelled like code

    @classmethod
    def of(cls, error: str) -> "Particulars":
        message = message_of(error)
        names = _NAME_AT_THE_END.findall(message) + _CAPITAL_IN_SENTENCE.findall(message)
        for piece in message.split():
            if not _INCIDENTAL.search(piece):
                names += filter(_CODE_WORD.search, re.findall(r"\w+", piece))
        whole = normalised(message)
        values = [f" {number} " for number in _NUMBER.findall(whole)]
        return cls(values, _lasting(_QUOTED_NAME.findall(message), whole), _lasting(names, whole))

    def are_in(self, text: str) -> bool:
        """Order counts: "expected A, got B" is not "expected B, got A"."""
        whole = normalised(text)
        has_names = all(name in whole for name in self.names)
        return has_names and _are_in_order(self.values, whole) and _are_in_order(self.quoted, whole)


def _lasting(names: list[str], whole: str) -> list[str]:
    """In its context, a name may turn out to be a hash, a duration or a temporary path."""
    found = []
    for name in map(normalised, names):
        if name.strip() and _STAND_IN not in _blurred(name) and name in whole:
            found.append(name)
    return found


def _are_in_order(parts: list[str], whole: str) -> bool:
    rest = whole
    for part in parts:
        if part not in rest:
            return False
        rest = " " + rest.partition(part)[2]
    return True


def identifiers(text: str) -> list[str]:
    """The words of `text` that are spelled like code."""
    found = [word for word in _IDENTIFIER.findall(text) if _LOOKS_LIKE_CODE.search(word)]
    distinct = list(dict.fromkeys(found))
    return distinct[-_MAX_IDENTIFIERS:]
