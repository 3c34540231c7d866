"""A number with its noun, and a list that counts what it leaves out."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    if noun.endswith("ry"):
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}s"


def first_few(names: Sequence[str], limit: int) -> str:
    """Such as "a, b and 3 more"."""
    text = ", ".join(names[:limit])
    if len(names) > limit:
        text += f" and {len(names) - limit} more"
    return text
