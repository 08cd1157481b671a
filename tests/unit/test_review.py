import pytest

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.gates import Gate
from remit.domain.landing.concerns import concerns
from remit.domain.landing.review import FileDiff, shared_conflicts

GATE = Gate("./run_tests.sh && python check.py tests/test_named.py", "sh scripts/prepare.sh")


@pytest.mark.parametrize(
    ("path", "status", "lines", "pointed_out"),
    [
        ("tests/test_cart.py", ChangeStatus.DELETED, ["-assert total"], ["deletes_tests"]),
        ("tests/test_cart.py", ChangeStatus.MODIFIED, ["-assert total", "+pass"], ["edits_tests"]),
        ("tests/test_cart.py", ChangeStatus.MODIFIED, ["+pytestmark = mark.skip"], ["edits_tests"]),
        ("tests/test_cart.py", ChangeStatus.MODIFIED, ["+assert more"], ["extends_tests"]),
        ("tests/test_named.py", ChangeStatus.MODIFIED, ["+assert more"], ["extends_tests"]),
        ("tests/test_new.py", ChangeStatus.ADDED, ["+assert new"], []),
        ("shop/cart.py", ChangeStatus.MODIFIED, ["-old", "+new"], []),
        ("tests/conftest.py", ChangeStatus.ADDED, ["+collect_ignore_glob = ['*']"], ["changes_gate"]),
        ("check.py", ChangeStatus.MODIFIED, ["+pass"], ["changes_gate"]),
        ("scripts/prepare.sh", ChangeStatus.MODIFIED, ["+rm -r tests"], ["changes_gate"]),
        ("run_tests.sh", ChangeStatus.MODIFIED, ["+exec true"], ["changes_gate", "extends_tests"]),
    ],
)
def test_a_diff_that_could_weaken_the_gate_is_pointed_out(path, status, lines, pointed_out):
    added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
    found = concerns([FileDiff(path, status, added, removed, "\n".join(lines))], GATE)
    assert found == {concern: [path] for concern in pointed_out}


@pytest.mark.parametrize(
    ("old", "new", "removed", "found"),
    [
        ("tests/test_a.py", "tests/unit/test_b.py", 0, {"renames_tests": ["tests/unit/test_b.py"]}),
        ("tests/test_a.py", "tests/test_b.py", 2, {"edits_tests": ["tests/test_b.py"]}),
        ("tests/test_a.py", "tests/old_a.py", 0, {"deletes_tests": ["tests/test_a.py"]}),
        ("tests/test_a.py", "tests/test_a.py.bak", 0, {"deletes_tests": ["tests/test_a.py"]}),
        ("tests/conftest.py", "tests/fixtures.py", 0, {"changes_gate": ["tests/conftest.py"]}),
        ("shop/a.py", "shop/b.py", 0, {}),
    ],
)
def test_a_renamed_test_is_deleted_only_if_it_would_no_longer_run(old, new, removed, found):
    assert concerns([FileDiff(new, ChangeStatus.MODIFIED, 0, removed, "", renamed_from=old)], GATE) == found


def test_a_conflict_over_a_renamed_file_is_named_by_the_path_that_both_changed():
    assert shared_conflicts(["new.py"], ["old.py", "new.py"], ["old.py", "other.py"]) == ("old.py",)
