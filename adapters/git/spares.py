"""Folders that one worktree hands on to the next: copies of installed packages, and build output.

Copying and deleting packages takes seconds. Renaming a used copy, and repairing what differs, takes a fraction of one.
"""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from remit.adapters.git.folders import copy_into, remove
from remit.domain.instants import DAY

FOLDER = "spares"
MAX_IDLE_S = 14 * DAY
MAX_SPARES = 4
"""Of one folder of the owner's. All but the newest serve only worktrees that exist at the same time."""
MAX_EXTRA_IDLE_S = DAY
FREE = ".free"
"""Ends the name of a token that stands for the folder beside it, where that must keep its path."""
_LOANS = "loans"
_NAME_LENGTH = 16
_MAX_REPAIRS = 200
"""Each folder with a repair costs a process, so past this many it is quicker to copy everything."""
_CACHE = ".cache"


def spares_of(place: Path, source: Path) -> Path:
    """The folder for the spares made from `source`. It is beside the one that holds the worktree's `place`."""
    folder = place.parent.parent / FOLDER / hashlib.sha256(bytes(source)).hexdigest()[:_NAME_LENGTH]
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def copy_folder(place: Path, source: Path, copy: Path) -> None:
    """Make `copy` equal to `source`, from a spare if one is free. It becomes a spare when `place` is discarded."""
    spares = spares_of(place, source)
    copy.parent.mkdir(parents=True, exist_ok=True)
    if not _repair_a_spare(spares, source, copy):
        copy.mkdir()
        copy_into(copy, [entry.path for entry in os.scandir(source) if entry.name != _CACHE])
    os.utime(copy)  # The file system's own clock, which is coarser than ours.
    lend(place, copy, spares / f"{copy.stat().st_mtime_ns}.{os.urandom(4).hex()}")


def lend(place: Path, folder: Path, spare: Path) -> None:
    """Note that `folder` is to be renamed to `spare` when its worktree is done with."""
    (place / _LOANS).mkdir(exist_ok=True)
    (place / _LOANS / spare.name).write_bytes(b"%b\0%b" % (bytes(folder), bytes(spare)))


def give_back(place: Path) -> None:
    """Turn what a worktree was lent into spares again, and delete the spares that are too many or too old."""
    for loan in list(place.glob(f"{_LOANS}/*")):
        with suppress(OSError, ValueError):
            folder, spare = (Path(os.fsdecode(path)) for path in loan.read_bytes().split(b"\0"))
            loan.unlink()
            # A link may have been put in its way, which can lead to the owner's own folder.
            if folder.resolve() == folder and folder.is_relative_to(place) and folder.is_dir():
                os.utime(folder)
                folder.rename(spare)
    for spares in place.parent.parent.glob(f"{FOLDER}/{'[0-9a-f]' * _NAME_LENGTH}"):
        with suppress(OSError):  # Another worktree took one meanwhile, and will prune in its turn.
            _prune(spares, place)


def _prune(spares: Path, place: Path) -> None:
    """Delete spares. Each is first moved into `place`, so that no other worktree can take it half deleted."""
    idle = {path: time.time() - path.stat().st_mtime for path in spares.iterdir()}
    free = sorted((path for path in idle if path.suffix), key=idle.__getitem__)
    extra = [*(path for path in free[1:MAX_SPARES] if idle[path] > MAX_EXTRA_IDLE_S), *free[MAX_SPARES:]]
    for spare in (path for path in (*free, *idle) if path in extra or idle[path] > MAX_IDLE_S):
        if spare.exists():
            remove(spare.rename(place / spare.name))
            if spare.suffix == FREE:
                remove(spare.with_suffix(""))


def _repair_a_spare(spares: Path, source: Path, copy: Path) -> bool:
    for spare in sorted(spares.glob("[0-9]*.*"), reverse=True):
        try:
            spare.rename(copy)
        except OSError:  # Another worktree took it.
            continue
        with suppress(OSError):
            copy.chmod(source.stat().st_mode | 0o700)
            repairs = list(_strip(str(source), str(copy), int(spare.stem), skipping=_CACHE))
            if len(repairs) <= _MAX_REPAIRS:
                for folder, missing in repairs:
                    copy_into(Path(folder), missing)
                return True
        remove(copy)
        break
    return False


def _strip(source: str, copy: str, equal_at: int, skipping: str = "") -> Iterator[tuple[str, list[str]]]:
    """Delete from `copy` all that is not as in `source`. Give each folder that then lacks something, and what."""
    originals = {entry.name: entry for entry in os.scandir(source) if entry.name != skipping}
    for entry in list(os.scandir(copy)):
        original = originals.get(entry.name)
        if original and _is_same(original, entry, equal_at):
            del originals[entry.name]
            if entry.is_dir(follow_symlinks=False):
                yield from _strip(original.path, entry.path, equal_at)
        else:
            remove(Path(entry.path))
    if originals:
        yield copy, [entry.path for entry in originals.values()]


def _is_same(original: os.DirEntry[str], copy: os.DirEntry[str], equal_at: int) -> bool:
    """A program can set a file's size and date back, but not its ctime, which so tells whether either was written."""
    theirs, ours = original.stat(follow_symlinks=False), copy.stat(follow_symlinks=False)
    if theirs.st_mode != ours.st_mode:
        return False
    if copy.is_symlink():
        return os.readlink(original) == os.readlink(copy)
    alike = (theirs.st_size, theirs.st_mtime_ns) == (ours.st_size, ours.st_mtime_ns)
    return copy.is_dir() or (alike and theirs.st_ctime_ns < ours.st_ctime_ns < equal_at)
