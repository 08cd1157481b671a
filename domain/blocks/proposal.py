"""Proposing blocks from a repository's folders."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from heapq import nsmallest
from posixpath import basename, dirname, splitext

from remit.domain.paths import is_glob, with_folders
from remit.domain.ranking.kinds import FileKind, kind_of

MAX_BLOCKS = 10
MAX_FOLDERS_TRIED = 40
DOMINANT_SHARE = 0.4
"""A top-level folder with more of the code than this is divided into its own folders."""
INNER_DOMINANT_SHARE = 0.6
"""The same further in, where two packages of a size should stay whole."""
NOT_CODE_WEIGHT = 0.1
MAX_LISTED_FILES = 15
"""More files of one suffix in a folder are named by a glob."""
REST = "root"
"""The block of the top-level files, and of folders too small for a block of their own."""
_CONTAINERS = frozenset({"src", "lib", "packages", "crates", "apps", "services", "modules", "internal", "pkg"})
_NEVER_SPLIT = frozenset({"test", "tests", "spec", "doc", "docs", "examples", "vendor", "third_party", "node_modules"})


def propose(files: Sequence[str]) -> dict[str, list[str]]:
    """Divide `files` into blocks, and give each block's name with its paths. Every file lies in exactly one.

    The folders with the most code get blocks, however deep they lie. Each has what none inside it takes.
    """
    tree, chosen = _Folders(files), {""}
    for folder in nsmallest(MAX_FOLDERS_TRIED, tree.eligible(""), key=lambda each: (-tree.weights[each], each)):
        if len(tree.blocks(chosen | {folder})) <= MAX_BLOCKS:
            chosen.add(folder)
    return tree.blocks(chosen)


class _Folders:
    """A repository's folders, of which the root is the empty string."""

    def __init__(self, files: Sequence[str]) -> None:
        self.weights: dict[str, float] = defaultdict(float)
        self._code: Counter[str] = Counter()
        self._inner: dict[str, set[str]] = defaultdict(set)
        self._files: dict[str, list[str]] = defaultdict(list)
        for path in files:
            self._files[dirname(path)].append(path)
        for folder, own in self._files.items():
            code = sum(kind_of(path) is FileKind.SOURCE for path in own)
            self._code[""] += code
            for above in with_folders(folder) if folder else ():
                self._code[above] += code
                self.weights[above] += code + NOT_CODE_WEIGHT * (len(own) - code)
                self._inner[dirname(above)].add(above)

    def eligible(self, folder: str) -> Iterator[str]:
        """List the folders inside this one that could be blocks."""
        for inner in self._inner[folder]:
            if not basename(inner).startswith("."):
                yield inner
                if basename(inner) not in _NEVER_SPLIT and (inner in _CONTAINERS or self._is_dominant(inner)):
                    yield from self.eligible(inner)

    def blocks(self, chosen: Collection[str]) -> dict[str, list[str]]:
        divided = {"", *(above for folder in chosen for above in with_folders(folder)[:-1])}

        def paths(folder: str) -> list[str]:
            if folder not in divided:
                return [folder]
            rest = (path for inner in self._inner[folder] if inner not in chosen for path in paths(inner))
            return [*self._own_files(folder), *rest]

        found: dict[str, list[str]] = defaultdict(list)
        for folder in chosen:
            found[folder or REST] += paths(folder)
        return {name: sorted(found[name]) for name in sorted(found) if found[name]}

    def _is_dominant(self, folder: str) -> bool:
        is_inner = "/" in folder and len(self._inner[dirname(folder)]) > 1
        return self._code[folder] > self._code[""] * (INNER_DOMINANT_SHARE if is_inner else DOMINANT_SHARE)

    def _own_files(self, folder: str) -> set[str]:
        """Name the files that lie directly in a folder. At the root a glob would apply at any depth."""
        suffixes = Counter(splitext(path)[1] for path in self._files[folder])
        of_folders = {splitext(inner)[1] for inner in self._inner[folder]}

        def pattern(path: str) -> str:
            suffix = splitext(path)[1]
            is_common = suffix and suffixes[suffix] > MAX_LISTED_FILES and suffix not in of_folders
            return f"{folder}/*{suffix}" if folder and is_common and not is_glob(folder + suffix) else path

        return set(map(pattern, self._files[folder]))
