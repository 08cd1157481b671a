"""A repository's recent commits, arranged for the questions that the ranker asks of them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import field

from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.ranking.words import terms_in
from remit.domain.values import Value

MAX_COMMITS = 3000
MAX_COMMIT_FILES = 25
"""A wider commit is a sweep, and says nothing about which files belong together."""
MAX_MESSAGE_TERMS = 40
MAX_SUBJECT_LENGTH = 300
HEAT_HALF_LIFE = 40
COMPANY_HALF_LIFE = 400


class Commit(Value, frozen=True, array_like=True):
    id: str
    parent: str
    """Empty for a root, or at the edge of a shallow clone."""
    author: str
    message: str
    added: tuple[str, ...]
    modified: tuple[str, ...]
    deleted: tuple[str, ...]


class CommitRecord(Value, frozen=True, array_like=True):
    """One file's changes."""

    packed_ages: bytes = b""
    heat: float = 0.0
    """Its changes, each worth half as much for every `HEAT_HALF_LIFE` commits since."""
    company: float = 0.0
    """The same over a longer time, counting only commits that changed source, and narrow ones most."""

    @property
    def ages(self) -> Sequence[int]:
        return _unpack(self.packed_ages)


class History(Value, frozen=True):
    """Recent commits, each known by its age, the newest being 0. Lists of numbers are packed, to load quickly."""

    depth: int = 0
    """How many commits were read, sweeps included."""
    paths: tuple[str, ...] = ()
    """The busiest first."""
    records: dict[str, CommitRecord] = field(default_factory=dict)
    by_term: dict[str, bytes] = field(default_factory=dict)
    lengths: tuple[int, ...] = ()
    """By age: how many terms the message has."""
    changed: tuple[bytes, ...] = ()
    """By age: indexes into `paths`."""
    kinds: tuple[int, ...] = ()
    """By age: a bit for each kind of file that was changed."""
    subjects: bytes = b""
    """By age, a line each: the commit's id, a space, and its subject."""

    def subjects_of(self, ages: Sequence[int]) -> dict[int, tuple[str, str]]:
        """Each commit's id, and the first line of its message."""
        lines = self.subjects.split(b"\n", max(ages, default=0) + 1)
        return {age: lines[age].decode().partition(" ")[::2] for age in ages if self.subjects}

    def files_of(self, age: int) -> list[str]:
        return [self.paths[index] for index in _unpack(self.changed[age])]

    def record_of(self, path: str) -> CommitRecord:
        return self.records.get(path, _UNCHANGED)

    def mentions_of(self, term: str) -> Sequence[int]:
        return _unpack(self.by_term.get(term, b""))


_UNCHANGED = CommitRecord()


def digest(commits: Sequence[Commit]) -> History:
    """Arrange commits, given newest first."""
    messages: list[list[str]] = []
    changes: list[list[str]] = []
    subjects: list[str] = []
    by_path: defaultdict[str, list[int]] = defaultdict(list)
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    for age, (commit, paths) in enumerate(_narrow(commits)):
        messages.append(list(dict.fromkeys(terms_in(commit.message[:1000])))[:MAX_MESSAGE_TERMS])
        changes.append(paths)
        subjects.append(f"{commit.id} {_subject(commit)}")
        for term in messages[age]:
            by_term[term].append(age)
        for path in paths:
            by_path[path].append(age)
    bits = {path: 1 << kind_of(path) for path in by_path}
    kinds = tuple(sum({bits[path] for path in paths}) for paths in changes)
    heat = [0.5 ** (age / HEAT_HALF_LIFE) for age in range(len(changes))]
    company = [
        0.5 ** (age / COMPANY_HALF_LIFE) / len(paths) ** 0.5 * (kinds[age] >> FileKind.SOURCE & 1)
        for age, paths in enumerate(changes)
    ]
    records = {
        path: CommitRecord(_pack(ages), sum(heat[age] for age in ages), sum(company[age] for age in ages))
        for path, ages in by_path.items()
    }
    indexes = {path: index for index, path in enumerate(sorted(records, key=lambda path: -records[path].company))}
    return History(
        len(commits),
        tuple(indexes),
        records,
        {term: _pack(ages) for term, ages in by_term.items()},
        tuple(map(len, messages)),
        tuple(_pack(indexes[path] for path in paths) for paths in changes),
        kinds,
        "\n".join(subjects).encode(errors="replace"),
    )


def _subject(commit: Commit) -> str:
    """A long subject is cut between words, since half a secret would not be known for one and masked."""
    line = commit.message.lstrip().partition("\n")[0]
    return line if len(line) <= MAX_SUBJECT_LENGTH else line[:MAX_SUBJECT_LENGTH].rpartition(" ")[0]


def _narrow(commits: Sequence[Commit]) -> Iterator[tuple[Commit, list[str]]]:
    """Each commit that is no sweep, with its files under their latest names: a file that was moved keeps its past."""
    moved: dict[str, str] = {}
    for commit in commits:
        moves = _moves(commit)
        paths = [moved.get(path, path) for path in (*commit.modified, *commit.added) if path not in moves]
        moved |= {old: moved.get(new, new) for new, old in moves.items()}
        if commit.parent and 0 < len(paths) <= MAX_COMMIT_FILES:
            yield commit, list(dict.fromkeys(paths))


def _moves(commit: Commit) -> dict[str, str]:
    """Find the old path of each new one by its name, since git would need every blob to tell by content."""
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
