"""TOML, edited in place.

tomlkit puts a new table above the root's later keys where its parent was made by a dotted key, and takes the comments
below a table away with it. So whole lines are tried first, and an edit counts only if it reads back as meant.
"""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

import tomlkit

from remit.adapters.install.document import Pointer, Unreadable, nested


class TomlText:
    def __init__(self, text: str) -> None:
        try:
            self.text, self.value = text, tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise Unreadable(f"it is not TOML ({error})") from None

    def add(self, pointer: Pointer, value: object) -> None:
        table = tomlkit.dumps(nested(pointer, value))
        at_the_end = f"{self.text}\n{table}" if self.text.endswith("\n") else f"{self.text}\n\n{table.rstrip()}"
        self._edit(at_the_end if self.text else table, pointer, value)

    def remove(self, pointer: Pointer, kept: Mapping[str, str]) -> None:
        name = r"\.".join(f'"?{re.escape(str(step))}"?' for step in pointer)
        table = rf"(?:\n\n?|\A)[ \t]*\[{name}(?:\.\w+)*\].*(?:(?:\n[ \t]*(?:#.*)?(?=\n)|(?!))*+\n[ \t]*[^\s\[#].*)*"
        without = re.sub(table, "", self.text)
        self._edit(without.removeprefix("\n") if re.match(rf"\[{name}\]", self.text) else without, pointer, None)

    def empties(self, pointer: Pointer) -> dict[str, str]:
        """Give none: adding a table writes no header for its parent, so there is never one to tell from the user's."""
        return {}

    def _edit(self, by_lines: str, pointer: Pointer, value: object) -> None:
        meant = _changed(deepcopy(self.value), pointer, value)
        for text in (by_lines, None):
            with suppress(ValueError, tomlkit.exceptions.TOMLKitError):
                if text is None:
                    text = tomlkit.dumps(_changed(tomlkit.parse(self.text), pointer, value))
                found = tomllib.loads(text)
                if repr(_comparable(found)) == repr(_comparable(meant)):  # As text, since `nan` equals nothing.
                    self.text, self.value = text, found
                    return
        raise Unreadable(f"`{'.'.join(map(str, pointer))}` cannot be edited without changing something else")


def _changed(root: Any, pointer: Pointer, value: object) -> Any:
    """Give the value as it should be after an edit. A new value of None deletes."""
    holder = root
    for step in pointer[:-1]:
        holder = holder.setdefault(step, {})
    if value is None:
        del holder[pointer[-1]]
    else:
        holder[pointer[-1]] = value
    return root


def _comparable(value: object) -> object:
    """Put a value in one order, and without the empty tables that come and go with what they hold."""
    if not isinstance(value, dict):
        return value
    return {name: _comparable(value[name]) for name in sorted(value) if value[name] != {}}
