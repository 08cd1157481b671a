from itertools import product

import pytest
from pathspec import GitIgnoreSpec

from remit.domain.brains.origins import normal_origin
from remit.domain.paths import matches


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("x.py", "x.py", True),
        ("x.py", "pkg/x.py", False),
        ("src", "src/a/b.py", True),
        ("src/", "src/b.py", True),
        ("src", "src2/b.py", False),
        ("src/*.py", "src/b.py", True),
        ("src/*.py", "lib/src/b.py", False),
        ("src/**/*.py", "src/a/b/c.py", True),
        ("*.lock", "web/yarn.lock", True),
        ("app/[id]", "app/[id]/page.tsx", True),
        ("#*", "#notes", True),
        ("[", "a", False),
        (".", "anything", True),
    ],
)
def test_a_pattern_covers_whole_paths_from_the_root(pattern, path, expected):
    assert matches(pattern, path) is expected


@pytest.mark.parametrize("pattern", ["a/*.py", "a/b-c/*.py", "é/*.py", "a/*.p"])
def test_the_glob_that_is_matched_without_the_library_agrees_with_it(pattern):
    names, spec = ["a", "ab", "b-c", "é", "x.py", ".py", "x.pyc", "xpy"], GitIgnoreSpec.from_lines([pattern])
    paths = ["/".join(parts) for depth in (1, 2, 3) for parts in product(names, repeat=depth)]
    assert [path for path in paths if matches(pattern, path) != spec.match_file(path)] == []


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.org:acme/shop.git",
        "https://user:token@example.org/acme/shop/",
        "ssh://git@example.org:22/Acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_origin(url):
    assert normal_origin(url) == "example.org/acme/shop"
