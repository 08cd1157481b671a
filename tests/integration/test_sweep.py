import json

import pytest

from remit.scheduler.tick import Options, tick
from tests.support.owner import offer
from tests.support.reports import (
    INVOICE,
    add,
    assert_idle,
    chartered,
    fates,
    later,
    line,
    owner,  # noqa: F401
    spool,
)
from tests.support.repository import SHOP, Repository


def test_the_sweep_follows_the_spool_as_it_grows_and_is_replaced(remit, home):
    remit("block", "list")
    file, third = home / "field-reports.jsonl", line("three")

    def after_writing(text, mode="a"):
        with file.open(mode) as opened:
            opened.write(text)
        swept = remit("sweep")
        assert_idle(remit)
        return swept["imported"], [each["line"] for each in swept["rejected"]]

    assert after_writing(spool(line("one"), "junk") + line("two")) == (2, [2])
    assert after_writing("\n" + third[:20]) == (0, [])
    assert after_writing(spool(third[20:], "junk")) == (1, [5])
    assert after_writing("", "w") == (0, [])
    assert after_writing(spool(*(line(str(number)) for number in range(9)), third), "w") == (9, [])


def test_a_dry_run_tells_what_the_next_tick_does_and_appends_nothing(remit, owner, home):
    add(remit, kind="win")
    (home / "field-reports.jsonl").write_text(spool(line(), line(INVOICE), "junk"))
    head = remit("log", "head")
    planned = remit.as_agent("scout")("sweep", "--dry-run")
    assert "Would charter" in remit.text("sweep", "--dry-run")
    assert remit("log", "head") == head
    done = remit("sweep")
    assert chartered(planned) == chartered(done) != []
    assert all(planned[field] == done[field] for field in ("refusals", "imported", "rejected"))


def test_a_tick_leaves_the_rest_of_a_long_spool_to_the_next(remit, home, monkeypatch):
    monkeypatch.setattr("remit.service.reports.intake.TICK_BYTES", 1)
    remit("block", "list")
    (home / "field-reports.jsonl").write_text(spool(*(line(str(number)) for number in range(250))))
    assert [remit("sweep")["imported"] for _ in range(3)] == [200, 50, 0]


def test_an_idle_tick_takes_no_lock_even_while_refusals_stand(app, remit, owner, monkeypatch):
    add(remit, "zxqv wvut")
    add(remit, INVOICE, "--repo", "nowhere")
    remit("notify", "set", "true")
    assert len(remit("sweep")["refusals"]) == 2
    monkeypatch.setattr(type(app.log), "transaction", lambda log: pytest.fail("It took the lock."))
    assert tick(app, Options(wait=True)).idle


def test_a_paused_remit_sweeps_nothing(remit, owner):
    report_id = add(remit)
    remit("pause")
    assert_idle(remit)
    remit("resume")
    assert chartered(remit("sweep", "--rebuild")) == [report_id]


def test_a_failing_step_stops_no_other(remit, owner, home):
    report_id = add(remit)
    (home / "field-reports.jsonl").mkdir()
    swept = remit.refused("sweep")
    assert ([each["step"] for each in swept["failures"]], chartered(swept)) == (["read the spool"], [report_id])


def test_a_broken_repository_holds_up_no_other_brain(app, remit, owner, tmp_path):
    broken = Repository.create(tmp_path / "broken", SHOP)
    stuck, sound = add(remit.at(broken)), add(remit)
    owner.ratify()
    (broken.root / ".git/index").write_text("not an index")
    swept = remit.refused("sweep")
    assert (swept["refused"], chartered(swept), fates(remit)[stuck]) == ("git_failed", [sound], "waiting")


def test_seven_silent_days_end_a_mission_unless_it_waits_or_is_attended(remit, repo, owner, offered):
    silent = remit("mission", "open", "Tidy the cart")["mission_id"]
    attended = remit.at(repo.worktree("busy"))
    attended("mission", "open", "Tidy the prices")
    with later(6.9):
        assert_idle(remit)
    with later(7.1):
        attended.as_agent("worker")("presence", "beat")
        assert remit("sweep")["closed"] == [silent]
        assert remit("mission", "show", silent)["reason"] == "abandoned"
        assert remit("board")["bell"] == 1


@pytest.fixture
def offered(remit, repo, owner):
    return offer(remit, repo, "work", {"shop/new.py": "x = 1\n"}, title="Add $(touch pwned) `x`")


def test_the_notification_runs_once_for_each_new_candidate(remit, offered, tmp_path):
    mission_id, worktree = offered
    told = tmp_path / "told"
    remit("notify", "set", f'cat >> {told}; echo "$REMIT_TITLE" > {tmp_path}/title')
    assert remit("sweep", "--wait")["notified"] == [mission_id]
    remit.at(worktree)("mission", "gate", mission_id)
    assert_idle(remit)
    commits = [worktree.head, worktree.commit("More", {"shop/new.py": "x = 2\n"})]
    remit.at(worktree)("mission", "gate", mission_id)
    remit("sweep", "--wait")
    assert [json.loads(each)["commit"] for each in told.read_text().splitlines()] == commits
    assert (tmp_path / "title").read_text() == "Add $(touch pwned) `x`\n"


def test_a_notification_that_fails_is_told_and_not_run_again(remit, offered):
    remit("notify", "set", "echo no display >&2; exit 3")
    assert remit("sweep", "--wait")["complaints"] == ["The notification command exited with 3: no display"]
    assert_idle(remit)
