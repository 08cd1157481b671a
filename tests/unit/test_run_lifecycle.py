"""The rules of a run's life: its start, its calls, its hand-offs and its end."""

import json

import pytest
from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.processes import Exited, Process
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Format, Mode, Policy, Spec
from remit.domain.runs import decide, events, hand_offs
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.cost import Cost
from remit.domain.runs.events import Fitness, Lineage, LineageKind, Purpose, Referral, RunSetting, RunStatus, SkipReason
from remit.domain.runs.hand_offs import Peer
from remit.domain.runs.replies import Reply, reply_of
from remit.domain.runs.state import STOPPED, HandOff, RunEnding, evolve
from tests.support.given import Given

NOW = "2026-01-01T00:00:00.000Z"
IDS = ("run_0123456789", "brn_1")
HERE, PROCESS = RunSetting("brn_1", "/shop", "log"), Process("laptop", 7, 0.0)
ASKS = Policy(enabled=True, budget_share=0.25)
LEAD = Runner("rnr_lead", Spec("lead", ("x",), output=Format.JSON, timeout_s=60), "laptop", "/lead.toml", "", None)
SQL = Peer("sql", "rnr_sql", "Knows SQL", Fitness(4, 0.75), 0.5, None)
WEAK = Peer("weak", "rnr_weak", "Tries", Fitness(4, 0.25), 0.5, SkipReason.BELOW_FITNESS)
DONE = RunEnding(RunStatus.SUCCESS, "Done.")
FINISHED = events.RunFinished(*IDS, RunStatus.CANCELLED, "", "", (), at=NOW)


def run(*later, run_id=IDS[0], **terms):
    return Given(evolve, decide.start(run_id, LEAD, "Mend it", HERE, PROCESS, False, NOW, **terms), *later)


def working(budget=2.0, purpose=Purpose.WORK):
    return events.CallStarted(*IDS, purpose, budget, at=NOW)


def ended(cost, purpose=Purpose.WORK, status=RunStatus.SUCCESS, turns=3):
    return events.CallEnded(*IDS, purpose, status, cost, turns, at=NOW)


def lent(child="run_child", mode=Mode.MODEL_CHOICE):
    return events.HandOffStarted(*IDS, mode, "sql", child, 1, 0.5, at=NOW)


def returned(cost, charged, status=RunStatus.SUCCESS, peer="sql"):
    return events.HandOffFinished(*IDS, Mode.MODEL_CHOICE, peer, "run_child", status, cost, charged, at=NOW)


def skipped(reason, *referrals, mode=Mode.ON_START):
    return events.HandOffSkipped(*IDS, mode, reason, 1, referrals, at=NOW)


def call(purpose=Purpose.WORK):
    return lambda state: decide.start_call(state, purpose, NOW)


def select(peers, choice):
    return lambda state: hand_offs.select(state, Mode.ON_START, peers, choice, "run_child", NOW)


def finish(ending=DONE, parent=None, peers=None):
    return lambda state: decide.finish(state, parent, ending, peers, Cost(), NOW)


def test_a_run_has_its_runners_name_cap_and_policy():
    started = events.RunStarted(*IDS, "rnr_lead", "lead", "lead", "Mend it", HERE, 2.0, Policy(), None, PROCESS, at=NOW)
    assert decide.start(IDS[0], LEAD, "Mend it", HERE, PROCESS, False, NOW) == started
    Given(evolve).when(lambda _: started).leaves(running=True, process=PROCESS, started_at=NOW, own_cost=Cost())


def test_a_second_run_of_a_runner_has_a_name_of_its_own():
    assert decide.start(IDS[0], LEAD, "Mend it", HERE, PROCESS, True, NOW).agent == "lead/456789"


def test_a_fork_stays_in_the_brain_of_the_run_that_it_repeats():
    assert decide.fork(run().state, "brn_1", "shop") == Lineage(LineageKind.FORK, IDS[0], "rnr_lead", 0, ())
    run().when(lambda state: decide.fork(state, "brn_2", "shop")).refuses("brain_mismatch", run_id=IDS[0])


