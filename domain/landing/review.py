"""A candidate's diff, and what in it deserves a second look."""

import re
from collections.abc import Iterable
from enum import StrEnum

from remit.domain.delegation.changes import Status
from remit.domain.gates import Gate
from remit.domain.ranking.kinds import Kind, kind_of
from remit.domain.values import Value

_GATE_FILES = re.compile(
    r"conftest\.py|sitecustomize\.py|\.?pytest\.(ini|toml|py)|tox\.ini|noxfile\.py|setup\.(cfg|py)|pyproject\.toml"
    r"|\.coveragerc|(gnu)?makefile|justfile|rakefile|\.rspec|cmakelists\.txt|package\.json|\.npmrc|\.mocharc\..*"
    r"|(jest|vitest|vite|karma|playwright|cypress)\.(config|conf|setup)\..*|cargo\.toml|build\.rs|go\.(mod|work)"
    r"|pom\.xml|build\.gradle(\.kts)?|phpunit\.xml.*"
)
# An added line can switch a test off as well as a removed one.
_SWITCHES_OFF = re.compile(r"skip|xfail|expectedfailure|ignore|disabled|pending|\.only|\b(xit|return|exit)\b", re.I)


class FileDiff(Value, frozen=True):
    path: str
    status: Status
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
    """A gate proves less when the change also touches what the gate checks, or how it runs."""
    named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", f"{gate.command} {gate.setup or ''}")}
    found: dict[Concern, list[str]] = {}
    for file in files:
        if concern := _concern(file, named):
            found.setdefault(concern, []).append(file.path)
    return found


def _concern(file: FileDiff, named: set[str]) -> Concern | None:
    if _GATE_FILES.fullmatch(file.path.rpartition("/")[2].lower()):
        return Concern.CHANGES_GATE
    if kind_of(file.path) is Kind.TEST and file.status is not Status.ADDED:
        if file.status is Status.DELETED:
            return Concern.DELETES_TESTS
        return Concern.EXTENDS_TESTS if _only_extends(file) else Concern.EDITS_TESTS
    return Concern.CHANGES_GATE if file.path in named else None


def _only_extends(file: FileDiff) -> bool:
    added = (line for line in (file.patch or "").split("\n") if line.startswith("+"))
    return bool(file.patch) and file.removed == 0 and not file.modes and not any(map(_SWITCHES_OFF.search, added))
