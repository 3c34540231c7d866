"""Which part of the code uses a name. The code is read once, when a note first asks."""

import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.intake import mentions
from mcp_memory.intake.layout import Layout, is_documentation
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import common_ancestor, lineage, parent

_MAX_FILES = 30_000
_MAX_FILE_BYTES = 200_000  # a larger one was not written by hand
_MIN_NAMES = 2
_AGREEMENT = 0.75
_AREA_DEPTH = 2
_NOT_CODE = re.compile(
    r"(?i)\.(?:mdx?|mdc|markdown|rst|adoc|txt|jsonl?|csv|lock|log|snap|svg|png|jpe?g|gif|webp|pdf)$"
    r"|(?:^|/)(?:\.(?!github/)[^/]+|node_modules|vendor|third[-_]party)/"
)
_TEST = re.compile(r"(?:^|[/._-])(?:[Tt]ests?|specs?|e2e|testdata|fixtures|examples?)[/._-]|[a-z]Tests?[/.]")
_ONLY_NAMES = bytes(byte if re.match(rb"\w", bytes([byte])) else ord(" ") for byte in range(256))


class NameUses:
    def __init__(self, repo: Repo, layout: Layout) -> None:
        self._repo = repo
        self._layout = layout

    def home_of(self, names: set[str]) -> str | None:
        """The folder outside which the code hardly uses these names. None if too few of them are in the code."""
        if len(names) < _MIN_NAMES:
            return None
        homes = [self._homes[name] for name in names if name in self._homes]
        if len(homes) < _MIN_NAMES:
            return None
        held = Counter(step for home in homes for step in lineage(home))
        home = max((folder for folder, count in held.items() if count >= _AGREEMENT * len(homes)), key=len)
        return "" if self._is_nearly_everything(home) else home

    def _is_nearly_everything(self, folder: str) -> bool:
        """As `src` is. To narrow a note to it would only hide it from the tests."""
        if "/" in folder or folder in self._layout.packages:
            return False
        return 2 * sum(path.startswith(f"{folder}/") for path in self._code) > len(self._code)

    @cached_property
    def _code(self) -> list[str]:
        """Tests and examples use every module's names, so they tell nothing."""
        code = [path for path in self._layout.files if not _NOT_CODE.search(path) and not is_documentation(path)]
        return [path for path in code if not _TEST.search(path)]

    @cached_property
    def _homes(self) -> dict[str, str]:
        """For each name, the folder around all its uses."""
        if len(self._code) > _MAX_FILES:
            return {}
        areas = defaultdict(list)
        for path in self._code:
            areas[self._area_of(path)].append(path)
        homes: dict[str, str] = {}
        for area, paths in areas.items():
            for name in self._names_in(paths):
                homes[name] = common_ancestor([homes.get(name, area), area])
        return homes

    def _area_of(self, path: str) -> str:
        """A package or a wide folder, because a lesson also holds for the code that will be written nearby."""
        steps = lineage(parent(path))
        packages = [step for step in steps if step in self._layout.packages]
        return (packages or steps[: _AREA_DEPTH + 1])[-1]

    def _names_in(self, paths: list[str]) -> Iterable[str]:
        words: set[bytes] = set()
        for path in paths:
            with contextlib.suppress(Unreadable):
                data = files.read_bytes(self._repo.absolute(path), _MAX_FILE_BYTES)
                if b"\0" not in data:
                    words.update(data.translate(_ONLY_NAMES).split())
        return filter(mentions.is_compound, map(bytes.decode, words))
