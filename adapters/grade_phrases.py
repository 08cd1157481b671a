"""The words in which the command line and the Hall both explain a grade, a replay and calibration."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from remit.domain.delegation.calibration import CALIBRATED_FROM, Metrics
from remit.domain.delegation.grades import Check, Grade, GradedPath, MapGrade, PathClass, Seen
from remit.domain.delegation.grading import meaning_of, remarks_on
from remit.domain.wording import counted, percent

if TYPE_CHECKING:  # A debrief loads this module, and replays nothing.
    from remit.domain.delegation.packet import Packet
    from remit.domain.delegation.replay import Difference
    from remit.domain.delegation.rule_reach import PatternUse
    from remit.service.queries.replay import ReplayOfAll, ReplayOfOne

INSTALLED_RULES = "No other rule was given, so this compares the record with the installed rules."
NO_RULE = "nothing in the packet names it"
TRUSTED = "Trusted leaves out unverified, overlapped, uncertain and empty rows."
UNCALIBRATED = f"A ratio is unknown below {CALIBRATED_FROM} rows."
RATIOS = {
    "scope_precision": "touched paths that were expected or in scope",
    "miss_rate": "touched paths that were unpredicted",
    "anchor_precision": "offered anchors that were touched",
    "dependents_honesty": "more failures after dependent contact",
}
"""What each of calibration's ratios is a share of."""
_WORST_FIRST = (PathClass.BREACH, PathClass.UNPREDICTED, PathClass.DEPENDENT_CONTACT, PathClass.EXPECTED_CHANGE)


class GradeFact(NamedTuple):
    label: str
    text: str
    warns: bool = False


class CalibrationRow(NamedTuple):
    label: str
    values: tuple[str, ...]
    meaning: str = ""


def grade_facts(
    grade: Grade, seen: Seen, deviations: Sequence[str] = (), findings: Sequence[str] = ()
) -> Iterator[GradeFact]:
    """All that there is to say of a grade, beside its verdict, its paths and what its checks printed."""
    offers, named = grade.map_grade.anchors, len(grade.paths) - len(grade.map_grade.missed)
    yield GradeFact("map", f"named {named} of {counted(grade.changed_count, 'changed path')}")
    yield GradeFact("anchors", f"{sum(offer.touched for offer in offers)} of {len(offers)} touched")
    if grade.map_grade.places and grade.paths:
        yield GradeFact("places", _places_line(grade.map_grade))
    for path in grade.conformance.ruled_out:
        yield GradeFact("ruled out", f"{path}, which the task seemed to forbid", warns=True)
    yield GradeFact("claimed", seen.claimed or "no outcome")
    yield from (GradeFact("check", check_line(check)) for check in seen.checks)
    if seen.evidence:
        yield GradeFact("evidence", seen.evidence)
    yield from (GradeFact("deviation", deviation) for deviation in deviations)
    yield from (GradeFact("finding", finding) for finding in findings)
    yield from (GradeFact("note", remark) for remark in remarks_on(seen))
    yield from (GradeFact("caveat", f"{caveat}: {meaning_of(caveat, seen)}", warns=True) for caveat in grade.caveats)


def packet_facts(packet: Packet) -> Iterator[GradeFact]:
    """What a packet gave beside its anchors and places. The log has no excerpt's text, so each is named."""
    for each in packet.excerpts:
        version = f"at {each.commit[:12]}" if each.commit else "with uncommitted changes"
        yield GradeFact("excerpt", f"{each.path}:{each.line}-{each.end_line} ({each.name}) {version}")
    if packet.test_command:
        yield GradeFact("tests", packet.test_command)
    yield from (GradeFact("similar", f"{past.commit[:12]} {past.title}") for past in packet.similar_commits)
    yield from (GradeFact("companion", f"{file.path}: {file.reason}") for file in packet.companions)


def check_line(check: Check) -> str:
    return f"{check.command} (exit {check.exit_status})"


def failed_checks(seen: Seen) -> list[Check]:
    """The latest run of each command, where it failed and printed something."""
    return [check for check in seen.failed_checks if check.output_tail.strip()]


def worst_first(paths: Iterable[GradedPath]) -> list[GradedPath]:
    return sorted(paths, key=lambda graded: (*_WORST_FIRST, PathClass.IN_SCOPE).index(graded.path_class))


def difference_row(difference: Difference) -> tuple[str, str, str]:
    missing = "left out" if difference.path else "none"
    return difference.path or difference.what, difference.recorded or missing, difference.today or missing


def other_differences(replayed: ReplayOfAll) -> list[tuple[str, Difference]]:
    """What differs in each delegation whose verdict stays, with its id."""
    flipped = {flip.delegation_id for flip in replayed.flips}
    others = (each for each in replayed.changes if each.delegation_id not in flipped)
    return [(each.delegation_id, difference) for each in others for difference in each.differences]


def agreement(replayed: ReplayOfOne) -> str:
    rules = "These rules" if replayed.rules.patterns else "Today's rules"
    return f"{rules} grade it differently." if replayed.changed else f"{rules} give the recorded grade."


def replay_line(replayed: ReplayOfAll) -> str:
    count = counted(replayed.replayed, "delegation") + (f" by {replayed.by}" if replayed.by else "")
    flips = f", {len(replayed.flips):,} with another verdict" if replayed.changed else ""
    return f"Replayed {count}; {replayed.changed:,} would be graded otherwise{flips}."


def reach_of(use: PatternUse) -> str:
    return f"{counted(use.paths, 'path')} in {counted(use.delegations, 'delegation')}" if use.paths else "no path"


def calibration_rows(columns: Sequence[Metrics]) -> Iterator[CalibrationRow]:
    """Calibration's counts and ratios, with a value for each column."""
    counts = {
        "graded delegations": "rows",
        "touched paths": "touched",
        "unpredicted": "unpredicted",
        "breaches": "breach",
    }
    for label, name in counts.items():
        yield CalibrationRow(label, tuple(f"{getattr(each.counts, name):,}" for each in columns))
    for name, meaning in RATIOS.items():
        yield CalibrationRow(name, tuple(percent(getattr(each, name)) for each in columns), meaning)


def _places_line(graded: MapGrade) -> str:
    offered = counted(len(graded.places), "place")
    if graded.in_places is None:
        return f"it is not known whether the change fell in any of {offered}"
    if not graded.in_places:
        return f"the change fell in none of {offered}"
    touched = [f"{place.name} ({place.path}:{place.line})" for place in graded.places if place.touched]
    return f"the change fell in {len(touched)} of {offered}: {', '.join(touched)}"
