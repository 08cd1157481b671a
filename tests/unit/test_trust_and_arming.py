"""The rules of trusting runners, of their limits, and of arming a brain."""

import pytest
from msgspec.structs import replace

from remit.domain.authority import arming_subject, covers
from remit.domain.blocks.events import BlockRatified, Shape
from remit.domain.blocks.state import Block, BlockState
from remit.domain.brains.events import BrainConfigured, Settings
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.chain import EMPTY
from remit.domain.gates import Gate
from remit.domain.missions.letters import Capability
from remit.domain.refusals import Refusal
from remit.domain.runners import arming, trust
from remit.domain.runners.events import (
    Arming,
    BrainArmed,
    BrainDisarmed,
    Limits,
    LimitsSet,
    Runner,
    RunnerRemoved,
    RunnerTrusted,
)
from remit.domain.runners.spec import Spec
from remit.domain.stamps import Act, Stamp, StampOrigin, Verb, digest
from tests.support.given import Given

EARLIER, NOW = "2026-01-01T00:00:00.000Z", "2026-01-02T00:00:00.000Z"
STAMP = Stamp(StampOrigin.UI, EMPTY)
SHOP = Brain("brn_1", "shop", None, None, (), Settings(gate="make test", setup="make"))
FIXER = Runner("rnr_1", Spec("fixer", ("fix",), brains=("Shop",)), "laptop", "/fixer.toml", "abc", "/bin")
FILES = {"/fixer.toml": "abc"}
OWNER, AGENT = Caller("/"), Caller("/", marker="CLAUDECODE")


def trusted():
    return Given(trust.evolve, RunnerTrusted(FIXER, at=EARLIER))


def found(**changes):
    return replace(FIXER, runner_id="rnr_new", **changes)


def refusal_of(rule, *arguments):
    with pytest.raises(Refusal) as raised:
        rule(*arguments)
    assert raised.value.message
    assert raised.value.next_move
    return raised.value


def test_a_new_file_is_trusted_as_it_is():
    Given(trust.evolve).when(lambda none: trust.trust(none, FIXER, NOW)).then(RunnerTrusted(FIXER, at=NOW))


def test_trusting_an_unchanged_file_again_records_nothing():
    trusted().when(lambda fixer: trust.trust(fixer, found(), NOW)).then()


def test_a_changed_file_is_the_next_revision_of_the_same_runner():
    trusted().when(lambda fixer: trust.trust(fixer, found(file_digest="new"), NOW)).leaves(
        runner_id="rnr_1", revision=2, file_digest="new"
    )


def test_another_path_alone_is_no_new_revision():
    trusted().when(lambda fixer: trust.trust(fixer, found(search_path="/opt"), NOW)).leaves(
        revision=1, search_path="/opt"
    )


def test_a_runner_that_is_renamed_in_its_file_keeps_its_id():
    renamed = found(spec=Spec("mender", ("fix",)), file_digest="new")
    trusted().when(lambda fixer: trust.trust(None, renamed, NOW, fixer)).leaves(runner_id="rnr_1", name="mender")


@pytest.mark.parametrize("elsewhere", [{"file": "/other.toml"}, {"host": "server"}])
def test_another_file_cannot_take_a_runners_name(elsewhere):
    trusted().when(lambda fixer: trust.trust(fixer, found(**elsewhere), NOW)).refuses("invalid_input", file=FIXER.file)


def test_a_removed_runner_is_unknown():
    trusted().when(lambda fixer: trust.remove(fixer, NOW)).then(removed := RunnerRemoved("rnr_1", at=NOW))
    refusal = refusal_of(trust.require_usable, trust.evolve(FIXER, removed), SHOP, FILES.get, "fixer")
    assert (refusal.code, refusal.message) == ("unknown_runner", "There is no runner 'fixer'.")


