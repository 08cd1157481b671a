"""pytest and unittest, through whatever the gate starts them with."""

import posixpath
import re
from collections.abc import Sequence

from remit.domain.narrow_tests.project import Project, ShellStep, inside, split_at
from remit.domain.paths import folders_above
from remit.domain.toolchains import pytest_command

_LAUNCHERS = ("python", "uv", "uvx", "poetry", "pdm", "pipenv", "hatch", "rye", "pixi", "env", "coverage")
_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
# With tests named before `{posargs}`, tox would run those as well.
_TOX_PASSES_PATHS = r"(?m)^\s*(?:commands\s*=\s*)?(?:python -m )?pytest(?: +-\S+)* +(?:\{posargs[^}]*\}|\[\])\s*$"


def steps_for(project: Project, tests: Sequence[str]) -> list[ShellStep]:
    tests = [path for path in tests if "[" not in path and "::" not in path]  # pytest reads those as a test's name.
    for step in project.steps_for(tests[0]) if tests else ():
        paths = inside(step.folder, tests)
        if found := split_at(step, ("pytest", "py.test"), _LAUNCHERS):
            options = project.options(step.folder, found[1], without=("-k", "-n", "--numprocesses", "--dist"))
            return [] if options is None else [ShellStep((*found[0], *options, *paths), step.folder)]
        if found := split_at(step, ("unittest",), _LAUNCHERS):
            return _unittest(step.folder, *found, paths)
        if found := split_at(step, ("tox",), _LAUNCHERS):
            return _tox(project, step, *found, paths)
        if (found := split_at(step, ("manage.py",), _LAUNCHERS)) and found[1][:1] == ["test"]:
            is_plain = found[1] == ["test"] and found[0][-1].removeprefix("./") == "manage.py"
            return [ShellStep((*step.words, *map(_module, paths)), step.folder)] if is_plain else []
    return _by_files(project, tests) if tests else []


def _unittest(folder: str, program: list[str], rest: list[str], paths: list[str]) -> list[ShellStep]:
    """Discovery puts the folder that it starts in on the import path, so a gate that names one keeps it."""
    words = [word for word in rest if word not in ("discover", "-v", "-q", "-b", "-f", "-s", "--start-directory")]
    if "discover" not in rest or not words:
        are_importable = all(_module(path).replace(".", "_").isidentifier() for path in paths)
        return [ShellStep((*program, *paths), folder)] if are_importable else []
    start, *others = words
    names = [posixpath.basename(path) for path in paths if path.startswith(f"{posixpath.normpath(start)}/")]
    if others[:1] not in ([], ["-t"]) or len(others) > 2:
        return []
    return [ShellStep((*program, "discover", "-s", start, *others, "-p", name), folder) for name in names]


def _tox(project: Project, step: ShellStep, program: list[str], rest: list[str], paths: list[str]) -> list[ShellStep]:
    settings = project.text(step.folder, "tox.ini")
    own = rest[: rest.index("--")] if "--" in rest else rest
    if not re.search(_TOX_PASSES_PATHS, settings) or re.search("change_?dir", settings):
        return []
    # Its other environments, such as a linter's, would be given the paths too.
    names_one = len(own) > 1 and own[-2] == "-e" and re.fullmatch(r"(?:py|3\.)[\w.]*", own[-1])
    return [ShellStep((*program, *(own if names_one else ("-e", "py")), "--", *paths), step.folder)]


def _by_files(project: Project, tests: Sequence[str]) -> list[ShellStep]:
    """With no gate that names a runner, take pytest only where the project or the test itself shows that it is used."""
    folder = project.nearest(tests[0], "pytest.ini", *_SETTINGS) or ""
    test = project.text("", tests[0])
    is_configured = project.has(folder, "pytest.ini") or any("pytest" in project.text(folder, n) for n in _SETTINGS)
    if is_configured or "import pytest" in test or any(project.has(f, "conftest.py") for f in folders_above(tests[0])):
        program = pytest_command(lambda name: project.read(posixpath.join(folder, name))).split()
        return [ShellStep((*program, *inside(folder, tests)), folder)]
    if "unittest.TestCase" in test and not project.has(folder, "manage.py"):
        return _unittest(folder, ["python3", "-m", "unittest"], [], inside(folder, tests))
    return []


def _module(path: str) -> str:
    return path.removesuffix(".py").replace("/", ".")
