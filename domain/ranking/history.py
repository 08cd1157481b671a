"""A repository's recent commits, arranged for the questions that the ranker asks of them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

from remit.domain.ranking.words import terms_in
from remit.domain.values import Value

MAX_COMMITS = 3000
MAX_COMMIT_FILES = 25
"""A wider commit is a sweep, and says nothing about which files belong together."""
MAX_MESSAGE_TERMS = 40


class Commit(Value, frozen=True, array_like=True):
    id: str
    parent: str
    """Empty for a root, or at the edge of a shallow clone."""
    author: str
    message: str
    added: tuple[str, ...]
    modified: tuple[str, ...]
    deleted: tuple[str, ...]


class History(Value, frozen=True):
    """A commit is known by its age, the newest being 0. Lists of numbers are packed, so that loading is quick."""

    depth: int = 0
    """How many commits were read, sweeps included."""
    paths: tuple[str, ...] = ()
    lengths: tuple[int, ...] = ()
    """By age: how many terms the message has."""
    changed: tuple[bytes, ...] = ()
    """By age: indexes into `paths`."""
    by_path: dict[str, bytes] = {}
    by_term: dict[str, bytes] = {}

    def files_of(self, age: int) -> list[str]:
        return [self.paths[index] for index in _unpack(self.changed[age])]

    def changes_to(self, path: str) -> Sequence[int]:
        return _unpack(self.by_path.get(path, b""))

    def mentions_of(self, term: str) -> Sequence[int]:
        return _unpack(self.by_term.get(term, b""))


def digest(commits: Sequence[Commit]) -> History:
    """Arrange commits, given newest first. A file that was moved keeps its past."""
    moved: dict[str, str] = {}
    indexes: dict[str, int] = {}
    by_path: defaultdict[str, list[int]] = defaultdict(list)
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    lengths: list[int] = []
    changed: list[bytes] = []
    for commit in commits:
        moves = _moves(commit)
        paths = [moved.get(path, path) for path in (*commit.modified, *commit.added) if path not in moves]
        moved |= {old: moved.get(new, new) for new, old in moves.items()}
        if not commit.parent or not 0 < len(paths) <= MAX_COMMIT_FILES:
            continue
        age = len(lengths)
        terms = list(dict.fromkeys(terms_in(commit.message[:1000])))[:MAX_MESSAGE_TERMS]
        for term in terms:
            by_term[term].append(age)
        for path in dict.fromkeys(paths):
            by_path[path].append(age)
        lengths.append(len(terms))
        changed.append(_pack({indexes.setdefault(path, len(indexes)): None for path in paths}))
    return History(
        len(commits),
        tuple(indexes),
        tuple(lengths),
        tuple(changed),
        {path: _pack(ages) for path, ages in by_path.items()},
        {term: _pack(ages) for term, ages in by_term.items()},
    )


def _moves(commit: Commit) -> dict[str, str]:
    """The old path of each new one. Names tell enough, and git would need every blob to tell by content."""
    if not (commit.added and commit.deleted):
        return {}
    gone: defaultdict[str, list[str]] = defaultdict(list)
    for path in commit.deleted:
        gone[_name(path)].append(path)
    moves = {}
    for path in commit.added:
        if olds := gone.get(_name(path)):
            moves[path] = olds.pop(0)  # Both lists are sorted, so namesakes that move together pair up.
    return moves


def _name(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def _pack(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def _unpack(packed: bytes) -> Sequence[int]:
    return memoryview(packed).cast("I")