@pytest.mark.parametrize(
    ("files", "brain", "code", "said"),
    [
        ({"/fixer.toml": "edited"}, SHOP, "untrusted_runner", "has changed"),
        ({}, SHOP, "untrusted_runner", "is gone"),
        (FILES, replace(SHOP, name="bank"), "workspace_not_allowed", "in the brain bank"),
        (FILES, None, "workspace_not_allowed", "outside its brains"),
    ],
)
def test_a_runner_runs_only_from_its_trusted_file_and_in_its_own_brains(files, brain, code, said):
    refusal = refusal_of(trust.require_usable, FIXER, brain, files.get)
    assert (refusal.code, refusal.evidence, said in refusal.message) == (code, {"runner": "fixer"}, True)
    assert trust.usable([FIXER], brain, files.get) == []
    assert trust.usable([FIXER], SHOP, FILES.get) == [trust.require_usable(FIXER, SHOP, FILES.get)] == [FIXER]


def test_only_a_review_runner_can_judge():
    judge = replace(FIXER, spec=replace(FIXER.spec, capability=Capability.REVIEW))
    assert trust.require_judge(judge, SHOP, FILES.get, "fixer") == judge
    refusal = refusal_of(trust.require_judge, FIXER, SHOP, FILES.get, "fixer")
    assert (refusal.code, refusal.evidence) == ("invalid_input", {"runner": "fixer"})
    assert "'ghost'" in refusal_of(trust.require_judge, None, SHOP, FILES.get, "ghost").message


@pytest.mark.parametrize(("given", "limits"), [((4, None), Limits(4, 7.0)), ((None, 0.0), Limits(3, 0.0))])
def test_setting_one_limit_keeps_the_other(given, limits):
    assert trust.set_limits(Limits(3, 7.0), OWNER, *given, NOW) == [LimitsSet(limits, at=NOW)]
    assert trust.set_limits(limits, OWNER, *given, NOW) == []


def test_an_agent_may_read_the_limits_but_not_set_them():
    assert trust.set_limits(Limits(), AGENT, None, None, NOW) == []
    assert "limits" in refusal_of(trust.set_limits, Limits(), AGENT, 9, None, NOW).message


@pytest.mark.parametrize("ceiling", [-0.01, float("inf"), float("nan")])
def test_a_ceiling_is_a_finite_amount(ceiling):
    assert refusal_of(trust.set_limits, Limits(), OWNER, None, ceiling, NOW).code == "invalid_input"


def test_a_gate_with_no_path_of_its_own_has_the_runners():
    assert FIXER.with_search_path(Gate("make")).search_path == "/bin"
    assert FIXER.with_search_path(Gate("make", None, "/own")).search_path == "/own"


OFFER = arming.offer(SHOP, FIXER, Gate("make test"), [], "main")


def armed(*later):
    return Given(arming.evolve, BrainArmed("brn_1", OFFER, STAMP, at=EARLIER), *later)


def configured(**changes):
    return BrainConfigured("brn_1", replace(SHOP.settings, **changes), at=NOW)


def arm(offer=OFFER, shown=OFFER):
    return lambda state: arming.arm(state, SHOP, offer, digest(shown), STAMP, NOW)


def test_arming_ratifies_the_gate_set_up_target_and_runner():
    settings = digest(("make test", "make", None))
    ratified = Arming("brn_1", "make test", "make", "main", "rnr_1", "fixer", 1, ("fix",), 2.0, settings)
    assert arming.offer(SHOP, FIXER, Gate("make test"), [], "main") == ratified
    Given(arming.evolve).when(arm()).then(BrainArmed("brn_1", ratified, STAMP, at=NOW))


def test_a_brain_with_no_gate_can_be_armed_only_through_a_ratified_blocks_gate():
    gated = Block("blk", "brn_1", "till", BlockState.RATIFIED, Shape(("till/",), "make till"))
    assert arming.offer(SHOP, FIXER, None, [gated], "main").gate is None
    others = [replace(gated, state=BlockState.PROPOSED), replace(gated, shape=Shape(("till/",)))]
    assert refusal_of(arming.offer, SHOP, FIXER, None, others, "main").code == "no_gate_derivable"


