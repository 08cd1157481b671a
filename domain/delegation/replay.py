"""Grading delegations again from their events alone, by the installed rules or by any others."""

from collections.abc import Callable, Iterable, Iterator

from remit.domain.delegation import grading
from remit.domain.delegation.calibration import Calibration, Sums, grade_sums
from remit.domain.delegation.grades import Grade, PathClass, Seen, Verdict
from remit.domain.delegation.packet import Packet
from remit.domain.delegation.state import Amendment, Delegation
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value, checked, each, require

GradingFunction = Callable[[Packet, Seen], Grade]

_MILDEST_FIRST = (Verdict.STAYED, Verdict.UNPREDICTED, Verdict.BREACH)
_VERDICT_OF = {PathClass.UNPREDICTED: Verdict.UNPREDICTED, PathClass.BREACH: Verdict.BREACH}


class Difference(Value, frozen=True):
    """One thing on which the new grade and the record disagree."""

    what: str
    """`verdict`, `outcome`, `caveats`, or `class` with a path."""
    recorded: str | None
    today: str | None
    path: str | None = None


class Flip(Value, frozen=True):
    """A verdict that the rules change."""

    delegation_id: str
    task: str
    before: Verdict
    after: Verdict
    paths: tuple[str, ...]
    """The paths that flipped it. There are none if a rule changed the verdict and no path's class."""


class Replay(Value, frozen=True):
    delegation_id: str
    packet: Packet
    seen: Seen | None = None
    """None, as both grades are, until it is debriefed."""
    recorded: Grade | None = None
    today: Grade | None = None
    changed: bool = False
    differences: tuple[Difference, ...] = ()
    deviations: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    amendments: tuple[Amendment, ...] = ()
    """The corrections, oldest first, each with the grade that it replaced. `recorded` is the last."""
    flip: Flip | None = None


class ChangedGrade(Value, frozen=True):
    delegation_id: str
    differences: tuple[Difference, ...]


class CalibrationChange(Value, frozen=True):
    """Calibration over the same delegations, by their recorded grades and by their new ones."""

    before: Calibration
    after: Calibration


class ReplaySummary(Value, frozen=True):
    replayed: int
    changed: int
    """How many differ in anything, whether or not the verdict flips."""
    changes: tuple[ChangedGrade, ...]
    flips: tuple[Flip, ...]
    calibration: CalibrationChange


def replay(delegation: Delegation, grade: GradingFunction = grading.grade) -> Replay:
    """Grade a delegation again, and list how that differs from the recorded grade.

    `grade` takes the `Packet` and what was `Seen`, and gives a `Grade`. By default it is the installed rules.
    """
    require(delegation, Delegation)
    if not callable(grade):
        raise _not_a_grading_function(f"Expected a grading function, got {type(grade).__name__}.")
    packet, record = delegation.packet, delegation.debriefed
    if record is None:
        return Replay(packet.delegation_id, packet)
    today = _checked_grade(grade(packet, record.seen))
    differences = tuple(found for found in _compared(record.grade, today) if found.recorded != found.today)
    return Replay(
        packet.delegation_id,
        packet,
        record.seen,
        recorded=record.grade,
        today=today,
        changed=bool(differences),
        differences=differences,
        deviations=record.deviations,
        findings=record.findings,
        amendments=delegation.amendments,
        flip=_flip(delegation, record.grade, today),
    )


def summarize_replays(replays: Iterable[Replay]) -> ReplaySummary:
    """Count what replays changed, list the verdicts that flip, and give calibration before and after.

    Those that were never debriefed are skipped. It keeps no replay, so a generator can take it through a long log.
    """
    replayed, changes, flips, before, after = 0, [], [], Sums(), Sums()
    for one in each(replays, Replay):
        if one.recorded is None or one.today is None:
            continue
        replayed += 1
        before, after = before.plus(grade_sums(one.recorded)), after.plus(grade_sums(one.today))
        if one.changed:
            changes.append(ChangedGrade(one.delegation_id, one.differences))
        if one.flip:
            flips.append(one.flip)
    calibration = CalibrationChange(before.calibration(), after.calibration())
    return ReplaySummary(replayed, len(changes), tuple(changes), tuple(flips), calibration)


def _compared(recorded: Grade, today: Grade) -> Iterator[Difference]:
    yield Difference("verdict", recorded.verdict, today.verdict)
    yield Difference("outcome", recorded.outcome, today.outcome)
    yield Difference("caveats", ", ".join(sorted(recorded.caveats)), ", ".join(sorted(today.caveats)))
    before, after = _classes(recorded), _classes(today)
    yield from (Difference("class", before.get(path), after.get(path), path) for path in before | after)


def _flip(delegation: Delegation, recorded: Grade, today: Grade) -> Flip | None:
    """Name the paths that have another class now, and that keep the worse grade from the milder verdict."""
    if recorded.verdict is today.verdict:
        return None
    milder, worse = sorted((recorded, today), key=lambda grade: _MILDEST_FIRST.index(grade.verdict))
    harsher, in_milder = _MILDEST_FIRST[_MILDEST_FIRST.index(milder.verdict) + 1 :], _classes(milder)
    paths = tuple(
        path
        for path, path_class in _classes(worse).items()
        if _VERDICT_OF.get(path_class) in harsher and in_milder.get(path) is not path_class
    )
    return Flip(delegation.delegation_id, delegation.task, recorded.verdict, today.verdict, paths)


def _classes(grade: Grade) -> dict[str, PathClass]:
    return {graded.path: graded.path_class for graded in grade.paths}


def _checked_grade(result: object) -> Grade:
    """Convert what a grading function gave, since one made with `replace` may hold strings in place of enums."""
    if not isinstance(result, Grade):
        raise _not_a_grading_function(f"The grading function gave {type(result).__name__}, not a Grade.")
    return checked(result, Grade)


def _not_a_grading_function(message: str) -> Refusal:
    return Refusal(Code.INVALID_INPUT, message, "Give a function that takes a Packet and a Seen, and returns a Grade.")
