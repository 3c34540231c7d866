"""What a text mentions: paths, names from code, and words. Nothing here knows the repository."""

import re

_WORD = re.compile(r"[\w@~./\\\[\]-]+")
_NAME_IN_CODE = re.compile(r"`([\w-]+)`")
_FENCE_OR_URL = re.compile(r"(?ms)^[ \t]*```.*?^[ \t]*```|https?://\S+")
_EXAMPLE = re.compile(
    r"(?i)\b(?:e\.g\.|for (?:example|instance)|such as|examples?\W*:|as in|like (?=`)).*?(?=\.\s|\)|$)", re.M
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*(?:\n|[-*|#]|\d+\.)")
_EVERYWHERE = re.compile(
    r"(?i)\b(?:everywhere|(?:project|repo|repository)[- ]wide|(?:all|every) (?:package|module)s?"
    r"|(?:across|throughout) the (?:codebase|project|repo|repository))\b"
)
_FILE_ABOVE_CODE = re.compile(r"(?m)^[ \t]*```.*\n[ \t]*(?:#|//|--)[ \t]*(?:\w+:? )?([\w./-]+\.\w+)")
_SCRIPT_RUN = re.compile(r"`(?:[a-z][\w-]* )[\w.-]*/[\w./-]+\.\w+(?: [^`\n]*)?`")
_PART_OF_A_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_PATH = re.compile(r"(?<![\w.-])[\w.-]+(?:/[\w./-]*|\.[a-z]{1,4}\b(?![(.]\S))")
_IDENTIFIER = re.compile(r"\w+", re.ASCII)
_COMPOUND = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]|[A-Z]{2}[a-z]{2}")
_CAPITALISED = re.compile(r"[A-Z][A-Za-z\d]*")


def prose_of(text: str) -> str:
    """Without code blocks, links and examples, which may be about anything."""
    return _EXAMPLE.sub("", _FENCE_OR_URL.sub("", text))


def without_commands(prose: str) -> str:
    """A script that a text says to run is its tool, which is used from anywhere."""
    return _SCRIPT_RUN.sub("", prose)


def sentences_of(prose: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(prose) if sentence.strip()]


def is_one_paragraph(text: str) -> bool:
    return not re.search(r"\n\s*\n|^\s*(?:[-*+|#]|\d+\.) ", text, re.MULTILINE)


def words_in(text: str) -> list[str]:
    """A path is one word."""
    return [word.rstrip(".") for word in _WORD.findall(text)]


def quoted_words_in(text: str) -> list[str]:
    return _NAME_IN_CODE.findall(text)


def files_above_code(text: str) -> list[str]:
    """The files that code blocks name in a comment on their first line."""
    return _FILE_ABOVE_CODE.findall(text)


def speaks_of_everywhere(text: str) -> bool:
    return bool(_EVERYWHERE.search(text))


def identifiers_in(text: str) -> set[str]:
    """The names that can only be from code. `PostgreSQL` could be a product, so it counts only in backticks."""
    text = _PATH.sub("", text)
    quoted = _IDENTIFIER.findall(" ".join(_CODE_SPAN.findall(text)))
    plain = [name for name in _IDENTIFIER.findall(text) if not _CAPITALISED.fullmatch(name)]
    return set(filter(is_compound, quoted + plain))


def compounds_in(text: str) -> set[str]:
    return set(filter(is_compound, _IDENTIFIER.findall(text)))


def is_compound(name: str) -> bool:
    """A name of one word is found in any code by chance."""
    return bool(_COMPOUND.search(name))


def name_parts(text: str) -> list[str]:
    """`StripeProvider` has two, as "the-provider" has."""
    return [part.lower() for part in _PART_OF_A_NAME.findall(text)]


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
