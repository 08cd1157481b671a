"""Build files as people leave them: a broken file, or a value of the wrong type, reads as absent."""

from contextlib import suppress

import msgspec

from remit.adapters import jsonc
from remit.domain.values import Value


class Setting(Value, frozen=True):
    value: object = None

    def at(self, *keys: str) -> "Setting":
        value = self.value
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return Setting(value)

    def items(self) -> list[tuple[str, "Setting"]]:
        return [(key, Setting(value)) for key, value in self.value.items()] if isinstance(self.value, dict) else []

    def each(self) -> list["Setting"]:
        """The members of a list. A lone value is a list of one."""
        values = self.value if isinstance(self.value, list) else [self.value]
        return [Setting(value) for value in values if value is not None]

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""


def json(text: str) -> Setting:
    """Read JSON, with the comments and trailing commas that `tsconfig.json` allows. Plain JSON is read far quicker."""
    with suppress(msgspec.DecodeError, RecursionError):
        return Setting(msgspec.json.decode(text))
    with suppress(ValueError):
        return Setting(jsonc.parse(text).value)
    return Setting()


def toml(text: str) -> Setting:
    import tomllib

    try:
        return Setting(tomllib.loads(text))
    except (ValueError, RecursionError):
        return Setting()
