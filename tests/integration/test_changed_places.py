"""Whether a change fell in the packet's places, read from real worktrees and diffs."""

import pytest

PRICES = "shop/prices.py"
TASK = "The `discount` and `surcharge` functions round wrongly"
DISCOUNT = "def discount(price, percent):\n    return price - price * percent / 100\n"
SURCHARGE = "def surcharge(price, percent):\n    return price + price * percent / 100\n"
OTHER = "def vat():\n    return 20\n"
BEFORE = f"{DISCOUNT}\n\n{SURCHARGE}\n\n{OTHER}"
SHIFT = "import math\n" * 30
ROUNDED = BEFORE.replace("return price - ", "return 0.5 + price - ")


@pytest.fixture(autouse=True)
def prices(repo):
    repo.commit("Add a surcharge", {PRICES: BEFORE})


def touched(remit, *options):
    grade = remit("debrief", *options)["map_grade"]
    found = {each["name"]: each["touched"] for each in grade["places"] if each["path"] == PRICES}
    assert remit("replay", "--all")["changed"] == 0
    return grade["in_places"], found["discount"], found["surcharge"]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (SHIFT + ROUNDED, (True, True, False)),
        (SHIFT + BEFORE, (False, False, False)),
        (BEFORE.replace("\n", "\r\n"), (False, False, False)),
        (BEFORE.replace(SURCHARGE, f"{SURCHARGE}\n    assert price\n"), (True, False, True)),
        (BEFORE.replace(SURCHARGE, f"{SURCHARGE}\n\ndef fee():\n    return 1\n"), (False, False, False)),
        (None, (True, True, True)),
    ],
)
@pytest.mark.parametrize("given", ["worktree", "diff"])
def test_a_place_is_touched_only_if_its_own_lines_changed(remit, repo, tmp_path, after, expected, given):
    remit("delegate", TASK)
    repo.commit("Work", {PRICES: after})
    (tmp_path / "work.diff").write_text(repo.git("show") + "\n")
    assert touched(remit, *(("--diff", tmp_path / "work.diff") if given == "diff" else ())) == expected


def test_what_was_dirty_in_a_place_before_is_not_the_agents_change(remit, repo):
    repo.write({PRICES: SHIFT + ROUNDED})
    remit("delegate", TASK)
    repo.write({PRICES: ROUNDED.replace("return price + ", "return 1 + price + ")})
    assert touched(remit) == (True, False, True)


def test_a_place_that_the_agents_worktree_never_had_is_unknown(remit, repo):
    repo.write({PRICES: ROUNDED})
    name = remit("delegate", TASK)["delegation_id"]
    child = repo.worktree("child")
    child.write({PRICES: SHIFT + BEFORE})
    assert touched(remit, name, "--worktree", child.root) == (None, None, False)


def test_a_place_that_a_pull_may_have_changed_is_unknown(remit, repo):
    other = repo.worktree("other")
    remit("delegate", TASK)
    repo.git("merge", "--ff-only", other.commit("Round", {PRICES: ROUNDED}))
    repo.write({PRICES: SHIFT + ROUNDED})
    assert touched(remit) == (None, None, False)


def test_a_series_is_followed_through_its_shifted_lines(remit, repo, tmp_path):
    start = repo.head
    remit("delegate", TASK)
    repo.commit("Shift", {PRICES: SHIFT + BEFORE})
    repo.commit("Round", {PRICES: SHIFT + ROUNDED})
    (tmp_path / "series").write_text(repo.git("format-patch", "--stdout", "-U0", start))
    repo.git("reset", "-q", "--hard", start)
    assert touched(remit, "--diff", tmp_path / "series") == (True, True, False)


def test_paths_alone_or_a_diff_of_other_lines_do_not_say_where(remit, tmp_path):
    remit("delegate", TASK)
    assert touched(remit, "--touched", PRICES) == (None, None, None)
    remit("delegate", TASK)
    (tmp_path / "other.diff").write_text(f"--- a/{PRICES}\n+++ b/{PRICES}\n@@ -2 +2 @@\n-never here\n+new\n")
    assert touched(remit, "--diff", tmp_path / "other.diff") == (None, None, None)
    remit("delegate", TASK)
    assert touched(remit, "--touched", "README.md") == (False, False, False)


def test_no_change_falls_nowhere_and_an_amendment_reads_the_places_again(remit, repo):
    name = remit("delegate", TASK)["delegation_id"]
    assert touched(remit) == (None, False, False)
    repo.write({PRICES: ROUNDED})
    assert touched(remit, name, "--amend", "--reason", "Graded too early") == (True, True, False)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "@cache\n", (True, False, True)),
        ("@route('/a')\n@cache\n", "@route('/b')\n@cache\n", (True, False, True)),
        ("@option(\n    default=1,\n)\n", "@option(\n    default=2,\n)\n", (True, False, True)),
        ("@cache\n", "", (True, False, True)),
        ("RATE = max(\n    1,\n)\n", "RATE = max(\n    2,\n)\n", (False, False, False)),
    ],
)
def test_a_functions_decorators_are_part_of_its_place(remit, repo, before, after, expected):
    repo.commit("Decorate", {PRICES: SHIFT + BEFORE.replace(SURCHARGE, before + SURCHARGE)})
    remit("delegate", TASK)
    repo.write({PRICES: SHIFT + BEFORE.replace(SURCHARGE, after + SURCHARGE)})
    assert touched(remit) == expected
