"""The sweep as cron runs it: real processes, several at once, in a bare environment."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import psutil

from tests.support import workloads
from tests.support.command import PROGRAM
from tests.support.crowd import together
from tests.support.fixer import arm_fixer
from tests.support.owner import offer
from tests.support.reports import DISCOUNT, INVOICE, add, chartered, fates, later, line, owner, refusals, spool  # noqa: F401
from tests.support.runners import eventually, gone, runners  # noqa: F401

MANUAL = Path(__file__).parents[2] / "docs/reports.md"


def test_eight_sweeps_at_once_over_fifty_reports_pass_no_cap_and_repeat_nothing(database, remit, owner, home):
    lines = (line(f"{DISCOUNT}, case {number // 2}") for number in range(50))
    home.mkdir(exist_ok=True)
    (home / "field-reports.jsonl").write_text(spool(*lines))
    ticks = together(8, workloads.once, remit, "sweep")
    assert sum(each["imported"] for each in ticks) == 50
    assert sorted(len(each["charters"]) for each in ticks) == [0] * 5 + [1] * 3
    told = [refusal for each in ticks for refusal in refusals(each).items()]
    assert len(told) == len(set(told))
    assert {mission["title"][-6:] for mission in remit("board")["missions"]} == {"case 0", "case 1", "case 2"}
    assert remit("log", "audit")["ok"]


def test_the_manuals_cron_line_takes_a_report_to_a_proven_candidate(remit, owner, home, tmp_path):
    arm_fixer(remit, owner, tmp_path)
    remit("notify", "set", f"echo $REMIT_MISSION >> {tmp_path}/told")
    user = tmp_path / "user"
    (user / ".local/bin").mkdir(parents=True)
    (user / ".local/bin/remit").symlink_to(PROGRAM)
    (user / ".remit").symlink_to(home)
    [command] = re.findall(r"(?m)^\* \* \* \* \* (.*)$", MANUAL.read_text())

    def cron(*options):
        bare = {"HOME": str(user), "PATH": "/usr/bin:/bin"}
        done = subprocess.run(" ".join((command, *options)), shell=True, env=bare, cwd=user, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    assert cron() == ""
    (home / "field-reports.jsonl").write_text(spool(line()))
    [mission_id] = re.findall(r"Started a runner on (\w+)", cron())
    assert mission_id in cron("--wait")
    assert remit("mission", "show", mission_id)["candidate"]["red_first"] == "proven"
    assert [each["verdict"] for each in remit("delegations")["delegations"]] == ["stayed"]
    assert (cron(), (tmp_path / "told").read_text()) == ("", f"{mission_id}\n")
    owner.land(mission_id)
    assert list(fates(remit).values()) == ["fixed"]


def test_every_repeats_the_tick_until_it_is_stopped(remit, owner):
    first = add(remit)
    process = remit.start("sweep", "--every", "0.2s", "--json")
    try:
        assert chartered(json.loads(process.stdout.readline())) == [first]
        second = add(remit, f"{DISCOUNT} again")
        assert chartered(json.loads(process.stdout.readline())) == [second]
    finally:
        process.terminate()
    assert (process.communicate(), process.returncode) == (("", ""), 0)


def test_a_dry_run_answers_as_the_tick_that_follows_it(remit, repo, owner, home, runners):
    for number in range(3):
        add(remit, f"{INVOICE}, case {number}")
    silent = [remit("sweep")["charters"][0]["mission_id"] for _ in range(3)]
    waiting, _ = offer(remit, repo, "work", {"shop/new.py": "x = 1\n"})
    remit("notify", "set", "true")
    remit("runner", "limits", "--concurrent", 1)
    runners.add("slow", 'echo $$ > "$D/pid"; sleep 60')
    runners.add("quick")
    dead, queued = (remit("mission", "open", DISCOUNT)["mission_id"] for _ in range(2))
    remit("mission", "spawn", dead, "--runner", "slow")
    agent = psutil.Process(runners.pid())
    remit("mission", "spawn", queued, "--runner", "quick")
    os.kill(agent.ppid(), signal.SIGKILL)
    eventually(lambda: gone(agent.pid))
    add(remit, kind="win")
    lines = (first := line(), "junk", first, line(DISCOUNT.upper()), line(INVOICE), line(repo="nowhere"))
    (home / "field-reports.jsonl").write_text(spool(*lines))

    with later(8):
        head = remit("log", "head")
        planned = remit("sweep", "--dry-run")
        assert remit("log", "head") == head
        done = remit("sweep", "--wait")

    [charter] = done["charters"]
    assert planned == done | {"dry_run": True, "charters": [charter | {"mission_id": None}]}
    assert (done["closed"], done["started"], done["notified"]) == ([dead, *silent], [queued], [waiting])
    assert (done["imported"], len(done["rejected"]), done["failures"]) == (4, 1, [])
    assert list(refusals(done).values()) == ["ineligible_class", "duplicate_report", "cap_reached", "foreign_brain"]
