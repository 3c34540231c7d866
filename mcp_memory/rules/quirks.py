"""Frontmatter that a rule's own client reads differently from how it is plainly meant."""

import re
from collections.abc import Iterator

from mcp_memory.rules.dialects import SCOPE_KEYS
from mcp_memory.rules.dialects.base import Dialect, Quirk
from mcp_memory.rules.header import Header, HeaderField

_NEARLY_A_SCOPE_KEY = re.compile(
    r"path|glob|files?|(?:file)?patterns?|includes?|appl(?:y|ies|ys)(?:to)?|scope|filematch|match"
)


def find(dialect: Dialect, header: Header, text: str) -> list[Quirk]:
    """Those that all clients share, then the dialect's own. For a file in a folder of rules. Raises `Unreadable`."""
    quirks: list[Quirk] = []
    scope_fields = [field for key, field in header.fields.items() if key in SCOPE_KEYS]
    if scope_fields:
        quirks += _borrowed_keys(dialect, header, scope_fields)
        if not text.startswith("---"):
            cause = f"{dialect.client} sees no frontmatter unless --- is the first line"
            quirks.append(Quirk(1, cause, "Remove what stands above it"))
    else:
        quirks += _invented_keys(dialect, header)
    if dialect.quirks:
        quirks += dialect.quirks(header)
    return quirks


def _borrowed_keys(dialect: Dialect, header: Header, scope_fields: list[HeaderField]) -> Iterator[Quirk]:
    if any(field.key == dialect.scope_key for field in scope_fields) or says_always(dialect, header):
        return
    for field in scope_fields:
        if field.globs():
            cause = f"{dialect.client} ignores `{field.key}:`, so the scope is lost"
            yield Quirk(field.line, cause, _key_fix(dialect))


def says_always(dialect: Dialect, header: Header) -> bool:
    """Then the header is shared between tools, and each has been told what its author wants of it."""
    if not dialect.always:
        return False
    key, value = dialect.always
    return header.word(key) == value


def _invented_keys(dialect: Dialect, header: Header) -> Iterator[Quirk]:
    for key, field in header.fields.items():
        letters = key.replace("-", "").replace("_", "")
        if _NEARLY_A_SCOPE_KEY.fullmatch(letters) and re.search(r"[*/]", field.text):
            yield Quirk(field.line, f"No client reads `{field.key}:`, so the scope is lost", _key_fix(dialect))


def _key_fix(dialect: Dialect) -> str:
    if dialect.scope_key:
        return f"Write `{dialect.scope_key}:`"
    return "Remove it, and say in the text where the rule applies"
