"""Outside programs that a test needs."""

import os
import shutil

import pytest


def require(program):
    """Skip the test where the program is not installed, except in CI, where that is a failure."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