def test_a_call_is_given_all_that_is_left():
    run(working(), ended(1.5)).when(call()).then(working(0.5))


def test_the_peers_share_is_held_back_from_an_agent_that_may_ask_for_them():
    run(policy=ASKS).when(call()).then(working(1.5))
    run(policy=ASKS).when(call(Purpose.SELECTION)).then(working(2.0, Purpose.SELECTION))


@pytest.mark.parametrize(("given", "cost"), [(2.0, 2.0), (0.5, 0.6)])
def test_a_run_that_has_spent_its_cap_or_overran_a_budget_makes_no_further_call(given, cost):
    ending = call()(run(working(given), ended(cost)).state)
    assert ending == RunEnding(RunStatus.BUDGET, remark=f"It has spent ${cost:.2f}, and may spend no more.")


def test_a_call_reports_its_cost_and_turns():
    reply = Reply(RunStatus.SUCCESS, "", 0.5, 3)
    second = run(working(), ended(0.25), working()).when(lambda state: decide.end_call(state, reply, NOW))
    second.then(ended(0.5))
    second.leaves(own_cost=Cost(0.75, known_calls=2), turns=6, current_call=None, budget=RunBudget(2.0, 0.75))


def test_choosing_a_peer_costs_money_but_no_turns():
    choosing = run(working(purpose=Purpose.SELECTION)).when(lambda _: ended(0.1, Purpose.SELECTION))
    choosing.leaves(own_cost=Cost.of_call(0.1), turns=0, selections=1)


def test_nothing_more_happens_in_a_run_that_has_finished():
    over = run(FINISHED)
    assert call()(over.state) == STOPPED
    over.when(lambda state: decide.end_call(state, Reply(RunStatus.SUCCESS, ""), NOW)).then()
    over.when(select([SQL], SQL)).then()
    over.when(finish()).then()


@pytest.mark.parametrize(
    ("status", "retried", "step"),
    [
        ("verify_failed", 1, "RETRY"),
        ("verify_failed", 2, "HAND_OFF"),
        ("budget", 1, "HAND_OFF"),
        ("budget", 0, "END"),
        *((status, 1, "END") for status in ("success", "failure", "timeout", "cancelled")),
    ],
)
def test_a_failed_check_is_retried_and_handed_off_only_when_the_retries_are_spent(status, retried, step):
    assert decide.after_try(RunStatus(status), retried, retries=2) is decide.NextStep[step]


@pytest.mark.parametrize(
    ("status", "timed_out", "stopped", "cost", "expected", "remark"),
    [
        (0, False, True, 1.0, "success", ""),
        (None, True, False, 0.5, "timeout", "lead did not end within 60 s.\ntail"),
        (None, False, False, 0.5, "cancelled", "lead was stopped.\ntail"),
        (143, False, True, 0.5, "cancelled", "lead exited with status 143.\ntail"),
        (1, False, False, 1.0, "budget", "lead exited with status 1.\ntail"),
        (1, False, False, 0.5, "failure", "lead exited with status 1.\ntail"),
    ],
)
def test_the_cost_that_a_program_printed_counts_however_it_ended(status, timed_out, stopped, cost, expected, remark):
    printed = json.dumps({"status": "success", "cost_usd": cost, "turns": 2})
    reply = reply_of(LEAD.spec, Exited(status, timed_out, printed, "tail", ""), 1.0, stopped=stopped)
    assert (reply.status, reply.cost_usd, reply.turns, reply.remark) == (expected, cost, 2, remark)


def test_a_program_that_says_why_it_failed_is_quoted_without_its_bookkeeping():
    result = {"type": "result", "subtype": "error_max_budget_usd", "result": "Half done", "errors": ["No money."]}
    exited = Exited(0, False, json.dumps(result), "bookkeeping", "warning")
    reply = reply_of(replace(LEAD.spec, output=Format.CLAUDE), exited, 1.0, stopped=False)
    assert (reply.status, reply.remark) == ("budget", "lead exited with status 0. No money.\nHalf done\nwarning")


