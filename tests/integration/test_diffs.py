"""`--diff` reads what real programs print."""

import subprocess

import pytest

from remit.domain.delegation.diffs import changes_in
from remit.domain.refusals import Refusal

EXPECTED = {
    "README.md": "deleted",
    "billing/invoice.py": "deleted",
    "billing/new name.py": "added",
    "shop/cart.py": "modified",
    "shop/prices.py": "modified",
    "a/b c/größe.py": "added",
    "empty b/x": "added",
    "logo.png": "added",
    "schema.sql": "modified",
    "with space.txt": "added",
}


def read(diff):
    return {change.path: change.status for change in changes_in(diff)}


@pytest.fixture
def changed(repo):
    repo.commit("Schema", {"schema.sql": "-- a/decoy.py\nselect 1;\n"})
    repo.git("mv", "billing/invoice.py", "billing/new name.py")
    (repo.root / "shop/prices.py").chmod(0o755)
    (repo.root / "logo.png").write_bytes(b"\0\1\2")
    files = {"README.md": None, "shop/cart.py": "x", "a/b c/größe.py": "1\n", "empty b/x": "", "with space.txt": "1\n"}
    repo.commit("Change", files | {"schema.sql": "++ b/decoy.py\nselect 1;\n"})
    return repo


def test_every_way_that_git_prints_a_diff_gives_the_same_paths(changed):
    for arguments in (
        ("diff", "HEAD~"),
        ("diff", "HEAD~", "--no-prefix", "-U0"),
        ("diff", "HEAD~", "--color=always", "--no-renames"),
        ("-c", "core.quotePath=false", "-c", "diff.mnemonicPrefix=true", "diff", "HEAD~", "--binary"),
        ("show", "--stat", "-p"),
        ("format-patch", "-1", "--stdout"),
    ):
        diff = changed.git(*arguments)
        assert read(diff) == EXPECTED, arguments
        assert read(diff.replace("\n", "\r\n")) == EXPECTED, arguments


def test_a_plain_unified_diff_is_read(tmp_path):
    for path, text in {
        "old/x y.py": "1\n",
        "new/x y.py": "2\n",
        "old/p/z.py": "-- a\n",
        "new/p/z.py": "++ b\n",
    }.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    diff = subprocess.run(["diff", "-ru", "old", "new"], capture_output=True, text=True).stdout
    assert read(diff) == {"x y.py": "modified", "p/z.py": "modified"}
    with pytest.raises(Refusal, match="leaves out"):
        read(f"{diff}Only in new: added.py\n")


def test_a_file_added_and_removed_within_a_series_is_no_change(repo):
    repo.commit("Add", {"scrap.py": "1\n", "kept.py": "1\n"})
    repo.commit("Remove", {"scrap.py": None, "kept.py": "2\n"})
    assert read(repo.git("format-patch", "-2", "--stdout")) == {"kept.py": "added"}


def test_text_that_is_no_diff_is_refused_and_an_empty_one_is_not():
    assert read("\n") == {}
    with pytest.raises(Refusal, match="names no file"):
        read("shop/cart.py\nshop/prices.py\n")
