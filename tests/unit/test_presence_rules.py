import pytest
from msgspec.structs import replace

from remit.domain.checkouts import Checkout
from remit.domain.instants import DAY
from remit.domain.presences import decide
from remit.domain.presences.decide import Declaration
from remit.domain.presences.events import Beat, Collision, CollisionSurfaced, Intent, Overlap, PresenceLeft
from remit.domain.presences.state import evolve, is_live, live_until
from remit.domain.processes import Process
from remit.projections import fold
from remit.projections.presences import Roster
from tests.support.given import Given
from tests.support.presences import NOON, a_presence, after

CODER, PROCESS = a_presence(), Process("host", 7, 0.0)
SHOP = Checkout("/shop", "", "", "fix")
CART = Collision("brain", ("coder", "editor"), Overlap.PATH, ("cart.py", "tax.py"))


def beaten(presence):
    return Beat(presence, at=presence.last_beat)


def given(*presences):
    return Given(evolve, *map(beaten, presences))


def beats(seconds, checkout=SHOP, host="host", running=(), **declared):
    def rule(before):
        renewed = decide.renewed(before, "brain", "coder", host, checkout, after(seconds), running.__contains__)
        return decide.beat(before, Declaration(**declared).admitted().applied_to(renewed))

    return rule


def test_a_first_beat_puts_an_agent_on_the_roster():
    given().when(beats(0)).then(beaten(CODER))


def test_the_same_beat_is_no_event_for_five_seconds():
    given(CODER).when(beats(4.9)).then()
    given(CODER).when(beats(5)).then(beaten(a_presence(last_beat=after(5))))


def test_a_short_lived_presence_is_renewed_at_half_its_ttl():
    given(a_presence(ttl_s=4)).when(beats(1.9)).then()
    given(a_presence(ttl_s=4)).when(beats(2)).leaves(last_beat=after(2))


def test_a_beat_keeps_what_it_leaves_out_and_follows_the_agent_to_another_checkout():
    moved = beats(1, Checkout("/other", "", "", "new"), host="laptop")
    given(a_presence(theme="Tax")).when(moved).leaves(
        theme="Tax", since=NOON, host="laptop", worktree="/other", branch="new"
    )


def test_an_agent_that_returns_after_its_ttl_starts_afresh():
    given(a_presence(theme="Tax")).when(beats(120)).leaves(theme="Tax", since=NOON)
    given(a_presence(theme="Tax")).when(beats(121)).leaves(theme=None, since=after(121))


def test_a_busy_agent_outlasts_its_ttl_by_up_to_a_day_while_its_process_runs():
    busy = a_presence(busy=True, process=PROCESS)
    given(busy).when(beats(DAY, running=[PROCESS])).leaves(since=NOON)
    given(busy).when(beats(DAY + 1, running=[PROCESS])).leaves(since=after(DAY + 1))
    given(busy).when(beats(121)).leaves(since=after(121))
    given(replace(busy, busy=False)).when(beats(121, running=[PROCESS])).leaves(since=after(121))
    assert not is_live(busy, after(121), None)
    assert [live_until(each) for each in (busy, a_presence(busy=True))] == [after(DAY), after(120)]


@pytest.mark.parametrize("named", [{"working_set": ("a.py",)}, {"blocks": ("blk_1",)}])
def test_naming_a_path_or_a_block_means_to_mutate_unless_the_agent_says_otherwise(named):
    given(CODER).when(beats(1, **named)).leaves(intent=Intent.MUTATE, **named)
    given(CODER).when(beats(1, intent=Intent.READ, **named)).leaves(intent=Intent.READ)


def test_a_theme_is_one_short_line():
    given().when(beats(0, theme="Fix\nthe " + "x" * 300)).leaves(theme="Fix the " + "x" * 189 + "…")


def test_a_declaration_past_a_limit_is_refused():
    for ttl in (0, DAY + 1):
        given().when(beats(0, ttl_s=ttl)).refuses("invalid_input")
    for ttl in (1, DAY):
        given().when(beats(0, ttl_s=ttl)).leaves(ttl_s=ttl)
    given().when(beats(0, working_set=("a",) * 201)).refuses("too_large", what="working set", limit=200, unit="paths")
    given().when(beats(0, working_set=("a", "é" * 2049))).refuses("too_large", what="path", limit=4096)


def test_an_agent_leaves_once():
    left = PresenceLeft(CODER.presence_id, at=after(1))
    given(CODER).when(lambda presence: decide.leave(presence, after(1))).then(left)
    Given(evolve, beaten(CODER), left).when(lambda presence: decide.leave(presence, after(2))).then()


@pytest.mark.parametrize("told", [[None, None], [NOON, None], [NOON, after(-1)]])
def test_an_agent_is_warned_if_it_has_not_heard_of_a_part_of_a_collision_since_it_came(told):
    warning = CollisionSurfaced(CODER.presence_id, CART, at=after(9))
    given(a_presence(last_beat=after(9))).when(lambda presence: decide.warn(presence, {CART: told})).then(warning)
    assert evolve(CODER, warning) == CODER


def test_an_agent_is_not_warned_twice():
    given(CODER).when(lambda presence: decide.warn(presence, {CART: [NOON, NOON]})).then()


def test_an_agent_hears_of_five_collisions_at_a_beat():
    found = [replace(CART, agents=("coder", name)) for name in "bcdefg"]
    assert [each.collision for each in decide.warn(CODER, dict.fromkeys(found, (None,)))] == found[:5]


def test_a_folded_roster_gives_the_live_agents_and_their_collisions():
    def editing(agent, brain_id="brain", **fields):
        return beaten(a_presence(agent, brain_id, intent=Intent.MUTATE, working_set=("a.py",), **fields))

    events = [
        editing("writer"),
        editing("linter"),
        editing("planner", "other"),
        editing("coder", since=after(9), last_beat=after(9)),
    ]
    roster, now = fold(Roster, [*events, PresenceLeft(a_presence("linter").presence_id, at=after(10))]), after(120)
    assert [each.agent_id for each in roster.live(now)] == ["planner", "writer", "coder"]
    assert [each.agent_id for each in roster.live(now, "other")] == ["planner"]
    assert roster.collisions(now) == [Collision("brain", ("coder", "writer"), Overlap.PATH, ("a.py",))]
    assert roster.collisions(now, "other") == roster.collisions(after(121)) == []
