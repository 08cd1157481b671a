"""jest, vitest, mocha and the runners of Node, Bun and Deno, as the gate or a package's `test` script starts them."""

import posixpath
import re
from collections.abc import Iterator, Sequence

import msgspec

from remit.domain.narrow_tests.project import Project, ShellStep, inside, settings_in, split_at, steps_of
from remit.domain.paths import folders_above
from remit.domain.toolchains import NodeManager, node_manager
from remit.domain.values import Value

MAX_SCRIPT_DEPTH = 3

_LAUNCHERS = ("npx", "pnpm", "yarn", "bunx", "cross-env", "env", "c", "nyc")  # `c8` loses its digit.
_INSTALLED = ("jest", "vitest", "mocha", "borp")
_EXECUTES = {NodeManager.NPM: "npx", NodeManager.PNPM: "pnpm exec", NodeManager.YARN: "yarn", NodeManager.BUN: "bunx"}
_SIGNS = {
    "deno": r"\bDeno\.test\b|@std/testing",
    "bun": r"""['"]bun:test['"]""",
    "node": r"""['"]node:test['"]""",
    "vitest": r"""['"]vitest['"]""",
    "jest": r"""['"]@jest/globals['"]""",
    "another": r"""['"](?:@playwright/test|ava|tape?|uvu|tsd|cypress)['"]|\bcy\.\w+\(""",
}


class _Package(Value, frozen=True):
    scripts: dict[str, object] = msgspec.field(default_factory=dict)
    mocha: dict[str, object] = msgspec.field(default_factory=dict)


def steps_for(project: Project, tests: Sequence[str]) -> list[ShellStep]:
    signs = {path: _sign(project.text("", path)) for path in tests if "test-d." not in path}
    if (first := next(iter(signs), None)) is None:
        return []
    for step in _declared(project, first):
        if (runner := _runner(step)) and signs[first] in (None, "node" if runner == "borp" else runner):
            own = project.nearest(first, "package.json")
            alike = [p for p in signs if signs[p] in (None, signs[first]) and project.nearest(p, "package.json") == own]
            return _narrowed(project, step, runner, alike)
    if signs[first] == "node" and first.endswith("js"):
        return [ShellStep(("node", "--test", *inside("", [first])))] if _is_literal(first) else []
    return [ShellStep(("bun", "test", f"./{first}"))] if signs[first] == "bun" else []


def _sign(test: str) -> str | None:
    """The runner that a test is written for, if it says."""
    return next((runner for runner, sign in _SIGNS.items() if re.search(sign, test)), None)


def _declared(project: Project, test: str) -> Iterator[ShellStep]:
    """The gate's own commands, and then those of the `test` script of each package around the test."""
    gate = project.steps_for(test)
    folders = folders_above(test)
    package = project.nearest(test, "package.json")
    scripts = [step for folder in folders for step in _expanded(project, ShellStep(("npm", "test"), folder))]
    of_gate = [each for step in gate for each in _expanded(project, step)]
    # A workspace's member knows its own tests best.
    yield from sorted((*of_gate, *scripts), key=lambda step: step.folder != package)


def _expanded(project: Project, step: ShellStep, depth: int = 0) -> Iterator[ShellStep]:
    """Follow `npm run` and its kin to the commands that they start."""
    settings = settings_in(step.words)
    words = [word for word in step.words[len(settings) :] if word not in ("-s", "--silent")]
    if not words or words[0] not in set(NodeManager) or words[:2] == ["bun", "test"] or _runner(step):
        yield step
    elif depth < MAX_SCRIPT_DEPTH and (names := [word for word in words[1:] if word not in ("run", "run-script")]):
        script = _package(project, step.folder).scripts.get(names[0])
        for inner in steps_of(script, step.folder) if isinstance(script, str) else ():
            yield from _expanded(project, ShellStep((*settings, *inner.words), inner.folder), depth + 1)


def _runner(step: ShellStep) -> str | None:
    if found := split_at(step, _INSTALLED, _LAUNCHERS):
        return posixpath.basename(found[0][-1])
    if found := split_at(step, ("node", "bun", "deno"), _LAUNCHERS):
        name = posixpath.basename(found[0][-1])
        return name if ("--test" in found[1] if name == "node" else found[1][:1] == ["test"]) else None
    return None


def _narrowed(project: Project, step: ShellStep, runner: str, tests: Sequence[str]) -> list[ShellStep]:
    start, rest = split_at(step, (runner,), _LAUNCHERS) or ([], [])
    rest = rest[1:] if rest[:1] in (["test"], ["run"], ["watch"]) else rest
    options = project.options(step.folder, rest)
    paths = inside(step.folder, [path for path in tests if not _has_own_settings(project, step.folder, path, runner)])
    paths = [path for path in paths if runner in ("jest", "vitest", "bun") or _is_literal(path)]
    if options is None or not paths or (runner == "mocha" and _always_runs_all(project, step.folder)):
        return []
    manager = node_manager(project.read, project.names)
    program = [*_EXECUTES[manager].split(), runner] if runner in _INSTALLED else [runner]
    arguments = {
        "jest": [*options, "--runTestsByPath", *paths],
        "vitest": ["run", *(option for option in options if option != "--run"), *paths],
        "bun": ["test", *options, *(f"./{path.removeprefix('./')}" for path in paths)],
        "deno": ["test", *options, *paths],
    }.get(runner, [*options, *paths])
    settings = [word for word in start if "=" in word and not word.startswith("-")]
    return [ShellStep((*settings, *program, *arguments, *_without_coverage(project, step.folder, runner)), step.folder)]


def _has_own_settings(project: Project, folder: str, test: str, runner: str) -> bool:
    """Whether a folder nearer to the test configures the runner, so that this run of it may leave the test out."""
    between = folders_above(test)
    between = between[: between.index(folder)] if folder in between else []
    return any(
        name.startswith((f"{runner}.config.", f"{runner}.json")) for each in between for name in project.names(each)
    )


def _without_coverage(project: Project, folder: str, runner: str) -> list[str]:
    """A few tests cannot reach a threshold that is meant for all."""
    names = [name for name in project.names(folder) if name.startswith((f"{runner}.config.", "vite.config."))]
    settings = "".join(project.text(folder, name) for name in (*names, "package.json"))
    if runner == "vitest" and "coverage:" in settings:
        return ["--coverage.enabled=false"]
    return ["--coverage=false"] if runner == "jest" and "collectCoverage" in settings else []


def _always_runs_all(project: Project, folder: str) -> bool:
    """mocha adds the files on its command line to those that its settings name."""
    settings = (project.text(folder, name) for name in project.names(folder) if name.startswith(".mocharc"))
    return "spec" in _package(project, folder).mocha or any(
        re.search(r"""\bspec['"]?\s*:""", each) for each in settings
    )


def _is_literal(path: str) -> bool:
    """Whether a runner that reads its arguments as globs would find the file."""
    return set(path).isdisjoint("*?[]{}()!")


def _package(project: Project, folder: str) -> _Package:
    try:
        return msgspec.json.decode(project.text(folder, "package.json") or "{}", type=_Package)
    except msgspec.DecodeError:
        return _Package()
