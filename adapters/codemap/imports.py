"""Resolving the imports of many files, with their outlines in a spill file and not in memory."""

from collections.abc import Iterable

from remit.adapters.codemap.contents import Contents
from remit.adapters.codemap.languages.outline import Outline
from remit.adapters.codemap.languages.registry import Resolver, language_of
from remit.adapters.codemap.reader import Reader
from remit.adapters.codemap.spill_file import SpillFile


class Imports:
    def __init__(self, contents: Contents, reader: Reader, spill: SpillFile) -> None:
        self._contents = contents
        self._reader = reader
        self._spill = spill
        self._outlines: dict[str, int] = {}
        self._build_files: dict[str, int] = {}
        self.of = Resolver(contents.listing, self._outline, self._build_file).imports

    def keep(self, path: str, outline: Outline) -> None:
        """Keep an outline that is at hand, to save fetching it."""
        if language_of(path):
            self._outlines[path] = self._spill.put(outline)

    def fetch(self, paths: Iterable[str]) -> None:
        """Fetch the outlines that will be needed together, which is quicker than one by one."""
        wanted = [path for path in paths if path not in self._outlines and language_of(path)]
        for path, reading in self._reader.readings(wanted):
            self.keep(path, reading.outline)

    def _outline(self, path: str) -> Outline | None:
        if path not in self._outlines and path in self._contents.listing:
            self.fetch([path])
        return self._spill.get(self._outlines[path], Outline) if path in self._outlines else None

    def _build_file(self, path: str) -> bytes:
        """Ask git only once, though the resolver forgets and asks again."""
        if path not in self._build_files:
            self._build_files[path] = self._spill.put(self._contents.read(path) or b"")
        return self._spill.get(self._build_files[path], bytes)
