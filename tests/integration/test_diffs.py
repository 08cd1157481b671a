"""`--diff` reads what real programs print."""

import subprocess

import pytest

from remit.domain.delegation.changes import Change
from remit.domain.delegation.diffs import changes_in, from_root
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


@pytest.mark.parametrize("flags", [(), ("--no-stat",), ("--cover-letter",)])
def test_a_message_that_quotes_a_diff_names_no_path(repo, flags):
    quoted = "diff --git a/decoy.py b/decoy.py\n--- a/decoy.py\n+++ b/decoy.py\n@@ -1,40 +1,40 @@\n-old\n+new"
    (repo.root / "logo.png").write_bytes(b"\0\1")
    repo.commit(f"First\n\nAs in:\n\n{quoted}\n\n---\n\n{quoted}", {"shop/cart.py": "1\n"})
    repo.commit(f"Second\n\n--- a/other.py\n+++ b/other.py\n\n{quoted}", {"notes.md": f"{quoted}\n"})
    patch = repo.git("format-patch", "-2", "--stdout", *flags).replace("*** BLURB HERE ***", quoted)
    expected = {"logo.png": "added", "shop/cart.py": "modified", "notes.md": "added"}
    assert read(patch) == read(patch.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    ("given", "here", "changed", "existing", "expected"),
    [
        ("a.py", "sub", {"sub/a.py"}, {"a.py", "sub/a.py"}, "sub/a.py"),
        ("a.py", "sub", {"a.py"}, {"a.py", "sub/a.py"}, "a.py"),
        ("a.py", "sub", set(), {"sub/a.py"}, "sub/a.py"),
        ("sub/a.py", "sub", set(), {"sub/a.py"}, "sub/a.py"),
        ("deep/new.py", "sub", set(), {"sub/deep"}, "sub/deep/new.py"),
        ("a.py", "", {"sub/a.py"}, {"sub/a.py"}, "sub/a.py"),
        ("a.py", "", {"a.py", "sub/a.py"}, {"a.py", "sub/a.py"}, "a.py"),
        ("new.py", "sub", set(), set(), "new.py"),
    ],
)
def test_a_relative_diff_is_read_from_the_folder_that_it_fits(given, here, changed, existing, expected):
    assert from_root([Change(given, "modified")], here, changed, existing.__contains__) == (
        Change(expected, "modified"),
    )


def test_a_diff_that_fits_two_folders_is_refused():
    with pytest.raises(Refusal, match="equally well"):
        from_root([Change("a.py", "modified")], "sub", {"a.py", "sub/a.py"}, lambda path: True)


@pytest.mark.parametrize("folder", ["billing", "."])
def test_a_relative_diff_cannot_hide_a_breach(repo, remit, folder):
    remit("delegate", "Round the discount", "--fence", "billing")
    repo.write({"billing/invoice.py": None})
    diff = repo.git("-C", "billing", "diff", "--relative")
    result = remit.at(repo.root / folder)("debrief", "--diff", "-", stdin=diff)
    assert result["conformance"]["breached"] == ["billing/invoice.py"]


def test_text_that_is_no_diff_is_refused_and_an_empty_one_is_not():
    assert read("\n") == {}
    with pytest.raises(Refusal, match="names no file"):
        read("shop/cart.py\nshop/prices.py\n")
