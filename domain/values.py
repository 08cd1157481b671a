"""The base of every record in Remit, and type checks for the records that a library's caller builds by hand."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple, fields, force_setattr

from remit.domain.refusals import Code, Refusal

T = TypeVar("T")
C = TypeVar("C", bound="Checked")


class Value(msgspec.Struct, frozen=True):
    """An immutable record that compares by its fields and encodes as a JSON object."""


class _CheckedMeta(msgspec.StructMeta):
    """Checks a record as it is made. A `__post_init__` would run on decoding too, and halve its speed."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return rechecked(super().__call__(*args, **kwargs))


class Checked(Value, frozen=True, metaclass=_CheckedMeta):
    """A record that takes an enum as its string and a tuple as a list, and refuses a value of any other type."""


def rechecked(record: C) -> C:
    """Convert a record's fields to their types. `replace` skips that, so a public function does it again."""
    converted = _convert(record, _twin(type(record)), type(record).__name__)
    for name, value in zip(record.__struct_fields__, astuple(converted), strict=True):
        force_setattr(record, name, value)
    return record


def checked(value: object, kind: type[T]) -> T:
    """The value as a `kind`, with every record inside it converted as `Checked` converts its fields."""
    return _convert(msgspec.to_builtins(value, enc_hook=lambda other: other), kind, kind.__name__)


def require(value: object, *kinds: type) -> None:
    """Refuse a value that is of none of these types."""
    if not isinstance(value, kinds):
        raise _wrong(f"Expected {' or '.join(kind.__name__ for kind in kinds)}, got {type(value).__name__}.")


def each(values: Iterable[T], kind: type[T]) -> Iterator[T]:
    """Pass on each value. One that is not a `kind` is refused, and so is a string in place of the list."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise _wrong(f"Expected a list of {kind.__name__}, got {type(values).__name__}.")
    for value in values:
        require(value, kind)
        yield value


def _convert(value: object, kind: type[T], name: str) -> T:
    try:
        return msgspec.convert(value, kind, from_attributes=True)
    except msgspec.ValidationError as error:
        raise _wrong(f"That is no valid {name}: {error}.") from None


def _wrong(message: str) -> Refusal:
    return Refusal(Code.INVALID_INPUT, message, "See `help()` of the name that you called.")


@cache
def _twin(kind: type[Value]) -> type[Any]:
    """Another class with the same fields, since `convert` passes a record of the class asked for unchecked."""
    return msgspec.defstruct(kind.__name__, [(field.name, field.type) for field in fields(kind)])


def texts(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    """Every string in a record, with the name of its field."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, msgspec.Struct):
        for name in value.__struct_fields__:
            yield from texts(getattr(value, name), name)
    elif isinstance(value, tuple | list | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from texts(item, field)
