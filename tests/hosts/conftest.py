"""Tests against the real agent programs. Only `make test-hosts`, which installs them, collects this folder."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.hosts.machine import Machine


@pytest.fixture(scope="session")
def programs():
    modules = Path(os.environ["HOSTS_DIR"]) / "node_modules"
    (claude,) = modules.glob("@anthropic-ai/claude-code-linux-*/claude")
    return {"claude": claude, "codex": modules / ".bin/codex", "gemini": modules / ".bin/gemini"}


@pytest.fixture
def machine(tmp_path, programs):
    # Claude Code's sandbox keeps sockets in it, whose paths may have 107 bytes. pytest's own folder can be longer.
    with TemporaryDirectory(prefix="hosts-", dir="/tmp", ignore_cleanup_errors=True) as scratch:
        yield Machine(tmp_path, scratch, programs)
