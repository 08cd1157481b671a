import pytest

from remit.domain.memory.holdout import ENOUGH, is_held_out
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Capability, Draft, Phase, Reason
from remit.domain.text import sentences_of
from remit.service.brains.binding import bind
from remit.service.memory.packet_claims import claims_for, record_served
from remit.service.missions.lifecycle import append_letter, start_mission
from remit.service.queries.memory_metrics import memory_metrics
from tests.support.memory import (
    another_brain,
    gate_that_fails_once,
    gated_mission,
    owner_lands,
    recalled,
    riding,
    the_owner,
)

TASK = "Round the discount"
PRICES = {"shop/prices.py": "def discount(price, percent):\n    return round(price - price * percent / 100, 2)\n"}
INVOICE = {"billing/invoice.py": "def render_invoice(number):\n    return f'No. {number}'\n"}


@pytest.fixture
def trip(remit):
    return gate_that_fails_once(remit)


@pytest.fixture
def landed(remit, repo, trip):
    def land(agent, files=PRICES, *, flaky=False, delegated=False):
        if flaky:
            trip()
        packet = delegated and remit("delegate", TASK, "--path", "shop/prices.py")
        options = ("--delegation", packet["delegation_id"]) if packet else ()
        mission_id = gated_mission(remit, repo, agent, files, reds=int(flaky), options=options)
        owner_lands(mission_id)
        return remit("mission", "show", mission_id)["distillate"]

    return land


def state(remit, lesson):
    return remit("memory", "show", lesson["claim_id"])["state"]


def test_an_uneventful_mission_leaves_a_distillate_and_no_lesson(remit, landed):
    distillate = landed("coder", PRICES | {"tests/test_prices.py": "def test_it(): ...\n"}, delegated=True)
    quality = distillate["spec_quality"]
    assert (distillate["outcome"], distillate["friction"], distillate["lessons"]) == ("landed", [], [])
    assert (quality["instruction_carried"], quality["gate_first_try"], quality["retries"]) == (True, True, 0)
    assert 0 < quality["packet_tokens"] < 2_100
    assert "fail-once" in quality["gate_command"]
    assert not remit("memory", "list")["claims"]


def test_a_failed_mission_leaves_one_distillate_with_its_words_and_no_guesses(remit):
    mission_id = remit("mission", "open", TASK)["mission_id"]
    assert remit("mission", "show", mission_id)["distillate"] is None
    remit("mission", "post", mission_id, "--phase", "failed", "--note", "The fixtures  need\nDocker.")
    remit("mission", "archive", mission_id)
    distillate = remit("mission", "show", mission_id)["distillate"]
    assert (distillate["outcome"], distillate["friction"]) == ("failed", ["The fixtures  need\nDocker."])
    assert [name for name, value in distillate["spec_quality"].items() if value is not None] == ["retries"]
    assert len(remit("log", "show", "--topic", "claim.distilled")["events"]) == 1


def test_a_lesson_rides_is_verified_promoted_merged_and_reused_once(remit, landed):
    first = landed("coder", flaky=True)
    (lesson,) = first["lessons"]
    assert "failed and then passed on the same tree" in lesson["text"]
    assert (first["friction"], first["spec_quality"]["retries"]) == (["port 5432 was busy"], 1)
    assert [note["claim_id"] for note in remit("delegate", "Speed up cart_total")["context"]["process"]] == [
        lesson["claim_id"]
    ]
    assert landed("coder", flaky=True)["lessons"] == [lesson]
    assert state(remit, lesson) == "authored"
    also = landed("editor", PRICES | INVOICE, flaky=True, delegated=True)["lessons"][1]
    assert state(remit, lesson) == "verified"
    landed("linter", PRICES | INVOICE, delegated=True)

    coder, depot = remit.as_agent("coder"), another_brain(remit).as_agent("planner")
    copies = [
        coder("memory", "promote", each["claim_id"], "--reason", "Shared CI")["claim_id"] for each in (lesson, also)
    ]
    merged = coder("memory", "consolidate", *copies)["claim_id"]
    remit.as_agent("editor")("memory", "approve", merged)
    origin = riding(depot, "Mend the flaky gate of round_discount")[merged]["origin"]
    assert (origin["brain"], origin["promoted_by"], origin["reason"]) == ("shop", "coder", "Shared CI")
    assert list(recalled(depot, "flaky gate")) == [merged]
    assert remit("portfolio")["reuse_events"] == 1
    assert remit.run("log", "audit").exit_code == 0