def test_a_brain_with_no_target_cannot_be_armed():
    assert refusal_of(arming.offer, SHOP, FIXER, Gate("make test"), [], None).code == "unknown_target"


def test_an_offer_that_changed_after_the_page_was_drawn_is_refused():
    Given(arming.evolve).when(arm(replace(OFFER, gate="true"))).refuses("stale_scope", brain="shop")


def test_arming_twice_records_it_once_but_another_runner_takes_over():
    armed().when(arm()).then()
    other = replace(OFFER, runner_id="rnr_2")
    armed().when(arm(other, other)).leaves(arming=other, at=NOW)


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"gate": "true"}, "gate"),
        ({"setup": None, "target": "next"}, "set-up and target"),
        ({"revision": 2}, "runner"),
    ],
)
def test_an_arming_lapses_when_what_it_ratified_changes(change, what):
    lapsed = arming.ArmingStatus(lapsed=f"Its {what} changed after it was armed.")
    assert arming.status(armed().state, replace(OFFER, **change)) == lapsed


@pytest.mark.parametrize("setting", ["gate", "setup", "target"])
def test_changing_a_setting_back_does_not_arm_the_brain_again(setting):
    changed = armed(configured(**{setting: "other"}), configured())
    assert arming.status(changed.state, OFFER).lapsed == "Its settings changed after it was armed."
    changed.when(arm()).leaves(lapsed=None)


def test_other_settings_leave_an_arming_as_it_is():
    assert arming.status(armed(configured(squash=True)).state, OFFER) == arming.ArmingStatus(OFFER, EARLIER)
    assert arming.evolve(None, configured(gate="other")) is None


def test_disarming_is_recorded_once():
    disarmed = BrainDisarmed("brn_1", STAMP, at=NOW)
    armed().when(lambda state: arming.disarm(state, STAMP, NOW)).then(disarmed)
    armed(disarmed).when(lambda state: arming.disarm(state, STAMP, NOW)).then()


def test_a_review_runner_is_not_offered_for_arming():
    judge = replace(FIXER, spec=replace(FIXER.spec, capability=Capability.REVIEW))
    assert arming.require_builders([judge, FIXER]) == [FIXER]
    assert refusal_of(arming.require_builders, [judge]).message == "No trusted runner may build here."


@pytest.mark.parametrize(("before", "after"), [("make", "true"), (None, "true"), ("make", None), ("make", "make")])
def test_an_arming_lapses_when_a_blocks_gate_is_ratified_anew(before, after):
    ratified = BlockRatified("sb_1", "brn_1", Shape(("till",), after), STAMP, at=NOW)
    status = arming.status(arming.evolve(armed().state, ratified, block_gate=before), OFFER)
    assert bool(status.armed) == (before == after)


def test_a_lapse_that_was_seen_stays_but_spares_an_arming_made_since():
    seen, found = armed().state, arming.ArmingStatus(lapsed="The file has changed.")
    armed().when(lambda state: arming.lapse(state, seen, found, NOW)).leaves(lapsed=found.lapsed)
    again = armed(BrainArmed("brn_1", OFFER, STAMP, at=NOW))
    again.when(lambda state: arming.lapse(state, seen, found, NOW)).then()


def test_arming_only_to_gate_starts_no_runner_and_earlier_armings_gate_nothing():
    gating = arming.offer(SHOP, None, Gate("make test"), [], "main")
    Given(arming.evolve).when(arm(gating, gating)).refuses("invalid_input")
    (event,) = arming.arm(None, SHOP, gating, digest(gating), STAMP, NOW, gates=True)
    status = arming.status(arming.evolve(None, event), gating)
    assert (status.armed, status.gates_ready, arming.status(armed().state, OFFER).gates_ready) == (None, True, False)
    signed = Act(Verb.ARM, (arming_subject(gating),))
    assert (covers(signed, event), covers(replace(signed, choices=(("gate", "ready"),)), event)) == (False, True)
