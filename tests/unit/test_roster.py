from remit.domain.instants import plus
from remit.domain.presences.events import Beat, Collision, Intent, Overlap, Presence, PresenceLeft
from remit.projections import fold
from remit.projections.presences import Roster

NOON = "2026-03-01T12:00:00.000Z"


def editing(agent, brain_id="brn_shop", at=NOON):
    place = ("host", f"/{agent}", "main")
    presence = Presence(f"prs_{agent}", brain_id, agent, *place, at, at, intent=Intent.MUTATE, working_set=("a.py",))
    return Beat(presence, at=at)


def test_a_folded_roster_gives_the_live_agents_and_their_collisions():
    events = [editing("zed"), editing("cy"), editing("di", "brn_other"), editing("ada", at=plus(NOON, 60))]
    roster, now = fold(Roster, [*events, PresenceLeft("prs_cy", at=plus(NOON, 61))]), plus(NOON, 120)
    assert [each.agent_id for each in roster.live(now)] == ["di", "zed", "ada"]
    assert [each.agent_id for each in roster.live(now, "brn_other")] == ["di"]
    assert roster.collisions(now) == [Collision("brn_shop", ("ada", "zed"), Overlap.PATH, ("a.py",))]
    assert roster.collisions(now, "brn_other") == roster.collisions(plus(now, 1)) == []
