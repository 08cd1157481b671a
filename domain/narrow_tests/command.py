"""Choosing the language whose runner takes the covering tests. Only that language's module is loaded."""

from collections.abc import Sequence
from importlib import import_module

from remit.domain.narrow_tests.project import Project, ShellStep
from remit.domain.secrets import mask

MAX_STEPS = 2
MAX_LENGTH = 500

_RUNS_ELSEWHERE = ("docker ", "docker-compose ", "podman ", "ssh ", "bazel ", "nix ")
"""A gate with one of these has its tools somewhere that a plain command would not find them."""
_LANGUAGES = {
    "py": "python",
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"), "javascript"),
    "go": "go",
    "rs": "rust",
    **dict.fromkeys(("java", "kt"), "jvm"),
    "rb": "ruby",
    "cs": "dotnet",
}


def narrow_command(project: Project, tests: Sequence[str], changing: Sequence[str]) -> str | None:
    """A shell command, for the root, that runs the first of the tests and the others that its runner can take."""
    # Go tests a whole package, and Rust keeps tests in the file that they cover.
    files = [*(path for path in changing[:1] if path.endswith((".go", ".rs"))), *tests]
    files = [path for path in dict.fromkeys(files) if path.isprintable() and "\\" not in path]
    if not files or (language := _language(files[0])) is None:
        return None
    if any(program in (project.gate or "") for program in _RUNS_ELSEWHERE):
        return None
    steps_for = import_module(f"{__package__}.{language}").steps_for
    steps: list[ShellStep] = steps_for(project, [path for path in files if _language(path) == language])
    command = " && ".join(list(dict.fromkeys(map(str, steps)))[:MAX_STEPS])
    is_usable = 0 < len(command) <= MAX_LENGTH and command.isprintable() and command != project.gate
    return command if is_usable and mask(command) == command else None


def _language(path: str) -> str | None:
    return _LANGUAGES.get(path.rpartition(".")[2])
