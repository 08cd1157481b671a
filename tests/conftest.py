import os
import sys

import pytest
from hypothesis import settings

from remit.adapters.bootstrap import Remit
from remit.domain.callers import AGENT_MARKERS, Caller
from tests.support.command import Command
from tests.support.repository import SHOP, Repository

pytest_plugins = ["tests.support.databases", "tests.support.run_time"]
collect_ignore = ["hosts"]  # `make test-hosts` names that folder, once it has installed the programs.

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the real home, git configuration or an agent's environment."""
    for name in list(os.environ):
        if name in AGENT_MARKERS or name.startswith(("REMIT_", "GIT_", "XDG_", "CODEX_", "CLAUDE", "GEMINI_")):
            monkeypatch.delenv(name)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("REMIT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)  # `python3` and `remit` are ours.
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def repo(tmp_path):
    """A small Python project named `shop`, with one commit on `trunk`."""
    return Repository.copied(tmp_path / "shop", SHOP)


@pytest.fixture
def remit(repo):
    return Command(repo.root)


@pytest.fixture
def app(home):
    app = Remit()
    yield app
    app.close()


@pytest.fixture
def caller(repo):
    return Caller(str(repo.root))
