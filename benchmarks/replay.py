"""`remit replay` with other rules: one day of a long log against one of a short log, and all of the long one."""

import json
from collections.abc import Iterator

from benchmarks.figures import PROGRAM, Figure, in_turns
from benchmarks.scale import DAILY_ROUNDS, PASS_ROUNDS, SHORT, Home
from remit.domain.instants import DAY, plus

RULES = ("--all", "--ignore", "*.lock", "--allow", "service", "--fence", "domain")


def figures(long: Home, short: Home) -> Iterator[Figure]:
    days = [home.remit("replay", *RULES, "--since", _last_day(home)) for home in (long, short)]
    day_s, short_s = in_turns(DAILY_ROUNDS, days)
    yield Figure("replay --since", f"{SHORT:,} events", day_s, short_s, 1.3)
    everything = long.remit("replay", *RULES)
    yield Figure("replay --all", "one day", *in_turns(PASS_ROUNDS, [everything]), day_s, None, everything.megabytes)


def _last_day(home: Home) -> str:
    """The start of the day that ends with the last debrief in the brain that is measured."""
    listing = home.folder / "delegations.json"
    home.run("sh", "-c", '"$0" delegations --json > "$1"', PROGRAM, str(listing))()
    return plus(max(each["debriefed_at"] for each in json.loads(listing.read_text())["delegations"]), -DAY)
