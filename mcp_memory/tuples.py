"""`NamedTuple`, made quick to define. To type checkers it is the standard one.

The standard one compiles a constructor for each class. A hook defines some seventy such classes each time it starts,
which would take a sixth of its run. Here they all share one constructor.
"""

from collections import _tuplegetter  # type: ignore[attr-defined]
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self

__all__ = ["NamedTuple"]

_new_tuple = tuple.__new__


class _WithFields(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
        made: Any = super().__new__(cls, name, bases, body | {"__slots__": ()})
        fields = tuple(made.__annotations__)
        made._fields = fields
        made._field_defaults = {field: body[field] for field in fields if field in body}
        made.__match_args__ = fields  # type: ignore[misc]
        for position, field in enumerate(fields):
            setattr(made, field, _tuplegetter(position, None))
        return made  # type: ignore[no-any-return]


class _Methods(tuple[Any, ...]):
    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]]
    _field_defaults: ClassVar[dict[str, Any]]

    def __new__(cls, /, *values: Any, **named: Any) -> Self:
        if not named and len(values) == len(cls._fields):
            return _new_tuple(cls, values)
        all_values = list(values)
        defaults = cls._field_defaults
        for field in cls._fields[len(values) :]:
            if field in named:
                all_values.append(named.pop(field))
            elif field in defaults:
                all_values.append(defaults[field])
            else:
                raise TypeError(f"{cls.__name__} needs a value for {field}")
        if named or len(values) > len(cls._fields):
            raise TypeError(f"{cls.__name__} takes one value for each of {cls._fields}")
        return _new_tuple(cls, all_values)

    @classmethod
    def _make(cls, values: Iterable[Any]) -> Self:
        made = _new_tuple(cls, values)
        if len(made) != len(cls._fields):
            raise TypeError(f"{cls.__name__} takes one value for each of {cls._fields}")
        return made

    def _replace(self, /, **changes: Any) -> Self:
        replaced = _new_tuple(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise TypeError(f"{type(self).__name__} has no field {next(iter(changes))}")
        return replaced

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{field}={value!r}" for field, value in self._asdict().items())
        return f"{type(self).__name__}({fields})"


if TYPE_CHECKING:
    from typing import NamedTuple  # noqa: TID251
else:

    class NamedTuple(_Methods, metaclass=_WithFields):
        pass
