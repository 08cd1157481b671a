"""Values for the tests of attempts' rules."""

from functools import reduce

from msgspec.structs import replace

from remit.domain.attempts.capacity import Capacity
from remit.domain.attempts.events import AttemptClaimed, AttemptEnded, AttemptQueued, Hold, Order, Role
from remit.domain.attempts.state import evolve
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.processes import Process
from remit.domain.refusals import Code
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Spec
from remit.domain.runs.cost import Cost
from tests.support import missions
from tests.support.missions import NOW

ALMOST_AN_HOUR_ON = "2026-01-01T00:59:59.000Z"
AN_HOUR_ON = "2026-01-01T01:00:00.000Z"
IDS = ("msn_1", "brn_1", "att_1")
SWEEP, WORKER = Process("here", 1, 1.0), Process("here", 2, 2.0)
FIXER = Runner("rnr_1", Spec("fixer", ("fix",), max_cost_usd=2.0), "here", "fixer.toml", "digest", None)
CRITIC = Runner("rnr_2", Spec("critic", ("read",), max_cost_usd=1.0), "here", "critic.toml", "digest", None)
BY_HAND = Order(Role.BUILD, "rnr_1", "fixer", 2.0, automatic=False)
AUTOMATIC = replace(BY_HAND, automatic=True)
JUDGE = Order(Role.JUDGE, "rnr_2", "critic", 1.0, automatic=True, commit="c1")
RED = Hold(Code.BASE_RED, "The gate is red.", "Mend it.", "1 failed", "grounds")
ROOM = Capacity(slots=2, automatic=Cost(), ceiling_usd=10.0, paused=False)
FULL = replace(ROOM, slots=0)
CLAIMED, ENDED = AttemptClaimed(*IDS, SWEEP, at=NOW), AttemptEnded(*IDS, at=NOW)


def queued(order=BY_HAND, host="here"):
    return AttemptQueued(*IDS, order, host, at=NOW)


def attempt(*events):
    return reduce(evolve, events, None)


def candidate(commit="c1", host="here"):
    return missions.candidate(commit, tree="tree", base="base", host=host, paths=("a.py",))


def mission(phase="judging", **fields):
    opened = Mission("msn_1", "brn_1", Opener.AGENT, NOW, NOW, None, False, None, None, phase=Phase(phase))
    return replace(opened, **({"candidate": candidate()} if phase == "merge_wait" else {}) | fields)
