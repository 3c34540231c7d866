"""Which part of the code uses a name. The code is read once, when a note first asks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from mcp_memory.intake import mentions
from mcp_memory.intake.layout import RepoLayout
from mcp_memory.repo.scope import common_ancestor, holds, lineage

_MAX_FILES = 30_000
_MIN_NAMES = 4
_CHARS_PER_NAME = 1000  # fewer are passing mentions
_USED = 0.9  # of a text's names, the share that its home uses
_OWNED = 0.4  # and the share that only its home uses; its callers have the others too
_AREA_DEPTH = 2


class NameUses:
    def __init__(self, layout: RepoLayout) -> None:
        self._layout = layout

    def home_of(self, text: str) -> str:
        """The folder that the names in a text belong to. In doubt it is the root."""
        uses = self._uses_in(text)
        if len(uses) < max(_MIN_NAMES, len(text) / _CHARS_PER_NAME):
            return ""
        used = Counter(step for areas in uses for step in {step for area in areas for step in lineage(area)})
        owned = Counter(step for areas in uses for step in lineage(common_ancestor(areas)))
        homes = [one for one in owned if used[one] >= _USED * len(uses) and owned[one] >= _OWNED * len(uses)]
        home = max(sorted(homes), key=len)
        return "" if self._layout.is_nearly_everything(home) else home

    def home_of_short(self, text: str) -> str:
        """A short text has few names, so all must be used in one package or top folder, and most only there."""
        uses = [{self._widened(area) for area in areas} for areas in self._uses_in(text, at_least=1, is_short=True)]
        owners = [area for areas in uses if len(areas) == 1 for area in areas]
        if not owners or 2 * len(owners) < len(uses) or not all(owners[0] in areas for areas in uses):
            return ""
        return "" if self._layout.is_nearly_everything(owners[0]) else owners[0]

    def _widened(self, area: str) -> str:
        return area if area in self._layout.packages else area.partition("/")[0]

    def owners_of(self, text: str) -> list[str]:
        """The areas that have one of the text's names all to themselves."""
        return sorted({areas[0] for areas in self._uses_in(text, at_least=1) if len(areas) == 1})

    def is_foreign_to(self, text: str, modules: list[str]) -> bool:
        """Whether the code has most of the text's names only in other places."""
        uses = self._uses_in(text)
        near = [areas for areas in uses if any(_overlap(area, module) for area in areas for module in modules)]
        return len(uses) >= _MIN_NAMES and 2 * len(near) < len(uses)

    def _uses_in(self, text: str, at_least: int = _MIN_NAMES, is_short: bool = False) -> list[list[str]]:
        """The areas of each name. One that a file is called after belongs there, whoever else uses it."""
        with_a_file = mentions.compounds_in(text) & self._areas_by_file_name.keys()
        names = mentions.compounds_in(text) if is_short else mentions.identifiers_in(text)
        others = names - with_a_file
        if len(with_a_file) + len(others) < at_least:
            return []
        uses = [self._areas_by_file_name[name] for name in with_a_file]
        return uses + [self._areas_by_name[name] for name in others if name in self._areas_by_name]

    @cached_property
    def _areas_by_file_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._layout.code:
            found[path.rpartition("/")[2].partition(".")[0]].append(self._area_of(path))
        return {name: sorted(set(areas)) for name, areas in found.items()}

    @cached_property
    def _areas_by_name(self) -> dict[str, list[str]]:
        """For each name, where it is used."""
        if len(self._layout.code) > _MAX_FILES:
            return {}
        paths_by_area = defaultdict(list)
        for path in self._layout.code:
            paths_by_area[self._area_of(path)].append(path)
        found = defaultdict(list)
        for area, paths in paths_by_area.items():
            for name in self._names_in(paths):
                found[name].append(area)
        return found

    def _area_of(self, path: str) -> str:
        """A package or a wide folder, because a lesson also holds for the code that will be written nearby."""
        return self._layout.part_of(path, _AREA_DEPTH)

    def _names_in(self, paths: list[str]) -> Iterable[str]:
        words: set[bytes] = set()
        for path in paths:
            words |= self._layout.words_in(path)
        return filter(mentions.is_compound, map(bytes.decode, words))


def _overlap(area: str, module: str) -> bool:
    return bool(area) and (holds(area, module) or holds(module, area))
