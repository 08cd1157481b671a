"""A settings file in any format, as `install` edits it."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeVar

Pointer = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""
Container = TypeVar("Container", list[Any], dict[str, Any])


class Unreadable(ValueError):
    """The text is not in its format, or not in the shape that its program takes. Its words name the cause."""


class Document(Protocol):
    """A file to edit in place: all other text stays as it is, and `remove` takes back exactly what `add` wrote."""

    @property
    def text(self) -> str: ...

    @property
    def value(self) -> dict[str, Any]: ...

    def add(self, pointer: Pointer, value: object) -> None:
        """Add a new member or last item, with whatever is missing above it."""
        ...

    def remove(self, pointer: Pointer, kept: Mapping[str, str]) -> None:
        """Remove a value, with each container that it leaves empty, other than those `kept` from `empties`."""
        ...

    def empties(self, pointer: Pointer) -> dict[str, str]:
        """The empty container on the way to `pointer`, if there is one, and the space inside it."""
        ...


def container(document: Document, pointer: tuple[str, ...], kind: type[Container]) -> Container:
    """What stands at `pointer`, or an empty one. A value of another shape is never overwritten."""
    found: Any = document.value
    for depth, name in enumerate(pointer, 1):
        wanted = kind if depth == len(pointer) else dict
        if not isinstance(found := found.get(name, wanted()), wanted):
            raise Unreadable(f"`{'.'.join(pointer[:depth])}` is not {'a list' if wanted is list else 'a mapping'}")
    result: Container = found
    return result


def nested(pointer: Pointer, value: object) -> Any:
    """`value` inside the containers that `pointer` names."""
    for step in reversed(pointer):
        value = [value] if isinstance(step, int) else {step: value}
    return value
