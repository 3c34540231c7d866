"""Code blocks inside code blocks. Markdown ends the outer one early, but its author and an agent do not."""

import re

_FENCE = re.compile(r"[ \t]*`{3,}[ \t]*([^`\s]*)[^`]*")


def lines_meant_as_code(text: str) -> set[int]:
    """A fence that names a language opens a block, even inside another. None count in a block that never ends."""
    found: set[int] = set()
    opened: list[int] = []
    for number, line in enumerate(text.split("\n"), 1):
        fence = _FENCE.fullmatch(line)
        if fence and (fence[1] or not opened):
            opened.append(number)
        elif fence:
            found.update(range(opened.pop(), number))
    return found
