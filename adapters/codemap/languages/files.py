"""The repository as import resolution sees it. Each table is built on first use."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, lru_cache
from typing import TypeVar

from remit.adapters.codemap.languages.outline import Outline
from remit.domain.paths import folders_above

MAX_NAMESAKES = 8
"""A name that more files than this define points to none of them."""
RECENT_OUTLINES = 256
_EMPTY = Outline()

T = TypeVar("T")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def join(*parts: str) -> str:
    """A normalised repository path. The root is the empty string."""
    path = posixpath.normpath("/".join(filter(None, parts)))
    return "" if path == "." else path


def grouped(pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


class Nearest:
    """Chooses among files of one name the closest to the file that asks, in time that ignores how many there are."""

    def __init__(self, candidates: Iterable[str]) -> None:
        self._under: dict[str, str] = {}
        for candidate in sorted(candidates, key=lambda path: (path.count("/"), path)):
            for folder in folders_above(candidate):
                self._under.setdefault(folder, candidate)

    def to(self, path: str) -> str | None:
        return next((self._under[folder] for folder in folders_above(path) if folder in self._under), None)


def nearest_by_name(pairs: Iterable[tuple[str, str]]) -> dict[str, Nearest]:
    """Arrange pairs of a name and a file that declares it, so that each name leads to its closest file."""
    return {name: Nearest(paths) for name, paths in grouped(pairs).items()}


class Files:
    def __init__(
        self, paths: Collection[str], outline_of: Callable[[str], Outline | None], read: Callable[[str], bytes | None]
    ) -> None:
        self.paths = paths if isinstance(paths, set | frozenset | dict) else frozenset(paths)
        self._outline_of = lru_cache(RECENT_OUTLINES)(outline_of)
        self._read = read
        self.defined = cache(self._defined_in)
        self._endings = cache(self._endings_of)
        self._nearest = cache(lambda tail: Nearest(self.endings(tail)))

    def forget(self) -> None:
        """Drop what has been looked up. The tables that hold only paths stay."""
        for remembered in (self._outline_of, self.defined, self._nearest):
            remembered.cache_clear()

    def first(self, candidates: Iterable[str]) -> str | None:
        return next((path for path in candidates if path in self.paths), None)

    def above(self, path: str, name: str) -> str | None:
        """The closest file of this name in a folder that holds `path`."""
        return self.first(f"{folder}/{name}".lstrip("/") for folder in folders_above(path))

    def outline(self, path: str) -> Outline:
        return self._outline_of(path) or _EMPTY

    def text(self, path: str) -> str:
        """Read a file. It is empty for a path outside the repository, which is never read."""
        content = self._read(path) if path in self.paths else None
        return (content or b"").decode("utf-8-sig", "replace")

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def inside(self, folder: str) -> list[str]:
        return self._by_folder.get(folder, [])

    def nearest(self, tail: str, path: str) -> str | None:
        """Of the paths that end with `tail`, the closest to `path`."""
        return self._nearest(tail).to(path)

    def endings(self, tail: str) -> list[str]:
        """The paths whose last whole parts are `tail`."""
        return self._endings(name_of(tail)).get(tail, [])

    def _defined_in(self, path: str) -> dict[str, str]:
        """The kind of each name that a file defines, leaving out methods, which cannot be imported."""
        return {each.name: each.kind for each in self.outline(path).definitions if each.kind != "method"}

    def _endings_of(self, name: str) -> dict[str, list[str]]:
        named = self.named(name)
        return grouped((path.split("/", cuts)[-1], path) for path in named for cuts in range(path.count("/") + 1))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return grouped((path.rpartition("/")[2], path) for path in self.paths)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return grouped((path.rpartition("/")[0], path) for path in self.paths)