@pytest.mark.parametrize(
    ("policy", "budget", "chain", "barred"),
    [
        (Policy(max_depth=2, min_peer_success_rate=0.75, min_peer_runs=4), RunBudget(1), ["a", "b"], None),
        (Policy(max_depth=1), RunBudget(1), ["a", "rnr_lead"], "cycle"),
        (Policy(max_depth=1), RunBudget(1), ["a", "b"], "depth"),
        (Policy(min_peer_success_rate=0.8), RunBudget(1), ["a"], "below_fitness"),
        (Policy(min_peer_success_rate=0.1, min_peer_runs=5), RunBudget(1), ["a"], "below_fitness"),
        (Policy(min_peer_runs=5), RunBudget(1), ["a"], None),
        (Policy(), RunBudget(1, with_agent=1), ["a"], "budget"),
    ],
)
def test_a_peer_is_barred_by_a_cycle_by_depth_by_fitness_or_by_money(policy, budget, chain, barred):
    cap = 0.0 if barred == "budget" else 0.5
    peer = hand_offs.weigh(LEAD, SQL.fitness, policy, budget, chain)
    assert peer == Peer("lead", "rnr_lead", "", SQL.fitness, cap, barred)


@pytest.mark.parametrize(
    ("budget", "cap"),
    [(RunBudget(4, spent=1, with_children=1), 1.0), (RunBudget(4, with_agent=3.5), 0.5), (RunBudget(9), 2.0)],
)
def test_a_peer_gets_a_share_of_what_is_unspent_and_no_more_than_is_free_or_its_own_cap(budget, cap):
    assert hand_offs.weigh(LEAD, Fitness(), Policy(), budget, ["a"]).cap_usd == cap


def test_a_selection_that_failed_chooses_nobody_whatever_it_printed():
    assert hand_offs.chosen(RunEnding(RunStatus.FAILURE, "sql"), [SQL]) is SkipReason.UNPARSABLE


def test_the_chosen_peers_cap_leaves_the_budget_at_once():
    handing = run(lent("run_other")).when(select([WEAK, SQL], SQL))
    selected = events.HandOffSelected(*IDS, Mode.ON_START, "sql", "rnr_sql", SQL.fitness, at=NOW)
    handing.then(selected, lent(mode=Mode.ON_START))
    handing.leaves(budget=RunBudget(2.0, with_children=1.0))


def test_a_peer_that_cannot_be_paid_once_it_is_chosen_is_skipped():
    unpaid, other = replace(SQL, barred=SkipReason.BUDGET), replace(WEAK, barred=None)
    referrals = (other.referral(SkipReason.LISTED), Referral("sql", "Knows SQL", 0.75, 4, SkipReason.BUDGET))
    run().when(select([other, unpaid], SQL)).then(skipped(SkipReason.BUDGET, *referrals))


def test_a_skip_gives_the_reason_of_the_peer_that_came_closest():
    referrals = (WEAK.referral(WEAK.barred), SQL.referral(SkipReason.NONE_FIT))
    run().when(select([WEAK, SQL], SkipReason.NONE_FIT)).then(skipped(SkipReason.NONE_FIT, *referrals))


@pytest.mark.parametrize("why", SkipReason)
def test_every_reason_can_be_that_of_a_skip(why):
    run().when(select([SQL], why)).then(skipped(why, SQL.referral(why)))


def test_a_run_with_no_peer_says_so():
    nobody = Referral(None, None, None, None, SkipReason.NO_CANDIDATES)
    run().when(select([], SkipReason.NO_CANDIDATES)).then(skipped(SkipReason.NO_CANDIDATES, nobody))


def test_an_agent_asks_for_a_peer_by_its_name_in_any_case():
    assert hand_offs.ask(run().state, [WEAK, SQL], " SQL ", "run_child", NOW)[1:] == [lent()]


