"""What a project's files say about how it is tested and set up."""

import re
from collections.abc import Callable, Iterable

import msgspec

from remit.domain.values import Value

PYTEST = "python3 -m pytest"
"""Run as a module, it imports the code of the folder that it runs in."""

ReadFile = Callable[[str], str | None]
"""Gives None for a missing file."""
ListFolder = Callable[[str], Iterable[str]]


class _Package(Value, frozen=True):
    scripts: dict[str, str] = msgspec.field(default_factory=dict)


def evident_gate(read: ReadFile, names: ListFolder) -> str | None:
    """Find the test command that the files at a repository's root declare."""
    configured = any("pytest" in (read(name) or "") for name in ("pyproject.toml", "setup.cfg", "tox.ini"))
    if configured or read("pytest.ini") is not None or read("conftest.py") is not None:
        return PYTEST
    if _has_npm_test(read("package.json")):
        return "npm test"
    if read("Cargo.toml") is not None:
        return "cargo test"
    if read("go.mod") is not None:
        return "go test ./..."
    for target in ("test", "check"):
        if any(re.search(rf"^{target}\s*:(?!=)", read(name) or "", re.M) for name in ("Makefile", "makefile")):
            return f"make {target}"
    found = (name for folder in (".", "tests", "test") for name in names(folder))
    return PYTEST if any(re.fullmatch(r"test_.*\.py|.*_test\.py|conftest\.py", name) for name in found) else None


def _has_npm_test(package: str | None) -> bool:
    try:
        script = msgspec.json.decode(package or "{}", type=_Package).scripts.get("test", "")
    except msgspec.DecodeError:
        return False
    return bool(script) and "no test specified" not in script  # `npm init` writes that placeholder.
