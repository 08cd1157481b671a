"""An upstream for the test repository."""

import pytest

from tests.support.repository import Repository


@pytest.fixture
def colleague(repo, tmp_path):
    """The repository's `origin`. What is committed in it reaches `repo` with the next fetch."""
    repo.git("clone", "-q", repo.root, tmp_path / "origin")
    repo.git("remote", "add", "origin", tmp_path / "origin")
    repo.git("fetch", "-q")
    repo.git("branch", "-u", "origin/trunk")
    return Repository(tmp_path / "origin")
