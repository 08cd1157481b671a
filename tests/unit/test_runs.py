"""The rules of runs: replies, selections, money and opinions."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit.domain.attempts.opinions import opinion_of
from remit.domain.processes import Process
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Format, Mode, Policy, Spec
from remit.domain.runs import events
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.events import Fitness, Purpose, Referral, RunSetting, RunStatus, SkipReason
from remit.domain.runs.hand_offs import Peer, chosen, weigh
from remit.domain.runs.replies import read_reply
from remit.domain.runs.state import HandOff, Run, RunEnding, evolve
from remit.domain.runs.tuning import proposals

NOW = "2026-01-01T00:00:00.000Z"
ABSTAINED = "The judge abstained: its answer gave no single decision."
OVER_BUDGET = {"type": "result", "subtype": "error_max_budget_usd", "is_error": True, "total_cost_usd": 0.04}
CODEX = '{"type":"error","message":"retrying"}\n{"type":"item.completed","item":{"type":"agent_message","text":"Hi"}}\n'


def run_of(name="a", limit=2.0, policy=Policy(), **facts):  # noqa: B008
    return Run(
        "run",
        name,
        name,
        name,
        RunSetting(None, "/", ""),
        policy,
        None,
        Process("h", 1, 0),
        NOW,
        RunBudget(limit),
        **facts,
    )


@pytest.mark.parametrize(
    ("form", "printed", "expected"),
    [
        ("json", 'noise\r\n{"status": "Success", "output": "Hi", "cost_usd": "0.5"}\r\n\r\n', ("success", "Hi", 0.5)),
        ("json", '{"status": "success", "output": {"a": 1}, "cost_usd": -3}', ("success", '{"a":1}', None)),
        ("json", '{"status": "failure", "cost_usd": 1}', ("failure", "", 1)),
        ("json", "Done!", ("failure", "Done!", None)),
        ("json", '{"status": "success", "output": "Hi", "cost_usd": NaN}', ("success", "Hi", None)),
        ("json", r'{"status": "success", "output": "Cut \ud83d", "cost_usd": 1}', ("success", "Cut ?", 1)),
        ("claude", r'{"type": "result", "result": "Cut \ud83d", "total_cost_usd": 1}', ("success", "Cut ?", 1)),
        ("claude", json.dumps(OVER_BUDGET, indent=1), ("budget", "", 0.04)),
        ("claude", '[{"type": "system"}, {"type": "result", "result": "Hi"}]', ("success", "Hi", None)),
        ("claude", '[{"message": {"content": 1}}, {"type": "result", "result": "Hi"}]', ("success", "Hi", None)),
        ("claude", '{"type": "system"}\n{"type": "assist', ("failure", "", None)),
        ("codex", CODEX + '{"type":"turn.completed","usage":{"input_tokens":9}}', ("success", "Hi", None)),
        ("codex", CODEX + '{"type":"turn.failed","error":{"message":"no"}}', ("failure", "Hi", None)),
        ("gemini", json.dumps({"response": "Hi", "stats": {"models": {}}}, indent=2), ("success", "Hi", None)),
        ("gemini", 'Loaded cached credentials.\n{\n  "response": "Hi"\n}', ("success", "Hi", None)),
        ("gemini", '{"response": "Hi", "error": {"type": "INVALID_STREAM", "message": "no"}}', ("failure", "Hi", None)),
        ("gemini", '{"session_id": "s"}', ("failure", '{"session_id": "s"}', None)),
    ],
)
def test_a_reply_gives_its_status_output_and_any_cost_that_it_reports(form, printed, expected):
    reply = read_reply(Format(form), printed)
    assert (reply.status, reply.output, reply.cost_usd) == expected


@given(
    st.sampled_from(Format),
    st.text()
    | st.dictionaries(st.sampled_from(["type", "turns", "cost_usd"]), st.floats() | st.text()).map(json.dumps),
)
def test_no_reply_can_mint_money(form, printed):
    assert (read_reply(form, printed).cost_usd or 0) >= 0


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *((reply, "sql") for reply in ("sql", ' "SQL".\r\nIt fits.', "`sql.`", "\nsql\n")),
        ("'None'", "none_fit"),
        *((reply, "unparsable") for reply in ("", "sql-2", "not sql", "sql or none", "I choose\nsql")),
    ],
)
def test_a_selection_is_exactly_one_name_on_the_first_line(reply, expected):
    choice = chosen(RunEnding(RunStatus.SUCCESS, reply), [Peer("sql", "rnr", "", Fitness(), 1, None)])
    assert (choice.name if isinstance(choice, Peer) else choice) == expected


SPECS = st.builds(
    lambda limit, share, depth: (limit, Policy(True, budget_share=share, max_depth=depth)),
    st.floats(0.01, 50),
    st.floats(0.05, 1),
    st.integers(1, 5),
)


@given(
    st.lists(SPECS, min_size=2, max_size=6),
    st.lists(st.tuples(st.integers(0, 99), st.integers(0, 9), st.floats(0, 1)), min_size=20, max_size=60),
)
def test_however_children_overlap_what_is_spent_and_lent_stays_within_the_roots_limit(specs, steps):
    team = [
        Runner(str(n), Spec(str(n), (), max_cost_usd=cap, delegation=p), "", "", "", None)
        for n, (cap, p) in enumerate(specs)
    ]
    runs, spent = {}, 0.0

    def begin(chain, cap):
        run = run_of(limit=cap, policy=team[int(chain[-1])].spec.delegation)
        budget = run.budget.agent_budget(run.policy.budget_share)
        runs[chain] = evolve(run, events.CallStarted("", None, Purpose.WORK, budget, at=NOW))

    begin(("0",), limit := specs[0][0])
    for pick, other, part in steps:
        chain = list(runs)[pick % len(runs)]
        run, runner = runs[chain], team[other % len(team)]
        if other < 7 and (name := (*chain, runner.name)) not in runs:
            if not (peer := weigh(runner, Fitness(), run.policy, run.budget, chain)).barred:
                runs[chain] = evolve(
                    run, events.HandOffStarted("", None, Mode.MODEL_CHOICE, "", str(name), 0, peer.cap_usd, at=NOW)
                )
                begin(name, peer.cap_usd)
        elif len(chain) > 1 and not any(below[:-1] == chain for below in runs):
            spent += (cost := run.budget.with_agent * part)
            charged = evolve(
                runs.pop(chain), events.CallEnded("", None, Purpose.WORK, RunStatus.SUCCESS, cost, 1, at=NOW)
            ).charged_usd
            back = events.HandOffFinished(
                "", None, Mode.MODEL_CHOICE, "", str(chain), RunStatus.SUCCESS, charged, charged, at=NOW
            )
            runs[chain[:-1]] = evolve(runs[chain[:-1]], back)
            run = runs[chain[:-1]]
        assert spent + sum(each.budget.with_agent for each in runs.values()) <= limit + 1e-6
        assert all(len(set(each)) == len(each) for each in runs)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("APPROVE: small and tested", ("APPROVE", "small and tested")),
        ("APPROVE, it is small", ("APPROVE", "it is small")),
        ("APPROVE, CHANGE or REJECT", None),
        ("**Verdict: REJECT**\nIt deletes a test.", ("REJECT", "It deletes a test.")),
        ("The name is poor.\n\nCHANGE", ("CHANGE", "The name is poor.")),
        ('{"decision": "approve", "gist": "Fine."}', ("APPROVE", "Fine.")),
        *(
            (answer, None)
            for answer in ("", "I cannot APPROVE this", "Approve? No.", "APPROVE or REJECT", "APPROVE\nREJECT")
        ),
    ],
)
def test_a_judge_that_gives_no_single_decision_abstains(answer, expected):
    opinion = opinion_of("c", "judge", RunEnding(RunStatus.SUCCESS, answer))
    assert opinion.abstained == (expected is None)
    assert (opinion.decision, opinion.gist) == (expected or ("CHANGE", ABSTAINED))


def barred(why):
    return (Referral("b", "", 1.0, 4, why),)


@pytest.mark.parametrize(
    ("policy", "facts", "expected"),
    [
        (Policy(), {"status": RunStatus.VERIFY_FAILED}, {"enabled": True, "when": ("model_choice", "on_verify_fail")}),
        (
            Policy(True, (Mode.ON_START, Mode.MODEL_CHOICE)),
            {"status": RunStatus.SUCCESS, "selections": 1},
            {"when": ("model_choice",)},
        ),
        (
            Policy(True),
            {"status": RunStatus.BUDGET, "hand_offs": (HandOff("", "b", Mode.ON_START, 1, RunStatus.BUDGET),)},
            {"budget_share": 0.7},
        ),
        (
            Policy(True, min_peer_runs=9),
            {"status": RunStatus.FAILURE, "referrals": barred(SkipReason.BELOW_FITNESS)},
            {"min_peer_runs": 4},
        ),
        (Policy(True), {"status": RunStatus.SUCCESS}, {}),
    ],
)
def test_tuning_follows_from_what_happened_three_times(policy, facts, expected):
    spec, history = Spec("a", ("x",), ask=("y",), delegation=policy), [run_of(policy=policy, **facts)] * 3
    assert {p.key: p.proposed for p in proposals(spec, history, {"b": Fitness(4, 1.0)})} == expected
    assert proposals(spec, history[:2], {"b": Fitness(4, 1.0)}) == []


@pytest.mark.parametrize(("rate", "expected"), [(2 / 3, {"min_peer_success_rate": 0.66}), (0.0, {})])
def test_tuning_lowers_a_floor_that_keeps_out_a_peer_better_than_the_runner(rate, expected):
    policy = Policy(True, min_peer_success_rate=0.9)
    history = [run_of(policy=policy, status=RunStatus.FAILURE, referrals=barred(SkipReason.BELOW_FITNESS))] * 3
    found = proposals(Spec("a", ("x",), delegation=policy), history, {"b": Fitness(6, rate)})
    assert {proposal.key: proposal.proposed for proposal in found} == expected
