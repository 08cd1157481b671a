"""Settings that shorten a whole run of the suite, and change nothing that a test checks."""

import gc
import os
import shutil
import tempfile

import pytest

MEMORY_FOLDER = "/dev/shm"
ROOM_NEEDED_BYTES = 2 * 1024**3


def pytest_configure():
    """Keep temporary files in memory, where a sync costs nothing. Set `TMPDIR` to have them elsewhere.

    The sandboxes of the real agent programs have a `/dev` of their own, so their tests stay on disk.
    """
    if os.environ.keys().isdisjoint({"TMPDIR", "HOSTS_DIR"}) and _can_hold_the_tests(MEMORY_FOLDER):
        os.environ["TMPDIR"] = tempfile.tempdir = MEMORY_FOLDER
    gc.set_threshold(100_000, 2, 2)  # As the `remit` command does.


@pytest.hookimpl(optionalhook=True, wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since some tests wait for a timeout or for another process."""
    return (yield) + 1


def pytest_collection_finish():
    """Spare the garbage collector from searching the modules and the collected tests again and again."""
    gc.freeze()


def _can_hold_the_tests(folder):
    """A container's is often small, or may run no programs."""
    return (
        os.access(folder, os.W_OK)
        and shutil.disk_usage(folder).free >= ROOM_NEEDED_BYTES
        and not os.statvfs(folder).f_flag & os.ST_NOEXEC
    )
