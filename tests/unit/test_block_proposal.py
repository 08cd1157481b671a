from hypothesis import given
from hypothesis import strategies as st

from remit.domain.blocks.proposal import MAX_BLOCKS, propose
from remit.domain.paths import matches

FOLDERS = ["src", "packages", "tests", ".github", "root", *"abcdefghijklmn"]
PATHS = st.builds(
    lambda folders, name: "/".join([*folders, name]),
    st.lists(st.sampled_from(FOLDERS), max_size=3),
    st.sampled_from(["x.py", "y.md"]),
)


@given(st.lists(PATHS, unique=True, max_size=200))
def test_a_handful_of_blocks_covers_every_file_once(files):
    blocks = propose(files)
    assert len(blocks) <= MAX_BLOCKS
    for path in files:
        assert sum(matches(pattern, path) for patterns in blocks.values() for pattern in patterns) == 1


def test_the_packages_of_a_monorepo_are_blocks_of_their_own():
    files = ["README.md", "packages/api/a.ts", "packages/web/b.ts", "docs/a/x.md", "docs/b/y.md", ".github/ci.yml"]
    assert propose(files) == {
        "docs": ["docs"],
        "packages/api": ["packages/api"],
        "packages/web": ["packages/web"],
        "root": [".github", "README.md"],
    }
