"""What a project's files say about how it is tested, and which package manager it uses."""

import re
from collections.abc import Callable, Iterable
from enum import StrEnum

import msgspec

from remit.domain.values import Value

PYTEST = "python3 -m pytest"
"""Run as a module, it imports the code of the folder that it runs in."""
VIRTUAL_ENVIRONMENTS = (".venv", "venv", "env")

ReadFile = Callable[[str], str | None]
"""Gives None for a missing file."""
ListFolder = Callable[[str], Iterable[str]]


class NodeManager(StrEnum):
    NPM = "npm"
    PNPM = "pnpm"
    YARN = "yarn"
    BUN = "bun"


NODE_LOCKS = {
    "pnpm-lock.yaml": NodeManager.PNPM,
    "yarn.lock": NodeManager.YARN,
    "bun.lock": NodeManager.BUN,
    "bun.lockb": NodeManager.BUN,
    "npm-shrinkwrap.json": NodeManager.NPM,
    "package-lock.json": NodeManager.NPM,
}
_LEFT_IN_NODE_MODULES = {
    ".modules.yaml": NodeManager.PNPM,
    ".yarn-state.yml": NodeManager.YARN,
    ".yarn-integrity": NodeManager.YARN,
    ".package-lock.json": NodeManager.NPM,
}


class _Package(Value, frozen=True, rename="camel"):
    scripts: dict[str, object] = msgspec.field(default_factory=dict)
    package_manager: str = ""


def evident_gate(read: ReadFile, names: ListFolder) -> str | None:
    """Find the test command that the files at a repository's root declare."""
    configured = any("pytest" in (read(name) or "") for name in ("pyproject.toml", "setup.cfg", "tox.ini"))
    if configured or read("pytest.ini") is not None or read("conftest.py") is not None:
        return pytest_command(read)
    script = str(_package(read).scripts.get("test") or "")
    if script and "no test specified" not in script:  # `npm init` writes that placeholder.
        manager = node_manager(read, names)
        return "bun run test" if manager is NodeManager.BUN else f"{manager} test"  # `bun test` is bun's own runner.
    if (cargo := read("Cargo.toml")) is not None:
        # Beside a root package, plain `cargo test` leaves out the members.
        whole = re.search(r"^\[workspace\]", cargo, re.M) and "[package]" in cargo and "default-members" not in cargo
        return "cargo test --workspace" if whole else "cargo test"
    if read("go.mod") is not None:
        return "go test ./..."
    for target in ("test", "check"):
        if any(re.search(rf"^{target}\s*:(?!=)", read(name) or "", re.M) for name in ("Makefile", "makefile")):
            return f"make {target}"
    found = [name for folder in (".", "tests", "test") for name in names(folder)]
    if any(re.fullmatch(r"test_.*\.py|.*_test\.py|conftest\.py", name) for name in found):
        return pytest_command(read)
    if {"bun.lock", "bun.lockb"} & set(found) and any(".test." in name for name in (*found, *names("src"))):
        return "bun test"
    if read("go.work") is not None:
        return "go test $(go list -m -f '{{.Path}}/...')"
    return _java_gate(read) or _ruby_gate(read, names)


def node_manager(read: ReadFile, names: ListFolder) -> NodeManager:
    """Name the manager that installed the packages, which this machine must have, or else the one that is declared."""
    present = {*names("node_modules"), *names(".")}
    declared = [manager for manager in NodeManager if _package(read).package_manager.startswith(f"{manager}@")]
    used = [manager for name, manager in _LEFT_IN_NODE_MODULES.items() if name in present]
    locked = [manager for name, manager in NODE_LOCKS.items() if name in present]
    return (used or declared or locked or [NodeManager.NPM])[0]


def made_by_uv(pyvenv_cfg: str | None) -> bool:
    return bool(re.search(r"^uv *=", pyvenv_cfg or "", re.M))


def pytest_command(read: ReadFile) -> str:
    """A lock file alone does not mean uv: many who clone such a project install it with pip."""
    if read("uv.lock") is not None and made_by_uv(read(".venv/pyvenv.cfg")):
        return f"uv run {PYTEST}"
    elsewhere = all(read(f"{name}/pyvenv.cfg") is None for name in VIRTUAL_ENVIRONMENTS)
    return f"poetry run {PYTEST}" if read("poetry.lock") is not None and elsewhere else PYTEST


def _java_gate(read: ReadFile) -> str | None:
    if read("pom.xml") is not None:
        return f"{'mvn' if read('mvnw') is None else './mvnw'} --batch-mode test"
    if any(read(f"{name}.gradle{kind}") is not None for name in ("build", "settings") for kind in ("", ".kts")):
        # A daemon would be the owner's, and be ended with the gate.
        return f"{'gradle' if read('gradlew') is None else './gradlew'} --no-daemon test"
    return None


def _ruby_gate(read: ReadFile, names: ListFolder) -> str | None:
    if read("Gemfile") is None:
        return None
    if read(".rspec") is not None or any(
        re.fullmatch(r".*_spec\.rb|(spec|rails)_helper\.rb", n) for n in names("spec")
    ):
        return "bundle exec rspec"
    if read("bin/rails") is not None:
        return "bundle exec rails test"
    return "bundle exec rake test" if re.search(r"TestTask|task[ (]+:?test\b", read("Rakefile") or "") else None


def _package(read: ReadFile) -> _Package:
    try:
        return msgspec.json.decode(read("package.json") or "{}", type=_Package)
    except msgspec.DecodeError:
        return _Package()
