import re
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def test_a_possessive_group_ends_in_a_branch_that_fails():
    """Before Python 3.11.5, as on Debian 12, `(?:ab)*+` keeps the `a` of a failed repeat. `|(?!)` gives it back."""
    unguarded = re.compile(r"(?<!\\)(?<!\|\(\?!\))\)(?:[*+?]|\{[\d,]+\})\+")
    layers = ("domain", "projections", "service", "scheduler", "adapters")
    files = (file for layer in layers for file in (PROJECT / layer).rglob("*.py"))
    assert [file.relative_to(PROJECT) for file in files if unguarded.search(file.read_text())] == []
