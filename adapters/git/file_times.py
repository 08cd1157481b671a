"""What a file's time of change says, where no baseline does."""

import os

from remit.adapters.git.differences import name_on_disk

# The kernel dates files by a clock that ticks coarsely.
_FILE_CLOCK_LAG_S = 0.01


def untouched_since(root: str, path: str, moment: float) -> bool:
    """Whether a file was not written since a moment. For a missing one, the nearest folder above it answers."""
    base = os.fsencode(root)
    file = os.path.join(base, name_on_disk(base, path))
    while not os.path.lexists(file):
        file = os.path.dirname(file)
    return os.lstat(file).st_ctime < moment - _FILE_CLOCK_LAG_S
