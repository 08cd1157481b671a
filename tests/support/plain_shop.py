"""The usual `shop` in plain text. A gate in a Python project first makes an environment, which doubles its time."""

import pytest

from tests.support.repository import SHOP, Repository

PLAIN_SHOP = {path.replace(".py", ".txt"): text for path, text in SHOP.items()}


@pytest.fixture
def repo(tmp_path):
    return Repository.copied(tmp_path / "shop", PLAIN_SHOP)