@pytest.mark.parametrize(
    ("name", "reason", "recorded"),
    [("weak", "below_fitness", True), ("Lead", "cycle", False), ("ghost", "no_candidates", False)],
)
def test_an_agent_that_asks_for_a_barred_peer_itself_or_a_stranger_is_told_why_not(name, reason, recorded):
    skip = skipped(WEAK.barred, WEAK.referral(WEAK.barred), mode=Mode.MODEL_CHOICE)
    run().when(lambda state: hand_offs.ask(state, [WEAK, SQL], name, "run_child", NOW)).then(*[skip] * recorded)
    refusal = hand_offs.refusal(run().state, [WEAK, SQL], name)
    assert (refusal.code, refusal.evidence, refusal.message.split()[0]) == ("handoff_refused", {"reason": reason}, name)
    assert "remit peer list" in refusal.next_move


def test_only_a_live_agent_at_work_whose_spec_allows_it_may_ask_for_a_peer():
    def asks(alive=True):
        return lambda state: hand_offs.require_may_ask(state, alive=alive) or ()

    run(working(), policy=ASKS).when(asks()).then()
    run(working(), policy=ASKS).when(asks(alive=False)).refuses("handoff_refused", status="running")
    run(working(purpose=Purpose.SELECTION), policy=ASKS).when(asks()).refuses("handoff_refused")
    run(working()).when(asks()).refuses("handoff_refused")


@pytest.mark.parametrize(("own", "allowed"), [(5, 3), (2, 2)])
def test_a_child_may_go_no_deeper_than_its_parent(own, allowed):
    parent = run(policy=Policy(max_depth=3), lineage=Lineage(LineageKind.DELEGATION, "run_0", "rnr_0", 1, ("first",)))
    lineage = Lineage(LineageKind.DELEGATION, IDS[0], "rnr_lead", 2, ("first", "lead"))
    assert hand_offs.child_terms(parent.state, replace(ASKS, max_depth=own)) == (
        replace(ASKS, max_depth=allowed),
        lineage,
    )


def test_a_finished_run_keeps_its_answer_and_why_it_failed():
    failing = run(working(), ended(0.5)).when(finish(RunEnding(RunStatus.FAILURE, "Half", "It broke.")))
    failing.then(events.RunFinished(*IDS, RunStatus.FAILURE, "Half", "It broke.", (), at=NOW))
    failing.leaves(status="failure", finished_at=NOW, own_cost=Cost.of_call(0.5))


def test_a_stopped_run_and_a_fork_say_nothing_of_their_runners_fitness():
    child, fork = (Lineage(kind, "run_0", "rnr_0", 0, ()) for kind in (LineageKind.DELEGATION, LineageKind.FORK))
    run(lineage=child).when(finish(RunEnding(RunStatus.FAILURE))).leaves(counts_for_fitness=True)
    run().when(finish(STOPPED)).leaves(counts_for_fitness=False)
    run(lineage=fork).when(finish()).leaves(counts_for_fitness=False)


def test_a_call_that_never_reported_leaves_the_cost_unknown():
    cut_short = run(working()).when(finish(RunEnding(RunStatus.CANCELLED)))
    cut_short.then(ended(None, status=RunStatus.CANCELLED, turns=None), FINISHED)
    cut_short.leaves(own_cost=Cost(unknown_calls=1), turns=None, charged_usd=2.0)


@pytest.mark.parametrize(
    ("calls", "cost", "charged"), [((working(0.5), ended(0.2)), 0.2, 0.2), ((working(),), None, 0.5)]
)
def test_a_peer_charges_its_parent_its_cost_or_else_its_whole_cap(calls, cost, charged):
    child = run(*calls, run_id="run_child", cap_usd=0.5).state
    decided = finish(parent=run(lent("run_other", Mode.ON_START), lent()).state)(child)
    assert decided[-1] == returned(cost, charged, peer="lead")


