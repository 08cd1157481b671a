"""Outside programs that a test needs."""

import os
import shutil

import pytest


def lacking(reason):
    """Skip the test, except in CI, where whatever is missing is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require(program):
    if not shutil.which(program):
        lacking(f"{program} is not installed")
