"""A server's latest views. An agent asks about one file many times, and what applies to it seldom changes meanwhile."""

from collections.abc import Callable, Hashable

from mcp_memory.search.shown import View

_MAX_VIEWS = 32
_MAX_ENTRIES = 10_000  # in all but the latest view


class KeptViews:
    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[object, View]] = {}

    def get(self, key: Hashable, inputs: object, make: Callable[[], View]) -> View:
        """`inputs` are all else that `make` depends on, as they are now. So a view is never out of date."""
        known = self._kept.pop(key, None)
        if known and known[0] == inputs:
            self._kept[key] = known
            return known[1]
        self._make_room()
        view = make()
        self._kept[key] = inputs, view
        return view

    def _make_room(self) -> None:
        entries = sum(view.source.size for _, view in self._kept.values())
        while len(self._kept) >= _MAX_VIEWS or entries > _MAX_ENTRIES:
            _, oldest = self._kept.pop(next(iter(self._kept)))
            entries -= oldest.source.size
