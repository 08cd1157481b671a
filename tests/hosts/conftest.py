"""Tests against the real agent programs. Only `make test-hosts`, which installs them, collects this folder."""

import os
from pathlib import Path

import pytest

from tests.hosts.machine import Machine


@pytest.fixture(scope="session")
def programs():
    modules = Path(os.environ["HOSTS_DIR"]) / "node_modules"
    (claude,) = modules.glob("@anthropic-ai/claude-code-linux-*/claude")
    return {"claude": claude, "codex": modules / ".bin/codex", "gemini": modules / ".bin/gemini"}


@pytest.fixture
def machine(tmp_path, programs):
    return Machine(tmp_path, programs)
