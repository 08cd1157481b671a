"""The base of every record in Remit, and type checks for the records that a library's caller builds by hand."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple, fields, force_setattr

from remit.domain.refusals import Code, Refusal

T = TypeVar("T")
_NEXT_MOVE = "See `help()` of the name that you called."


class Value(msgspec.Struct, frozen=True):
    """An immutable record that compares by its fields and encodes as a JSON object."""


class Checked(Value, frozen=True):
    """A record that takes an enum as its string and a tuple as a list, and refuses a value of any other type."""

    def __post_init__(self) -> None:
        converted = _convert(self, _unchecked_twin(type(self)), type(self).__name__)
        for name, value in zip(self.__struct_fields__, astuple(converted), strict=True):
            force_setattr(self, name, value)


def checked(value: object, kind: type[T]) -> T:
    """The value as a `kind`, with every record inside it converted as `Checked` converts its fields."""
    return _convert(msgspec.to_builtins(value, enc_hook=lambda other: other), kind, kind.__name__)


def require(value: object, *kinds: type) -> None:
    """Refuse a value that is of none of these types."""
    if not isinstance(value, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise Refusal(Code.INVALID_INPUT, f"Expected {wanted}, got {type(value).__name__}.", _NEXT_MOVE)


def each(values: Iterable[object], kind: type[T]) -> Iterator[T]:
    """Pass on each value, and refuse one that is not a `kind`."""
    require(values, Iterable)
    for value in values:
        require(value, kind)
        yield value  # type: ignore[misc]


def _convert(value: object, kind: type[T], name: str) -> T:
    try:
        return msgspec.convert(value, kind, from_attributes=True)
    except msgspec.ValidationError as error:
        raise Refusal(Code.INVALID_INPUT, f"That is no valid {name}: {error}.", _NEXT_MOVE) from None


@cache
def _unchecked_twin(kind: type[Value]) -> type[Any]:
    """The same fields with no `__post_init__`, which converting to `kind` itself would call again."""
    return msgspec.defstruct(kind.__name__, [(field.name, field.type) for field in fields(kind)])
