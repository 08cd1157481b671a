"""Real git repositories for tests."""

import os
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

# After each commit git would start a second process, only to find that so small a repository needs no upkeep.
_GIT = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "maintenance.auto=false")

SHOP = {
    "README.md": "# Shop\n\nA cart, its prices and an uploader.\n",
    ".gitignore": "__pycache__/\n.env\n",
    "shop/__init__.py": "",
    "shop/prices.py": "def discount(price, percent):\n    return price - price * percent / 100\n",
    "shop/cart.py": (
        "from shop.prices import discount\n\n\n"
        "def cart_total(items, percent=0):\n    return discount(sum(items), percent)\n"
    ),
    "shop/uploader.py": "def upload(file, send):\n    '''Send one file. Failed uploads raise.'''\n    send(file)\n",
    "billing/invoice.py": "def render_invoice(number):\n    return f'Invoice {number}'\n",
    "tests/test_cart.py": (
        "from shop.cart import cart_total\n\n\ndef test_total():\n    assert cart_total([1, 2]) == 3\n"
    ),
}


@dataclass
class Repository:
    root: Path

    @classmethod
    def create(cls, root, files, branch="trunk"):
        root.mkdir(parents=True)
        repository = cls(root)
        repository.git("init", "-q", "-b", branch)
        if files:
            repository.commit("Start", files)
        return repository

    @classmethod
    def copied(cls, root, files):
        """What `create` makes, in a quarter of the time, for a fixture that many tests use."""
        root.mkdir(parents=True)
        for path, content, mode in _created_once(tuple(files.items())):
            if content is None:
                os.mkdir(f"{root}/{path}")
            else:
                descriptor = os.open(f"{root}/{path}", os.O_WRONLY | os.O_CREAT, mode)
                os.write(descriptor, content)
                os.close(descriptor)
        repository = cls(root)
        repository.git("update-index", "--refresh")  # The index knows a file by its inode and its time.
        return repository

    def git(self, *args):
        done = subprocess.run([*_GIT, *map(str, args)], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write each path's text. None deletes it."""
        for path, text in files.items():
            file = self.root / path
            if text is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text)

    def commit(self, message, files=None):
        self.write(files or {})
        self.git("add", "-A")
        summary = self.git("-c", "core.abbrev=no", "commit", "--allow-empty", "-m", message)
        return re.search(r"([0-9a-f]{40,})\]", summary)[1]

    def worktree(self, branch):
        root = self.root.parent / f"{self.root.name}-{branch.replace('/', '-')}"
        self.git("worktree", "add", "-q", "-b", branch, root)
        return Repository(root)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")


@cache
def _created_once(files):
    """Each path of a new repository, with its content and mode. A folder has no content, and precedes what it holds."""
    with TemporaryDirectory() as folder:
        root = Repository.create(Path(folder, "original"), dict(files)).root
        return [
            (str(path.relative_to(root)), None if path.is_dir() else path.read_bytes(), path.stat().st_mode)
            for path in sorted(root.rglob("*"))
        ]
