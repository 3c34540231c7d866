"""The one judge of whether a value is a secret, whatever carried it."""

import re
from enum import Enum, IntEnum, auto

from mcp_memory.notes.credentials import lookalikes
from mcp_memory.notes.credentials.randomness import HEX, UUID, is_random
from mcp_memory.tuples import NamedTuple

_MIN_CHARS = 6
_MIN_PLAIN_CHARS = 8
_MIN_CHOSEN_KEY_CHARS = 8
_MIN_RANDOM_CHARS = 12
_MIN_LOOSE_RANDOM_CHARS = 16
_PASSPHRASE = r"[A-Za-z]{2,}(?:[- ][A-Za-z]{2,}){3,}"
_DIGIT_OR_SYMBOL = r"\d|[!@#$%^&*+~]\w|\w[!#$%]$"
_NUMBER_OR_SYMBOL = r"\d\d|[a-z]\d[a-z].*\d|[!@#$%^&*]\w"
_IDENTIFIER = r"[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+\d?"
_LOGIN_NAME = r"[a-z]+\d"


class Holds(Enum):
    """What a carrier is meant for."""

    PASSWORD = auto()
    KEY = auto()  # generated as a rule, and perhaps a UUID or in hex
    KEY_OR_ID = auto()  # a UUID or a hash here is an id


class Sureness(IntEnum):
    """How surely the text in a carrier is a value, rather than code or the rest of a sentence."""

    LOOSE = auto()  # password x
    STATED = auto()  # the password is x
    LITERAL = auto()  # PASSWORD=x
    FIXED = auto()  # postgres://app:x@host


class Suspect(NamedTuple):
    kind: str
    start: int
    value: str
    holds: Holds
    sureness: Sureness


def is_secret(candidate: Suspect) -> bool:
    value = candidate.value
    if len(value) < _MIN_CHARS:
        return False
    if candidate.holds == Holds.PASSWORD:
        fits = _could_be_a_password(value, candidate.sureness)
    else:
        fits = _could_be_a_key(value, candidate.holds, candidate.sureness)
    return fits and not _stands_in(value)


def _stands_in(value: str) -> bool:
    return (
        lookalikes.is_placeholder(value)
        or lookalikes.is_reference(value)
        or lookalikes.is_name(value)
        or lookalikes.is_default(value)
        or lookalikes.is_adjective(value)
    )


def _could_be_a_password(value: str, sureness: Sureness) -> bool:
    if sureness == Sureness.LOOSE and value.isalpha() and value.islower():
        return False
    if not value.isascii() and not re.search(r"[A-Za-z]{3}.*\d", value[:40]):
        return False  # a sentence in a script that has no spaces
    if value.isdigit():
        return sureness >= Sureness.STATED
    if " " in value:
        return bool(re.fullmatch(_PASSPHRASE, value)) and not lookalikes.is_description(value)
    if _is_generated(value, _MIN_RANDOM_CHARS):
        return True
    if sureness == Sureness.FIXED:
        return True
    if lookalikes.is_description(value) or re.fullmatch(_IDENTIFIER, value):
        return False
    if sureness == Sureness.LITERAL:
        return _is_scrambled(value) or len(value) >= _MIN_PLAIN_CHARS
    if sureness == Sureness.STATED:
        return _is_scrambled(value) or bool(re.fullmatch(_PASSPHRASE, value))
    return _is_scrambled(value) and not lookalikes.is_resource_name(value) and not re.fullmatch(_LOGIN_NAME, value)


def _could_be_a_key(value: str, holds: Holds, sureness: Sureness) -> bool:
    if " " in value or not value.isascii():
        return False
    if holds == Holds.KEY_OR_ID:
        is_id = re.search(UUID, value) or re.fullmatch(HEX, re.split(r"[-_:/]", value)[-1])
        return not is_id and bool(re.fullmatch(r"[\w+/=-]{24,}", value)) and _is_generated(value, _MIN_RANDOM_CHARS)
    if re.fullmatch(UUID, value):
        return sureness >= Sureness.STATED
    if sureness == Sureness.LOOSE:
        return not re.search(UUID, value) and _is_generated(value, _MIN_LOOSE_RANDOM_CHARS)
    if _is_generated(value, _MIN_RANDOM_CHARS):
        return True
    # People choose signing secrets as they choose passwords.
    if len(value) < _MIN_CHOSEN_KEY_CHARS or lookalikes.is_resource_name(value):
        return False
    if lookalikes.is_description(value):
        return False
    return _is_scrambled(value) and bool(re.search(_NUMBER_OR_SYMBOL, value))


def _is_generated(value: str, min_chars: int) -> bool:
    if len(value) < min_chars or not is_random(value):
        return False
    # Abbreviations are no more like words than random text is, but they come in short parts.
    return not lookalikes.has_plain_parts(value) or bool(re.search("[A-Za-z]{12}", value))


def _is_scrambled(value: str) -> bool:
    return bool(re.search("[A-Za-z]", value) and re.search(_DIGIT_OR_SYMBOL, value))
