"""A tree as it is stored: a base shelf and, for a tree that differs a little from it, a patch shelf on top."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from struct import Struct

from msgspec import msgpack

from remit.adapters.codemap.cache import Damaged, Shelf
from remit.adapters.codemap.languages.registry import language_of
from remit.domain.ranking.tree import Definition, Function, Postings, Wording
from remit.domain.values import Value

POSTING = Struct("=IIQ")
"""The file's number, the count, and the regions."""

# No term has a space, so these cannot meet one.
CATALOGUE = "the catalogue"
BLOBS = "the blobs"
DEFINITIONS = "definitions {}"
FUNCTIONS = "functions {}"
WORDING = "wording {}"
IMPORTS = "imports {}"
IMPORTERS = "importers {}"


class Catalogue(Value, frozen=True, array_like=True):
    fingerprint: str
    paths: list[str]
    kinds: bytes
    lengths: list[int]
    base: str | None = None
    """The name of the shelf that this one patches."""
    replaced: tuple[int, ...] = ()
    """The files whose postings in the base no longer hold."""


class StoredTree:
    """A tree on disk, of which only the rows that are asked for are read."""

    def __init__(self, file: Path) -> None:
        self._shelves = [Shelf(file)]
        catalogue = msgpack.decode(self._required(CATALOGUE), type=Catalogue)
        if catalogue.base:
            self._shelves.append(Shelf(file.with_name(catalogue.base)))
        self.name = file.name
        self.fingerprint = catalogue.fingerprint
        self.paths = catalogue.paths
        self.kinds = catalogue.kinds
        self.lengths = catalogue.lengths
        self._replaced = catalogue.replaced
        self._postings: dict[str, Postings] = {}
        self._functions: dict[int, list[Function]] = {}

    @cached_property
    def numbers(self) -> dict[str, int]:
        numbers = dict(zip(self.paths, range(len(self.paths)), strict=True))
        numbers.pop("", None)
        return numbers

    def frequencies(self, keys: Iterable[str]) -> dict[str, int]:
        wanted = set(keys)
        totals: Counter[str] = Counter()
        for shelf in self._shelves:  # A patch counts what it adds, less what it takes away.
            totals.update(dict(shelf.counts(wanted)))
        return +totals

    def postings(self, key: str) -> Postings:
        if key not in self._postings:
            self._postings[key] = self._load(key)
        return self._postings[key]

    def holders(self, key: str) -> Iterable[int]:
        """The files that hold a key. Unlike `postings` it keeps nothing, so it can be asked of any number of keys."""
        return self._load(key).counts

    def definitions(self, file: int) -> Sequence[Definition]:
        return msgpack.decode(self._required(DEFINITIONS.format(file)), type=list[Definition])

    def functions(self, file: int) -> Sequence[Function]:
        if file not in self._functions:
            self._functions[file] = msgpack.decode(self._required(FUNCTIONS.format(file)), type=list[Function])
        return self._functions[file]

    def wording(self, file: int) -> Wording:
        return msgpack.decode(self._required(WORDING.format(file)), type=Wording)

    def imports(self, file: int) -> Sequence[int]:
        return self._required(IMPORTS.format(file)).cast("I")

    def importers(self, file: int) -> Sequence[int]:
        return self._required(IMPORTERS.format(file)).cast("I")

    def is_parsed(self, file: int) -> bool:
        return language_of(self.paths[file]) is not None

    def listing(self) -> dict[str, str]:
        """The blob id of each path."""
        return msgpack.decode(self._required(BLOBS), type=dict[str, str])

    def close(self) -> None:
        for shelf in self._shelves:
            shelf.close()

    def _load(self, key: str) -> Postings:
        found = _unpack(self._shelves[-1].get(key))
        if len(self._shelves) > 1:
            for file in found.counts.keys() & self._replaced:
                del found.counts[file], found.regions[file]
            patch = _unpack(self._shelves[0].get(key))
            found.counts.update(patch.counts)
            found.regions.update(patch.regions)
        return found

    def _required(self, key: str) -> memoryview:
        for shelf in self._shelves:
            if (value := shelf.get(key)) is not None:
                return value
        raise Damaged


def _unpack(packed: memoryview | None) -> Postings:
    if not packed:
        return Postings({}, {})
    narrow, wide = packed.cast("I"), packed.cast("Q")
    files = narrow[::4].tolist()
    return Postings(dict(zip(files, narrow[1::4], strict=True)), dict(zip(files, wide[1::2], strict=True)))
