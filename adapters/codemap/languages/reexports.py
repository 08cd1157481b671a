"""Following a name through the modules that only pass it on, such as `__init__.py` and `index.ts`."""

from collections.abc import Callable
from functools import cache

from remit.adapters.codemap.languages.files import Files, grouped
from remit.adapters.codemap.languages.outline import EVERYTHING

MAX_HOPS = 6


class Reexports:
    def __init__(self, files: Files, locate: Callable[[str, str], str | None]) -> None:
        """`locate(path, module)` is the file that `module` means in the file `path`."""
        self._files = files
        self._locate = locate
        self._offered = cache(lambda path: grouped((b.alias, b) for b in files.outline(path).bindings if b.alias))
        self.origin = cache(self._origin)

    def _origin(self, path: str, name: str, hops: int = MAX_HOPS) -> str | None:
        """The file from which `path` has `name`: itself if it defines it, and None if it has no such name."""
        if name in self._files.defined(path):
            return path
        if not hops:
            return None
        offered = self._offered(path)
        for binding in offered.get(name, ()):
            if source := self._locate(path, binding.module):
                return self.origin(source, binding.name, hops - 1) or source
        for binding in offered.get(EVERYTHING, ()):
            if (source := self._locate(path, binding.module)) and (found := self.origin(source, name, hops - 1)):
                return found
        return None
