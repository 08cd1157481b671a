"""Giving a fresh worktree what git does not: the owner's packages, and the files that `.worktreeinclude` names."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from remit.adapters.git.folders import remove
from remit.adapters.git.included import to_include
from remit.adapters.git.packages import bundler, cargo, node, python
from remit.adapters.git.packages.site import PLACED, Site
from remit.adapters.git.repositories import GitRepositories
from remit.adapters.git.spares import give_back
from remit.adapters.git.worktree_list import checkouts_of
from remit.domain.gates import Gate
from remit.domain.refusals import Code, Refusal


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
    checkouts = checkouts_of(root)
    # A bare repository has no checkout of its own, and then there is nothing to take.
    owners = next((Path(path) for path in (checkouts[0], root) if Path(path, ".git").exists()), worktree)
    site = Site(worktree, owners.resolve(), checkouts, gate.command, dict(variables))
    target = gate.target or GitRepositories().default_branch(root)
    try:
        if not gate.setup:
            node.prepare(site)
            bundler.prepare(site)
        cargo.prepare(site)
        moved = python.prepare(site, gate.setup)
        site.copy_files(included := to_include(site.owners, worktree, target, site.placed) if target else [])
    except OSError as error:
        next_move = "Mend what it names, or wait for an install in the primary checkout to end. Then try again."
        raise Refusal(Code.GATE_UNRUNNABLE, f"The worktree could not be prepared: {error}", next_move) from error
    folders = site.variables["PATH"].split(os.pathsep)
    site.variables["PATH"] = os.pathsep.join(_in_worktree(site, folder) for folder in folders)
    return Prepared(site.variables, gate.setup or " && ".join(site.installs) or None, tuple(included), moved)


def placed_in(worktree: Path) -> list[str]:
    """The files and folders that `prepare` put into a worktree. They are the owner's: never commit or keep them."""
    with suppress(FileNotFoundError):
        return os.fsdecode((worktree.parent / PLACED).read_bytes()).split("\0")[:-1]
    return []


def remove_placed(worktree: Path) -> None:
    """Take out of a worktree that is to be kept what `prepare` put there."""
    give_back(worktree.parent)
    for path in (worktree / name for name in placed_in(worktree)):
        if path.parent.resolve() == path.parent:
            remove(path)


def _in_worktree(site: Site, folder: str) -> str:
    """Turn a folder of programs in the owner's checkout, which direnv may have put on the PATH, into the worktree's."""
    if Path(folder).is_relative_to(site.owners) and not Path(folder).is_relative_to(site.worktree.parent):
        inside = Path(folder).relative_to(site.owners)
        if (site.worktree / inside).is_dir() or any(map(inside.is_relative_to, site.placed)):
            return str(site.worktree / inside)
    return folder
