"""Characters that hide, or that steer a terminal, and how to keep them from doing so."""

import re

_UNSEEN = (
    "\u00ad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\u3164\ufeff\uffa0"
)
_JOINERS = "\u200c\u200d"
_SELECTORS = "\ufe00-\ufe0f"
_TAGS = "\U000e0000-\U000e00ff"
_IDEOGRAPH_SELECTORS = "\U000e0100-\U000e01ef"
_IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_LATIN = "\0-\u036f\u2010-\u2027"
_ARABIC = "\u0620-\u06ff"
_REVERSERS = "\u202b\u202d\u202e\u2067"  # the bidi controls that can show text in another order than it is read
_ZERO_WIDTH = f"{_UNSEEN}{_JOINERS}{_SELECTORS}"
_SHORTEST_MESSAGE = 5  # editors and emoji leave a few in a row


def _in_tags(text: str) -> str:
    return "".join(chr(0xE0000 + ord(character)) for character in text)


# The flags of England, Scotland and Wales are the only honest use of tag characters.
_FLAG = "\U0001f3f4(?:{})\U000e007f".format("|".join(map(_in_tags, ("gbeng", "gbsct", "gbwls"))))
_CARRIES_TEXT = f"[{_TAGS}{_REVERSERS}]|(?<![{_IDEOGRAPHS}])[{_IDEOGRAPH_SELECTORS}]"
# Joiners and variation selectors are honest inside emoji and in many scripts, but not after a Latin letter.
_STRAY = (
    f"[{_UNSEEN}]"
    f"|(?<![^{_LATIN}{_UNSEEN}])[{_JOINERS}](?![{_ARABIC}])|(?<=[{_JOINERS}])[{_JOINERS}]"
    f"|(?<![^{_LATIN}{_ZERO_WIDTH}])(?<![0-9#*©®])[{_SELECTORS}]"
)
# A flag is matched whole, so that its tags are passed over.
_INVISIBLE = f"(?P<flag>{_FLAG})|{_CARRIES_TEXT}|{_STRAY}"
_HIDES_TEXT = f"(?P<flag>{_FLAG})|{_CARRIES_TEXT}|[{_ZERO_WIDTH}]{{{_SHORTEST_MESSAGE}}}"
CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
REPLACEMENT = "\ufffd"


def visible(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(_INVISIBLE, r"\g<flag>", text)


def hides_text(text: str) -> bool:
    """Whether its invisible characters could carry or reorder a message, and so are more than strays."""
    if text.isascii():
        return False
    return any(not found["flag"] for found in re.finditer(_HIDES_TEXT, text))


def spelled_out(text: str) -> str:
    """Text in which nothing hides, and nothing steers a terminal."""
    if text.isascii():
        return controls_spelled_out(text)
    return controls_spelled_out(re.sub(_INVISIBLE, lambda found: found["flag"] or _code_points(found), text))


def controls_spelled_out(text: str) -> str:
    return re.sub(CONTROL, _code_points, text)


def _code_points(found: re.Match[str]) -> str:
    return "".join(f"<U+{ord(character):04X}>" for character in found[0])


def without_controls(text: str, stand_in: str) -> str:
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(CONTROL, stand_in, text)


def one_line(text: str, limit: int = 10_000) -> str:
    text = without_controls(" ".join(text.split()), REPLACEMENT)
    if len(text) <= limit:
        return text
    return text[: max(0, limit - 1)] + "…"
