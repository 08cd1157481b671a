"""A night's work, with nobody there but cron. The worker that is killed is a process, and the others run inline."""

import json
import os
import signal
from datetime import UTC, datetime, timedelta
from itertools import count

import psutil
from freezegun import freeze_time

from remit.adapters.runners.programs import HostPrograms
from tests.support.hall import Visitor
from tests.support.plans import plans
from tests.support.runners import eventually, gone, repo, runners, till, workers_inline

__all__ = ["plans", "repo", "runners", "till", "workers_inline"]

BUDGET_USD = 5
START_REAL_WORKER = HostPrograms.start_worker


def at_first(key, mishap):
    """The task's first call leaves half of its work and meets the mishap. The next finishes it."""
    return f"if [ ! -e {key}.half ]; then echo half > {key}.half; {mishap}; fi; echo {key} > {key}.txt"


def ends_with(status, output):
    return f"echo '{json.dumps({'status': status, 'output': output, 'cost_usd': 0.1})}'; exit"


def test_eight_tasks_outlast_a_limit_a_death_and_a_question_and_land_in_one_gesture(
    app, remit, repo, plans, workers_inline, monkeypatch
):
    ids = plans.add(
        model="", api="model", page="model", checkout="api page", mail="checkout", tax="", fees="tax", docs=""
    )
    plans.script("api", at_first("api", ends_with("unavailable", "Usage limit reached")))
    plans.script("page", at_first("page", 'echo $$ > "$D/pid"; sleep 600'))
    plans.script("tax", at_first("tax", ends_with("success", "QUESTION: Round up or down?")))
    start_inline = HostPrograms.start_worker

    def start_worker(programs, attempt_id, mission_id, **options):
        if mission_id != ids["page"] or plans.runners.left("pid"):
            return start_inline(programs, attempt_id, mission_id, **options)
        doomed = START_REAL_WORKER(programs, attempt_id, mission_id, **options)
        plans.runners.pid()  # No tick is spent on waiting for it to start.
        return doomed

    monkeypatch.setattr(HostPrograms, "start_worker", start_worker)
    plans.start("--budget-usd", BUDGET_USD)
    minutes = count(10, 10)

    def cron_until(holds, *flags):
        def tick():
            with freeze_time(datetime.now(UTC) + timedelta(minutes=next(minutes)), tick=True):
                swept = remit("sweep", *flags)
            assert (swept["failures"], swept["closed"]) == ([], [])
            return holds()

        eventually(tick)

    cron_until(lambda: plans.runners.left("pid").endswith("\n"))
    agent = psutil.Process(plans.runners.pid())
    os.kill(agent.ppid(), signal.SIGKILL)
    eventually(lambda: gone(agent.pid))
    by_morning = dict.fromkeys(ids, "waiting") | {"tax": "needs_you", "fees": "blocked"}
    cron_until(lambda: plans.states() == by_morning, "--wait")
    explained = remit.text("plan", "show")
    assert ("tax: It asks: Round up or down?" in explained, "fees: It waits for tax." in explained) == (True, True)

    remit("mission", "answer", ids["tax"], "Down")
    cron_until(lambda: set(plans.states().values()) == {"waiting"}, "--wait")
    assert sorted(plans.paid()) == sorted([*ids, "api", "page", "tax"])
    cost = remit("plan", "show")["cost"]
    assert (cost["known_usd"], cost["unknown_usd"], cost["reserved_usd"]) == (2.2, 1.0, 0)
    assert plans.mission("checkout")["candidate"]["paths"] == ["checkout.txt"]
    assert {"model.txt", "api.txt", "page.txt"} < set(plans.runners.left("checkout.saw").split())
    assert "The api needs care." in plans.runners.left("checkout.prompt")
    graded = {
        path for each in remit("delegations")["delegations"] if "checkout" in each["task"] for path in each["touched"]
    }
    assert (graded, "└ checkout ← api, page" in explained) == ({"checkout.txt"}, True)

    owner = Visitor(app)
    owner.submit(owner.open(f"/plans/{plans.plan_id}").selection("Land all"))
    eventually(lambda: remit("plan", "show")["state"] == "finished")
    assert set(plans.states().values()) == {"landed"}
    assert {path.stem for path in repo.root.glob("*.txt")} == set(ids)
    assert {path.stem for path in repo.root.glob("*.half")} == {"api", "page", "tax"}
    assert remit("log", "audit")["ok"]
