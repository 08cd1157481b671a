"""Which functions a change touched: the answers that the ranking of functions is fitted and measured on."""

import re
from collections.abc import Iterator

from remit.adapters.codemap.functions import bodies_of
from remit.adapters.codemap.languages import registry
from remit.adapters.git import program
from remit.domain.checkouts import Checkout
from remit.domain.ranking.cases import Case

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))?", re.MULTILINE)


def checkout_of(clone: str) -> Checkout:
    """A clone as the code map reads past commits from it. It need have no work tree."""
    git_dir = program.text(clone, "rev-parse", "--absolute-git-dir")
    return Checkout(git_dir, git_dir, git_dir, None)


def changed_functions(git_dir: str, case: Case) -> frozenset[tuple[str, str]]:
    """The path and qualified name of each function that a case's commit changed."""
    found = set()
    for path in filter(registry.language_of, case.paths):
        patch = program.run(git_dir, "diff-tree", "-U0", "--no-renames", case.commit, "--", path).stdout
        hunks = [(int(start), int(count or 1)) for start, count in _HUNK.findall(patch)]
        for name, first, last in functions_at(git_dir, f"{case.commit}^", path):
            # Lines that were only added come after line `at`, and so are inside unless that is the last.
            if any(at <= last and at + count > first if count else first <= at < last for at, count in hunks):
                found.add((path, name))
    return frozenset(found)


def functions_at(git_dir: str, commit: str, path: str) -> Iterator[tuple[str, int, int]]:
    """Each function's qualified name, and its first and last line, with the comments and decorators above it."""
    source = program.run(git_dir, "cat-file", "blob", f"{commit}:{path}", ok=(0, 128)).stdout
    for body in bodies_of(source.split(b"\n"), registry.outline(path, source).definitions):
        yield ".".join(filter(None, (body.scope, body.definition.name))), body.first + 1, body.last
