"""Regular expressions that cost nothing until a text might match them.

A hook is a new process each time, and compiling is a large part of its run. Yet most of its patterns are for some
other tool's output, or for a secret that the text does not hold.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

_NO_MATCH = "(?!)"


class LazyPattern:
    def __init__(self, source: str, *clues: str) -> None:
        """Every match must hold one of the `clues`, if there are any. They are in lower case if `source` ignores case.

        tests/test_patterns.py checks that of every pattern in the package.
        """
        self.source = source
        self.clues = clues
        self._compiled: re.Pattern[str] | None = None

    def may_match(self, text: str) -> bool:
        if "(?i" in self.source:
            if not text.isascii():  # a few other letters pass for ASCII ones when case is ignored
                return True
            text = text.lower()
        return not self.clues or any(map(text.__contains__, self.clues))

    def _for(self, text: str) -> re.Pattern[str]:
        if self._compiled is None:
            if not self.may_match(text):
                return re.compile(_NO_MATCH)
            self._compiled = re.compile(self.source)
        return self._compiled

    def search(self, text: str) -> re.Match[str] | None:
        return (self._compiled or self._for(text)).search(text)

    def match(self, text: str, position: int = 0) -> re.Match[str] | None:
        return (self._compiled or self._for(text)).match(text, position)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return (self._compiled or self._for(text)).fullmatch(text)

    def findall(self, text: str) -> list[Any]:
        return (self._compiled or self._for(text)).findall(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return (self._compiled or self._for(text)).finditer(text)

    def sub(self, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
        return (self._compiled or self._for(text)).sub(replacement, text)
