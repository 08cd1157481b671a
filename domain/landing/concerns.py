"""What in a candidate's diff deserves a second look."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum

from msgspec.structs import replace

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.gates import Gate
from remit.domain.landing.review import FileDiff
from remit.domain.ranking.kinds import FileKind, kind_of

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


class Concern(StrEnum):
    DELETES_TESTS = "deletes_tests"
    EDITS_TESTS = "edits_tests"
    EXTENDS_TESTS = "extends_tests"
    """As most fixes do. It is told, but calmly, so that a real warning still stands out."""
    RENAMES_TESTS = "renames_tests"
    CHANGES_GATE = "changes_gate"

    @property
    def is_calm(self) -> bool:
        return self in (Concern.EXTENDS_TESTS, Concern.RENAMES_TESTS)


def concerns(files: Iterable[FileDiff], gate: Gate) -> dict[Concern, list[str]]:
    """Find the files that change what the gate checks, or how it runs. A gate then proves less."""
    named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", f"{gate.command} {gate.setup or ''}")}
    found: dict[Concern, list[str]] = {}
    for file in files:
        for side in _sides(file):
            for concern in _concerns(side, named):
                found.setdefault(concern, []).append(side.path)
    return found


def _sides(file: FileDiff) -> list[FileDiff]:
    """Split a rename into a deletion and an addition, unless it takes a test to where it is still run as one."""
    if (old := file.renamed_from) is None:
        return [file]
    if _stays_a_test(old, file.path):
        return [file]
    return [
        replace(file, path=old, status=ChangeStatus.DELETED),
        replace(file, status=ChangeStatus.ADDED, renamed_from=None),
    ]


def _stays_a_test(old: str, new: str) -> bool:
    """A test is switched off as well by a name such as `cart_old.py` or `test_cart.py.bak` as by deleting it."""
    was, now = (path.rpartition("/")[2].lower() for path in (old, new))
    if {kind_of(old), kind_of(new)} != {FileKind.TEST} or _GATE_FILES.fullmatch(was) or _GATE_FILES.fullmatch(now):
        return False
    same_language = was.rpartition(".")[2] == now.rpartition(".")[2]
    return same_language and bool(_TEST_CASES.search(now) or not _TEST_CASES.search(was))


def _concerns(file: FileDiff, named: set[str]) -> Iterator[Concern]:
    name, is_test = file.path.rpartition("/")[2].lower(), kind_of(file.path) is FileKind.TEST
    if _GATE_FILES.fullmatch(name):
        yield Concern.CHANGES_GATE
        return
    if file.path in named and not (is_test and _TEST_CASES.search(name)):
        yield Concern.CHANGES_GATE
    if is_test and file.status is ChangeStatus.DELETED:
        yield Concern.DELETES_TESTS
    elif is_test and file.renamed_from and (file.added, file.removed, file.modes) == (0, 0, None):
        yield Concern.RENAMES_TESTS
    elif is_test and file.status is not ChangeStatus.ADDED:
        yield Concern.EXTENDS_TESTS if _only_extends(file) else Concern.EDITS_TESTS


def _only_extends(file: FileDiff) -> bool:
    added = (line for line in (file.patch or "").split("\n") if line.startswith("+"))
    return bool(file.patch) and file.removed == 0 and not file.modes and not any(map(_SWITCHES_OFF.search, added))
