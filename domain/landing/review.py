"""A candidate's merge and diff, and what in them deserves a second look."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.gates import Gate
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.values import Value

_GATE_FILES = re.compile(
    r"conftest\.py|sitecustomize\.py|\.?pytest\.(ini|toml|py)|tox\.ini|noxfile\.py|setup\.(cfg|py)|pyproject\.toml"
    r"|\.coveragerc|(gnu)?makefile|justfile|rakefile|\.rspec|cmakelists\.txt|package\.json|\.npmrc|\.mocharc\..*"
    r"|(jest|vitest|vite|karma|playwright|cypress)\.(config|conf|setup)\..*|cargo\.toml|build\.rs|go\.(mod|work)"
    r"|pom\.xml|build\.gradle(\.kts)?|phpunit\.xml.*"
)
# A gate may name the tests that it runs. Any other file that it names, such as `run_tests.sh`, is how it runs them.
_TEST_CASES = re.compile(r"^test_|[._](test|spec)\.")
# An added line can switch a test off as well as a removed one.
_SWITCHES_OFF = re.compile(r"skip|xfail|expectedfailure|ignore|disabled|pending|\.only|\b(xit|return|exit)\b", re.I)


class Merge(Value, frozen=True):
    """What merging a candidate would come to."""

    tree: str | None
    """None if there are conflicts, or nothing to merge."""
    conflicts: tuple[str, ...] = ()
    arrived: bool = False
    """The target already holds the work, merged or squashed."""


class FileDiff(Value, frozen=True):
    path: str
    status: ChangeStatus
    added: int | None
    """None, as `removed` is, for a binary file."""
    removed: int | None
    patch: str | None
    """Its hunks. None where they are too long to show."""
    modes: tuple[str, str] | None = None
    """Before and after, where the file is or was anything other than a plain one."""


class Concern(StrEnum):
    DELETES_TESTS = "deletes_tests"
    EDITS_TESTS = "edits_tests"
    EXTENDS_TESTS = "extends_tests"
    """As most fixes do. It is told, but calmly, so that a real warning still stands out."""
    CHANGES_GATE = "changes_gate"


def concerns(files: Iterable[FileDiff], gate: Gate) -> dict[Concern, list[str]]:
    """Find the files that change what the gate checks, or how it runs. A gate then proves less."""
    named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", f"{gate.command} {gate.setup or ''}")}
    found: dict[Concern, list[str]] = {}
    for file in files:
        for concern in _concerns(file, named):
            found.setdefault(concern, []).append(file.path)
    return found


def _concerns(file: FileDiff, named: set[str]) -> Iterator[Concern]:
    name, is_test = file.path.rpartition("/")[2].lower(), kind_of(file.path) is FileKind.TEST
    if _GATE_FILES.fullmatch(name):
        yield Concern.CHANGES_GATE
        return
    if file.path in named and not (is_test and _TEST_CASES.search(name)):
        yield Concern.CHANGES_GATE
    if is_test and file.status is ChangeStatus.DELETED:
        yield Concern.DELETES_TESTS
    elif is_test and file.status is not ChangeStatus.ADDED:
        yield Concern.EXTENDS_TESTS if _only_extends(file) else Concern.EDITS_TESTS


def _only_extends(file: FileDiff) -> bool:
    added = (line for line in (file.patch or "").split("\n") if line.startswith("+"))
    return bool(file.patch) and file.removed == 0 and not file.modes and not any(map(_SWITCHES_OFF.search, added))
