"""Law 3: north is at most 2,000 tokens and the cockpit 800, at any load."""

import json

from msgspec.structs import replace

from remit.domain.limits import tokens
from remit.domain.memory.decide import Statement
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Phase
from remit.domain.orientation.cockpit import Slot
from remit.domain.presences.events import Intent
from remit.service.brains.binding import bind
from remit.service.memory.commands import author_claim
from remit.service.missions.lifecycle import start_mission
from remit.service.presences import record_beat

WIDE = "割引 discount " * 60


def sizes(remit, *command):
    return tokens(json.dumps(remit(*command))), tokens(remit.text(*command))


def test_budgets_hold_with_500_agents_and_5000_missions(remit, app, caller):
    binding = bind(app, caller)
    brain_id = binding.brain.brain_id
    crowding = {"intent": Intent.MUTATE, "working_set": (f"shop/{WIDE[:200]}",), "ttl_s": 3600}
    with app.log.transaction() as log:
        for number in range(500):
            record_beat(app, log, brain_id, binding.checkout, f"{number}{'名' * 100}", lambda p: replace(p, **crowding))
        for number in range(5_000):
            start_mission(app, log, brain_id, Opener.AGENT, Draft(Phase.EXECUTING, title=f"{number} {WIDE[:100]}"))
        for number in range(30):
            author_claim(log, brain_id, Statement(f"{number} {WIDE}", "著" * 100))

    crowded = remit.with_env(REMIT_AGENT=f"0{'名' * 100}")
    assert max(sizes(crowded, "north", f"Round the discount {WIDE * 50}")) <= 2_000
    for slot in (None, *Slot):
        assert max(sizes(crowded, "cockpit", *filter(None, [slot]))) <= 800

    north, missions = crowded("north", "Round the discount"), crowded("cockpit", "missions")
    shown = sum(gap.startswith("Collision") for gap in north["honest_gaps"])
    assert shown
    assert shown + north["left_out"]["collisions"] + north["left_out"].get("honest_gaps", 0) >= 499
    assert len(missions["lines"]) + missions["left_out"] == 5_000

    pairs, unnamed = 500 * 499 // 2, remit("north")
    assert max(sizes(remit, "north")) <= 2_000
    assert len(unnamed["honest_gaps"]) + sum(unnamed["left_out"].values()) >= pairs
    for listed in (remit("presence", "list"), remit("tray")):
        assert len(listed["collisions"]) + listed["collisions_left_out"] == pairs
