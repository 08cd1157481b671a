"""Deleting, copying and locking whole folders."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from remit.domain.refusals import Code, Refusal

# Each shares a file's blocks where the file system can, and copies them where it cannot.
_COPY = ("/bin/cp", "-acf") if sys.platform == "darwin" else ("cp", "-a", "--reflink=auto")


def remove_folder(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    for parent, folders, _ in os.walk(path):  # Go's module cache, for one, is read-only.
        for folder in (Path(parent, name) for name in folders):
            with suppress(OSError):
                if not folder.is_symlink():
                    folder.chmod(0o700)
    shutil.rmtree(path, ignore_errors=True)


def remove(path: Path) -> None:
    """Delete whatever is at `path`, and nothing that a link there leads to."""
    if path.is_dir() and not path.is_symlink():
        remove_folder(path)
    else:
        path.unlink(missing_ok=True)


def copy_into(folder: Path, sources: Sequence[str]) -> None:
    if not sources:
        return
    search = {"PATH": os.pathsep.join((*os.get_exec_path(), os.defpath))}
    done = subprocess.run([*_COPY, *sources, folder], env=search, capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        message = f"The installed packages could not be copied: {said}"
        raise Refusal(Code.GATE_UNRUNNABLE, message, "Mend what it names, or set `remit brain set --setup CMD`.")


@contextmanager
def held(folder: Path, *, wait: bool = True) -> Iterator[int]:
    """Lock a folder against other processes. Give the lock's descriptor, which a child may inherit."""
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield lock
    finally:
        os.close(lock)