def test_what_a_peer_did_not_spend_comes_back():
    back = run(lent("run_other"), lent()).when(lambda _: returned(0.2, 0.2))
    other = HandOff("run_other", "sql", Mode.MODEL_CHOICE, 0.5)
    back.leaves(
        budget=RunBudget(2.0, spent=0.2, with_children=0.5),
        hand_offs=(other, replace(other, child_run_id="run_child", status=RunStatus.SUCCESS)),
    )


def test_a_peer_of_unknown_cost_hides_nothing_that_was_reported():
    handed = run(lent(), returned(None, 0.5), working(1.0), ended(0.8), FINISHED)
    cost = handed.state.cost_with(Cost(unknown_usd=0.5, unknown_calls=1))
    assert (cost.usd, cost.unknown_usd, str(cost)) == (0.8, 0.5, "$0.80, 1 call of unknown cost")


def test_a_cancelled_retry_hides_nothing_of_the_first_try():
    cost = run(working(), ended(1.5), working(0.5), ended(None), FINISHED).state.cost_with(Cost())
    assert (cost.usd, cost.committed_usd) == (1.5, 2.0)


def test_a_run_at_work_has_reserved_the_rest_of_its_cap():
    assert str(run(working(), ended(0.5), working(1.5)).state.cost_with(Cost())) == "$0.50, $1.50 reserved"
    assert run(working()).state.cost_with(Cost()).usd is None


def test_a_share_is_rounded_down_so_that_shares_never_exceed_the_whole():
    assert RunBudget(2).child_cap(1 / 3, 2) == 0.666666


def test_a_run_that_could_have_asked_lists_its_peers_at_its_end():
    listed = (SQL.referral(SkipReason.LISTED), WEAK.referral(WEAK.barred))
    run(policy=ASKS).when(finish(peers=[SQL, WEAK])).leaves(referrals=listed)
    run(policy=ASKS).when(finish()).leaves(referrals=())
    run().when(finish(peers=[SQL, WEAK])).leaves(referrals=())


def test_the_latest_reason_given_during_a_run_outranks_a_mere_listing():
    skips = [skipped(why, SQL.referral(why)) for why in (SkipReason.UNPARSABLE, SkipReason.NONE_FIT)]
    run(*skips, policy=ASKS).when(finish(peers=[SQL])).leaves(referrals=(SQL.referral(SkipReason.NONE_FIT),))


def test_beside_a_chosen_peer_only_the_unfit_are_listed():
    run(lent(), returned(0.2, 0.2)).when(finish(peers=[SQL, WEAK])).leaves(referrals=(WEAK.referral(WEAK.barred),))


def test_a_long_answer_is_masked_and_loses_its_start():
    def stored(output):
        return finish(RunEnding(RunStatus.SUCCESS, output))(run().state)[0].output

    token, fits = "ghp_" + "a1B2" * 9, "x " * (MAX_TEXT_BYTES // 2)
    assert token not in stored(f"It is {token}")
    assert stored(fits) == fits
    for end in ("The end", "The end."):  # One of these cuts a character in two.
        cut = stored("é" * MAX_TEXT_BYTES + end)
        assert cut.startswith("[Its start was left out.]\né")
        assert cut.endswith(end)
        assert MAX_TEXT_BYTES - 1 <= len(cut.encode()) <= MAX_TEXT_BYTES


def test_a_runs_agent_cannot_start_another_run():
    decide.require_outside_run(Caller("/shop", "coder"))
    run().when(lambda state: decide.require_outside_run(Caller("/shop", run_id=state.run_id))).refuses(
        "handoff_refused"
    )


def test_a_runners_peers_leave_out_itself_and_the_names_that_it_excludes():
    sql, weak = (replace(LEAD, runner_id=f"rnr_{name}", spec=Spec(name, ("x",))) for name in ("sql", "weak"))
    assert hand_offs.peers_among([LEAD, sql, weak], LEAD.runner_id, Policy(exclude=("WEAK",))) == [sql]
