"""An upstream for the test repository."""

import pytest

from tests.support.repository import Repository


def add_origin(repo):
    """Make a clone the repository's `origin`, and give that clone."""
    origin = Repository(repo.root.parent / "origin")
    repo.git("clone", "-q", repo.root, origin.root)
    repo.git("remote", "add", "origin", origin.root)
    repo.git("fetch", "-q", "--no-recurse-submodules")
    repo.git("branch", "-u", "origin/trunk")
    return origin


@pytest.fixture
def colleague(repo):
    """The repository's `origin`. What is committed in it reaches `repo` with the next fetch."""
    return add_origin(repo)
