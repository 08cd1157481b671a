"""A worktree that is being prepared, beside the owner's checkout."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.included import copy_files, is_vacant, missing_from
from remit.adapters.git.spares import copy_folder
from remit.domain.toolchains import ReadFile

PLACED = "placed"


@dataclass
class Site:
    worktree: Path
    owners: Path
    """The owner's checkout."""
    checkouts: list[str]
    command: str
    variables: dict[str, str]
    installs: list[str] = field(default_factory=list)
    placed: list[str] = field(default_factory=list)

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(os.fsdecode(git.run(str(self.worktree), "ls-files", "-z").stdout).split("\0")[:-1])

    def tracked_in(self, folder: str) -> frozenset[str]:
        inside = (path.removeprefix(f"{folder}/") for path in self.tracked if path.startswith(f"{folder}/"))
        return frozenset(inside) if folder else self.tracked

    def readers(self, folder: str) -> tuple[ReadFile, ReadFile]:
        """Give ways to read the worktree's files in a folder, and the owner's."""
        return lambda name: read(self.worktree / folder / name), lambda name: read(self.owners / folder / name)

    def runs(self, *programs: str) -> bool:
        """Whether the gate's command names one of these."""
        return not set(programs).isdisjoint(re.findall(r"[\w.-]+", self.command))

    def put_first_on_path(self, folder: Path) -> None:
        self.variables["PATH"] = f"{folder}{os.pathsep}{self.variables['PATH']}"

    def install(self, folder: str, command: str) -> None:
        self.installs.append(f"(cd {shlex.quote(f'./{folder}')} && {command})" if folder else command)

    def place(self, paths: Iterable[str]) -> None:
        """Note paths as Remit's doing, before anything is put there, so that a crash leaves none unnoted."""
        self.placed += [path for path in paths if is_vacant(self.worktree, path)]
        (self.worktree.parent / PLACED).write_bytes(b"".join(os.fsencode(path) + b"\0" for path in self.placed))

    def copy_files(self, paths: list[str]) -> None:
        self.place(paths)
        copy_files(self.owners, self.worktree, paths)

    def copy_ignored(self, paths: Iterable[str]) -> None:
        """Copy those of these files that the owner has and git ignores, as many a library does its lock file."""
        self.copy_files(missing_from(self.worktree, self.owners, paths))

    def copy_installed(self, path: str) -> bool:
        """Copy a folder of installed packages to the same path, if the owner has it and the worktree does not."""
        if not ((self.owners / path).is_dir() and is_vacant(self.worktree, path)):
            return False
        self.place([path])
        self.copy_folder(self.owners / path, self.worktree / path)
        return True

    def copy_folder(self, source: Path, copy: Path) -> None:
        """Copy a folder. Links to it, or into a checkout, come to lead to the copy, or into the worktree."""
        source = source.resolve()
        copy_folder(self.worktree.parent, source, copy)
        in_place = source == self.owners / os.path.relpath(copy, self.worktree)
        for link, depth in _links(str(copy), 0):
            written = os.readlink(link)
            if not os.path.isabs(written) and written.count("../") <= depth:
                continue
            target = Path(os.path.normpath(source / os.path.relpath(os.path.dirname(link), copy) / written))
            if target.is_relative_to(source):
                target = copy / target.relative_to(source)
            elif target.is_relative_to(self.owners):
                if in_place and not os.path.isabs(written):
                    continue
                target = self.worktree / target.relative_to(self.owners)
            if str(target) != written:
                os.unlink(link)
                os.symlink(target, link)
        (copy / ".gitignore").unlink(missing_ok=True)
        (copy / ".gitignore").write_text("*\n")  # So that no agent commits it, whatever the project ignores.

    def redirect(self, files: Iterable[Path], *moves: tuple[str, Path]) -> None:
        """Rewrite copied files, so that the paths in them that lead into a checkout lead into the worktree."""
        new = {os.fsencode(old): bytes(to) for old, to in (*((c, self.worktree) for c in self.checkouts), *moves)}
        paths = re.compile(rb"(?:%b)(?![\w.+-])" % b"|".join(map(re.escape, sorted(new, key=len, reverse=True))))
        for file in files:
            if file.is_file() and file.resolve() == file:
                with file.open("rb") as opened:
                    if b"\0" in (text := opened.read(1024)):
                        continue
                    text += opened.read()
                if (rewritten := paths.sub(lambda found: new[found[0]], text)) != text:
                    rewrite(file, rewritten)


def read(file: Path) -> str | None:
    return file.read_text("utf-8-sig", "replace") if file.is_file() else None


def rewrite(file: Path, text: bytes) -> None:
    """Replace a file that may be read-only."""
    mode = file.stat().st_mode
    file.unlink()
    file.write_bytes(text)
    file.chmod(mode)


def _links(folder: str, depth: int) -> Iterator[tuple[str, int]]:
    for entry in list(os.scandir(folder)):
        if entry.is_symlink():
            yield entry.path, depth
        elif entry.is_dir():
            yield from _links(entry.path, depth + 1)