def test_a_gate_that_passes_once_the_work_is_mended_is_not_flaky(remit, repo, trip):
    tree = repo.worktree("work")
    hand = remit.at(tree).as_agent("coder")
    mission_id = hand("mission", "open", TASK)["mission_id"]
    tree.commit("Try", PRICES)
    trip()
    hand.refused("mission", "gate", mission_id)
    tree.commit("Mend", INVOICE)
    hand("mission", "gate", mission_id)
    owner_lands(mission_id)
    distillate = remit("mission", "show", mission_id)["distillate"]
    assert (distillate["lessons"], distillate["spec_quality"]["gate_first_try"]) == ([], False)


def test_a_file_that_was_also_needed_is_outdated_by_work_that_lands_without_it(remit, landed):
    (lesson,) = landed("coder", PRICES | INVOICE, delegated=True)["lessons"]
    assert lesson["text"].startswith("Changes to shop/prices.py also needed billing/invoice.py")
    landed("editor", INVOICE)
    assert lesson["claim_id"] in riding(remit, TASK)
    landed("editor", PRICES)
    assert state(remit, lesson) == "outdated"
    assert not riding(remit, TASK)


def test_a_timeout_is_a_lesson_for_that_runner_until_it_finishes_there(remit, repo, app, caller, trip):
    def letter(mission_id, draft):
        with app.log.transaction() as log:
            append_letter(log, mission_id, draft)

    running = Draft(Phase.EXECUTING, "fixer", runner_id="rnr_1", capability=Capability.BUILD)
    mission_id = remit("mission", "open", TASK, "--block", "shop")["mission_id"]
    letter(mission_id, running)
    letter(mission_id, Draft(Phase.FAILED, reason=Reason.TIMEOUT))
    distillate = remit("mission", "show", mission_id)["distillate"]
    (lesson,) = distillate["lessons"]
    assert lesson["text"].startswith("The runner fixer needs longer than its timeout on block shop")
    assert (distillate["runner_id"], distillate["capability"]) == ("rnr_1", "build-runner")
    brain = bind(app, caller).brain
    with app.log.read() as view:
        fits = [len(claims_for(app, view, brain, "Print invoices", runner_id=r).process) for r in ("rnr_1", "rnr_2")]
    assert fits == [1, 0]

    tree = repo.worktree("again")
    mission_id = remit.at(tree)("mission", "open", TASK, "--block", "shop")["mission_id"]
    letter(mission_id, running)
    tree.commit("Round", PRICES)
    remit.at(tree)("mission", "gate", mission_id)
    owner_lands(mission_id)
    assert state(remit, lesson) == "outdated"


def test_a_runner_that_times_out_is_told_so_in_its_next_packet(remit, tmp_path, trip):
    spec = tmp_path / "slow.toml"
    spec.write_text(
        'name = "slow"\ndescription = "Dawdles"\ncapability = "build-runner"\noutput = "text"\ntimeout_s = 1\n'
        'retries = 0\ncommand = ["sh", "-c", "echo still compiling; sleep 30"]\n'
    )
    remit("runner", "add", spec)
    mission_id = remit("mission", "open", TASK)["mission_id"]
    assert remit.refused("mission", "spawn", mission_id, "--runner", "slow", "--wait")["reason"] == "timeout"
    distillate = remit("mission", "show", mission_id)["distillate"]
    (lesson,) = distillate["lessons"]
    assert "slow needs longer than its timeout" in lesson["text"]
    assert "still compiling" in distillate["friction"][-1]
    retried = remit("mission", "show", remit("mission", "retry", mission_id)["mission_id"])
    assert lesson["text"] in remit("replay", retried["delegation_id"])["packet"]["prompt_markdown"]


