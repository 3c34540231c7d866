"""Our NamedTuple does what the standard one does."""

import copy
import json
import pickle
import typing

import pytest

from mcp_memory import tuples


class Ours(tuples.NamedTuple):
    name: str
    count: int = 1
    cls: str | None = None

    @property
    def doubled(self):
        return self.count * 2


class Standard(typing.NamedTuple):
    name: str
    count: int = 1
    cls: str | None = None

    @property
    def doubled(self):
        return self.count * 2


def matched(kind):
    match kind("a", 2):
        case kind(name, count):
            return name, count


USES = {
    "by position": lambda kind: kind("a", 2, "c"),
    "with defaults": lambda kind: kind("a"),
    "by name": lambda kind: kind(cls="c", name="a"),
    "fields": lambda kind: (kind("a", 2).name, kind("a", 2).count, kind("a").cls, kind("a", 2).doubled),
    "replace": lambda kind: kind("a")._replace(cls="c", count=3),
    "make": lambda kind: kind._make(iter(["a", 2, None])),
    "as a dict": lambda kind: list(kind("a")._asdict().items()),
    "description": lambda kind: (kind._fields, kind._field_defaults),
    "repr": lambda kind: repr(kind("a")).removeprefix(kind.__name__),
    "hash": lambda kind: hash(kind("a")),
    "json": lambda kind: json.dumps(kind("a")),
    "copy": lambda kind: copy.deepcopy(kind("a", 2)).count,
    "pickle": lambda kind: pickle.loads(pickle.dumps(kind("a", 2))).count,
    "match": matched,
}
MISUSES = {
    "too few": lambda kind: kind(count=2),
    "too many": lambda kind: kind("a", 2, "c", "d"),
    "twice": lambda kind: kind("a", name="b"),
    "unknown": lambda kind: kind("a", size=2),
    "replace unknown": lambda kind: kind("a")._replace(size=2),
    "make too few": lambda kind: kind._make(["a"]),
    "assign": lambda kind: setattr(kind("a"), "name", "b"),
    "add an attribute": lambda kind: setattr(kind("a"), "size", 2),
}


@pytest.mark.parametrize("use", USES)
def test_it_gives_the_same(use):
    assert USES[use](Ours) == USES[use](Standard)


@pytest.mark.parametrize("kind", [Ours, Standard])
@pytest.mark.parametrize("misuse", MISUSES)
def test_it_refuses_the_same(kind, misuse):
    with pytest.raises((TypeError, ValueError, AttributeError)):
        MISUSES[misuse](kind)
