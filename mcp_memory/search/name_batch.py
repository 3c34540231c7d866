"""Looking for the names of many notes with one reading of the code, where each would need a search of its own."""

import os
import re
from collections import defaultdict
from functools import cached_property
from itertools import chain

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.notes.evidence import MAX_CITED_BYTES
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Scope
from mcp_memory.search import names

_MIN_TEXTS = 5  # for fewer, git's searches are done sooner
_ONLY_WORDS = bytes(byte if re.match(rb"\w", bytes([byte])) else ord(" ") for byte in range(256))


class NameBatch:
    """`texts` are those that the notes will be made from."""

    def __init__(self, repo: Repo, texts: list[str]) -> None:
        self._repo = repo
        self._expected: set[bytes] = set()
        if len(texts) >= _MIN_TEXTS:
            self._expected = _words_of(" ".join(texts))

    def near(self, wanted: list[str], scope: Scope, cited: list[str]) -> set[str]:
        """Those that `names.near` would find."""
        expected = [name for name in wanted if _words_of(name) and _words_of(name) <= self._expected]
        others = [name for name in wanted if name not in expected]
        found = set(names.near(self._repo, others, scope, cited))
        prefixes = {pattern.prefix for pattern in scope}
        for name in expected:
            with_its_words = set.intersection(*(self._files_by_word[word] for word in _words_of(name)))
            nearby = names.files_nearby(with_its_words, prefixes)
            found.update(names.in_files(self._repo, [name], chain(cited, nearby)))
        return found

    @cached_property
    def _files_by_word(self) -> dict[bytes, set[str]]:
        found = defaultdict(set)
        for path in filter(names.is_code, self._repo.tree.files()):
            for word in words_in_file(self._repo, path, MAX_CITED_BYTES) & self._expected:
                found[word].add(path)
        return found


def words_in_file(repo: Repo, path: str, max_bytes: int) -> set[bytes]:
    """Empty for a link, which may lead anywhere, or for a file that is binary, larger or unreadable."""
    absolute = repo.absolute(path)
    if os.path.islink(absolute):
        return set()
    try:
        data = files.read_bytes(absolute, max_bytes)
    except Unreadable:
        return set()
    if b"\0" in data:
        return set()
    return set(data.translate(_ONLY_WORDS).split())


def _words_of(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_ONLY_WORDS).split())
