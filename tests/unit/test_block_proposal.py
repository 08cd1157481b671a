import pytest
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


@pytest.mark.parametrize("package", ["src", "src/shop", "shop", "src/main/java/org/shop"])
def test_blocks_go_inside_the_one_folder_that_holds_the_code(package):
    small = [f"{folder}/notes.md" for folder in "abcdefghijkl"]
    blocks = propose([*small, f"{package}/app.py", f"{package}/cart/a.py", f"{package}/tax/b.py"])
    assert {name: paths for name, paths in blocks.items() if name.startswith(package)} == {
        package: [f"{package}/app.py"],
        f"{package}/cart": [f"{package}/cart"],
        f"{package}/tax": [f"{package}/tax"],
    }


def test_many_modules_beside_a_subpackage_are_one_glob():
    files = [*(f"src/shop/m{number}.py" for number in range(20)), "src/shop/py.typed", "src/shop/json/a.py"]
    assert propose(files) == {"src/shop": ["src/shop/*.py", "src/shop/py.typed"], "src/shop/json": ["src/shop/json"]}
