"""A whole gate in a project with 20,000 installed files, against its command alone."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figure, in_turns
from remit.adapters.git.gates import WorktreeGates
from remit.domain.gates import Gate, GateResult

PACKAGES, FILES_EACH, FILE_BYTES = 1_000, 20, 8_192
ROUNDS = 3
COMMAND = f"sleep 1 && test -s node_modules/package{PACKAGES - 1}/lib/0.js"
TARGET = 3.0
"""The command takes a second, and a gate may add two."""


def figures(folder: Path) -> Iterator[Figure]:
    with TemporaryDirectory(dir=folder) as scratch:
        root, homes = _project(Path(scratch, "project")), iter(range(ROUNDS))

        def gate(home: int) -> None:
            (gates := Path(scratch, f"home{home}", "gates")).mkdir(parents=True, exist_ok=True)
            run = WorktreeGates(gates).run(str(root), "HEAD", Gate(COMMAND))
            if run.result is not GateResult.GREEN:
                raise SystemExit(run.output_tail)

        def command() -> None:
            subprocess.run(COMMAND, shell=True, cwd=root, check=True)

        first, later, floor = in_turns(ROUNDS, [lambda: gate(next(homes)), lambda: gate(0), command])
    yield Figure("a first gate", "its command", first, floor, TARGET)
    yield Figure("a later gate", "its command", later, floor, TARGET)


def _project(root: Path) -> Path:
    for package in range(PACKAGES):
        (folder := root / f"node_modules/package{package}/lib").mkdir(parents=True)
        for file in range(FILES_EACH):
            (folder / f"{file}.js").write_bytes(os.urandom(FILE_BYTES))
    (root / "package.json").write_text("{}")
    (root / ".gitignore").write_text("node_modules/\n")
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", *arguments], cwd=root, check=True)
    return root
