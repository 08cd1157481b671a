"""Giving a fresh worktree what git does not: the owner's packages, and the files that `.worktreeinclude` names."""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from remit.adapters.git import program as git
from remit.adapters.git.included import copy_files, to_include
from remit.adapters.git.pythons import import_roots, lay_over
from remit.adapters.git.repositories import GitRepositories
from remit.adapters.git.worktrees import checkouts_of
from remit.domain.gates import Gate

_PLACED = "placed"
_NAMED_PROGRAM = re.compile(r"""(?:^|(?<=[\s'"=;&|(]))(/[^\s'";&|]*)/bin/""")


@dataclass(frozen=True)
class Prepared:
    variables: dict[str, str]
    """The whole environment for whatever runs in the worktree, with its PATH."""
    setup: str | None = None
    """What to run there first: the owner's set-up, or else the project's own install, if one is needed."""
    included: tuple[str, ...] = ()
    """The files that `.worktreeinclude` brought, relative to the worktree. They may hold secrets."""
    moved: tuple[str, str] | None = None
    """The folder of the owner's programs that a command names, and the one that stands in for it."""

    def shell(self, command: str) -> list[str]:
        return ["/bin/sh", "-c", command.replace(*self.moved) if self.moved else command]


def prepare(worktree: Path, root: str, gate: Gate, variables: Mapping[str, str]) -> Prepared:
    """Prepare a worktree that Remit has just made of the repository at `root`. `variables` are those to build on."""
    variables, checkouts = dict(variables), checkouts_of(root)
    owners = next((Path(path) for path in (checkouts[0], root) if Path(path, ".git").exists()), None)
    target = gate.target or GitRepositories().default_branch(root)
    included = to_include(owners, worktree, target) if owners and target else []
    (worktree.parent / _PLACED).write_bytes(msgspec.msgpack.encode(list(map(os.fsencode, included))))
    if owners:
        copy_files(owners, worktree, included)
    if roots := import_roots(worktree):
        variables["PYTHONPATH"] = os.pathsep.join(map(str, roots))

    overlay = worktree.parent / "python"
    prefixes = _NAMED_PROGRAM.findall(f"{gate.command}\n{gate.setup or ''}")
    named = next((prefix for prefix in prefixes if Path(prefix, "pyvenv.cfg").exists()), None)
    python = f"{named}/bin/python" if named else shutil.which("python3", path=variables["PATH"])
    has_python = b".py\0" in git.run(str(worktree), "ls-files", "-z").stdout
    if not (python and has_python and lay_over(python, overlay, worktree, checkouts, variables)):
        return Prepared(variables, gate.setup, tuple(included))
    variables["PATH"] = f"{overlay}/bin{os.pathsep}{variables['PATH']}"
    # A path that needs quoting cannot be put into a command that did not quote the one before.
    movable = named and re.fullmatch(r"[\w/.@+-]+", str(overlay))
    return Prepared(variables, gate.setup, tuple(included), (f"{named}/bin/", f"{overlay}/bin/") if movable else None)


def placed_in(worktree: Path) -> list[str]:
    """The files and folders that `prepare` put into a worktree. They are the owner's: never commit or keep them."""
    with suppress(FileNotFoundError):
        return list(map(os.fsdecode, msgspec.msgpack.decode((worktree.parent / _PLACED).read_bytes())))
    return []


def remove_placed(worktree: Path) -> None:
    """Take out of a worktree that is to be kept what `prepare` put there."""
    for path in (worktree / name for name in placed_in(worktree)):
        if path.parent.resolve() == path.parent:
            with suppress(OSError):
                path.unlink()
