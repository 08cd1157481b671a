"""The base of every record in Remit."""

from msgspec import Struct


class Value(Struct, frozen=True):
    """An immutable record that compares by its fields and encodes as a JSON object."""
