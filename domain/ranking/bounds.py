"""What the caller has said of where the work lies: seeds, a scope and fences."""

from collections.abc import Iterator, Mapping, Sequence

from remit.domain.limits import clip
from remit.domain.paths import covering, is_glob, matches
from remit.domain.ranking.survey import Anchor, Query
from remit.domain.ranking.tree import Tree

MAX_POINTED_FILES = 4
"""A seed that names more files than this, such as a folder, only says where to look."""
ASKED_FOR_SHARE = 0.25
"""A file that a seed or the task names outright needs only this share of the usual probability to be expected."""


class Bounds:
    def __init__(self, tree: Tree, query: Query, forbidden: Sequence[str]) -> None:
        self._tree = tree
        self._scope = query.scope
        self._closed = (*query.fences, *forbidden)
        self._resolved = _resolve(tree, query.seeds)
        self._covered = {
            pattern: [file for path, file in tree.numbers.items() if matches(pattern, path)] for pattern in query.scope
        }
        self._inside = {file for files in self._covered.values() for file in files}
        self.seeds = {
            file: seed for seed, files in self._resolved.items() for file in files if not self._is_closed(file)
        }
        """The seed that names each file."""
        narrow = (files for files in self._resolved.values() if len(files) <= MAX_POINTED_FILES)
        self.pointed_at = {file for files in narrow for file in files if file in self.seeds}
        self.fillers = (self.seeds.keys() - self.pointed_at) or self._inside

    def is_open(self, file: int) -> bool:
        """Whether it may be offered. A scope of files that do not exist yet leaves the rest to be read."""
        return (not self._inside or file in self._inside or file in self.seeds) and not self._is_closed(file)

    def expected(self, anchors: Sequence[Anchor], named: Mapping[int, float], threshold: float) -> tuple[str, ...]:
        """The likely anchors in scope, or else the first. A declared file that is not there yet is to be made."""
        inside = [anchor for anchor in anchors if not self._scope or covering(self._scope, anchor.path)]
        asked_for = {self._tree.paths[file] for file in (*self.pointed_at, *(f for f in named if named[f] == 1))}
        likely = [
            anchor.path
            for anchor in inside
            if (anchor.probability or 0.0) >= threshold * (ASKED_FOR_SHARE if anchor.path in asked_for else 1)
        ]
        unmade = [
            pattern for pattern, files in self._covered.items() if not files and not covering(self._closed, pattern)
        ]
        files = [pattern for pattern in unmade if not is_glob(pattern) and "." in pattern.rpartition("/")[2]]
        return (*(likely or [anchor.path for anchor in inside[:1]]), *files) or tuple(unmade[:1])

    def gaps(self) -> Iterator[str]:
        if lost := [seed for seed, files in self._resolved.items() if not files]:
            yield f"No file or symbol was found for these seeds: {clip(', '.join(lost), 200)}."
        if shut := [seed for seed, files in self._resolved.items() if files and self.seeds.keys().isdisjoint(files)]:
            yield f"These seeds are fenced or forbidden, and were left out: {clip(', '.join(shut), 200)}."
        if empty := [pattern for pattern, files in self._covered.items() if not files]:
            yield f"In scope, but not there yet: {clip(', '.join(empty), 200)}."

    def _is_closed(self, file: int) -> bool:
        return covering(self._closed, self._tree.paths[file]) is not None


def _resolve(tree: Tree, names: Sequence[str]) -> dict[str, list[int]]:
    if not names:
        return {}
    from remit.domain.ranking import seeds

    resolved = {name: seeds.files_of(tree, name) for name in names}
    if not any(resolved.values()):
        raise seeds.unresolvable(tree, names)
    return resolved