def test_the_owners_words_come_first_among_three_lessons_of_two_sentences(remit, repo, trip):
    note = "Use Decimal. Floats drift! And mind the tax. Really."
    packet = remit("delegate", TASK, "--path", "shop/prices.py")
    files = PRICES | INVOICE | {"README.md": "Rounded.\n", "shop/uploader.py": ""}
    trip()
    options = ("--delegation", packet["delegation_id"])
    mission_id = gated_mission(remit, repo, "coder", files, "Round. Then print. Soon.", reds=1, options=options)
    with the_owner() as owner:
        owner.send_back(mission_id, note)
    remit.at(repo.root.parent / "shop-work-1")("mission", "gate", mission_id)
    owner_lands(mission_id)
    distillate = remit("mission", "show", mission_id)["distillate"]
    texts = [lesson["text"] for lesson in distillate["lessons"]]
    assert len(texts) == 3
    assert all(len(sentences_of(text)) <= 2 for text in texts)
    assert texts[0].endswith("saying: “Use Decimal. Floats drift!”")
    assert note in distillate["friction"]
    assert distillate["spec_quality"]["retries"] == 2


@pytest.mark.parametrize(
    ("marker", "worker", "expected"),
    [("editor", "editor", "verified"), ("coder", "coder", "authored"), ("editor", "linter", "authored")],
)
def test_a_mark_verifies_when_that_other_agents_work_lands(remit, landed, marker, worker, expected):
    claim = remit.as_agent("coder")("memory", "add", "Round only at the end.")
    assert remit.as_agent(marker)("memory", "learn", claim["claim_id"], "helped")["state"] == "authored"
    landed(worker)
    assert state(remit, claim) == expected


def test_a_mark_is_spent_by_a_mission_that_fails(remit, landed):
    claim, editor = remit.as_agent("coder")("memory", "add", "Round only at the end."), remit.as_agent("editor")
    mission_id = editor("mission", "open", TASK)["mission_id"]
    editor("memory", "learn", claim["claim_id"], "helped")
    editor("mission", "post", mission_id, "--phase", "failed")
    landed("editor")
    assert state(remit, claim) == "authored"


def test_a_holdout_leaves_lessons_out_by_id_and_metrics_compare_once_there_are_enough(remit, app, caller):
    remit("memory", "add", "The discount tests are slow.", "--kind", "process")
    remit("memory", "add", "The discount is a percent.")
    remit("brain", "set", "--process-holdout", 0.5)
    brain = bind(app, caller).brain

    def run(numbers):
        with app.log.transaction() as log:
            for mission_id in (f"msn_{number:012x}" for number in numbers):
                found = claims_for(app, log, brain, TASK, mission_id=mission_id)
                assert (len(found.memory), len(found.process)) == (1, 0 if is_held_out(mission_id, 0.5) else 1)
                record_served(log, found, found.process, None)
                start_mission(app, log, brain.brain_id, Opener.IMMUNE, Draft(Phase.JUDGING), mission_id=mission_id)
                append_letter(log, mission_id, Draft(Phase.FAILED, reason=Reason.ABANDONED))
            return memory_metrics(log, [brain.brain_id])

    early, late = run(range(ENOUGH)), run(range(ENOUGH, 4 * ENOUGH))
    assert (early.landings.difference, early.landings.with_lessons.rate) == (None, None)
    assert late.landings.with_lessons.of + late.landings.without_lessons.of == late.distillates == 4 * ENOUGH
    assert late.landings.low < late.landings.difference == 0 < late.landings.high
    assert (late.distillate_share, late.lessons_rode, late.first_try_gates.difference) == (1, 1, None)
    assert remit("mission", "show", "msn_000000000001")["distillate"]["outcome"] == "abandoned"
