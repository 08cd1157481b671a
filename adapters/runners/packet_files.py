"""The file in which a runner finds its task. It lasts no longer than the process that wrote it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

_SUFFIX = ".packet"


@contextmanager
def packet_file(folder: Path, name: str, text: bytes) -> Iterator[str]:
    """Write the file, and hold a lock on it until it is removed."""
    with NamedTemporaryFile(dir=folder, prefix=f"{name}.", suffix=_SUFFIX) as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        file.write(text)
        file.flush()
        yield file.name


def remove_abandoned(folder: Path) -> None:
    """Remove the files that nobody holds, as a power cut leaves them. An empty one may be about to be locked."""
    for path in folder.glob(f"*{_SUFFIX}"):
        with suppress(OSError), path.open("rb") as file:
            if file.read(1):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()
