"""Real git repositories for tests."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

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

    def git(self, *args):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        done = subprocess.run(["git", *identity, *map(str, args)], cwd=self.root, capture_output=True, text=True)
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
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.head

    def worktree(self, branch):
        root = self.root.parent / f"{self.root.name}-{branch.replace('/', '-')}"
        self.git("worktree", "add", "-q", "-b", branch, root)
        return Repository(root)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")
