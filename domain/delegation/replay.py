"""Grading a delegation again from its events alone."""

from collections.abc import Iterator

from remit.domain.delegation.grades import Grade, Seen
from remit.domain.delegation.grading import grade
from remit.domain.delegation.packet import Packet
from remit.domain.delegation.state import Amendment, Delegation
from remit.domain.values import Value, require


class Difference(Value, frozen=True):
    """One thing on which today's rules and the record disagree."""

    what: str
    """`verdict`, `outcome`, `caveats`, or `class` with a path."""
    recorded: str | None
    today: str | None
    path: str | None = None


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
    """The owner's corrections, oldest first, each with the grade that it replaced. `recorded` is the last."""


def replay(delegation: Delegation) -> Replay:
    """Grade a delegation again by today's rules, and list how that differs from the recorded grade."""
    require(delegation, Delegation)
    packet, record = delegation.packet, delegation.debriefed
    if record is None:
        return Replay(packet.delegation_id, packet)
    today = grade(packet, record.seen)
    differences = tuple(found for found in _compared(record.grade, today) if found.recorded != found.today)
    said = record.deviations, record.findings, delegation.amendments
    return Replay(packet.delegation_id, packet, record.seen, record.grade, today, bool(differences), differences, *said)


def _compared(recorded: Grade, today: Grade) -> Iterator[Difference]:
    yield Difference("verdict", recorded.verdict, today.verdict)
    yield Difference("outcome", recorded.outcome, today.outcome)
    yield Difference("caveats", ", ".join(sorted(recorded.caveats)), ", ".join(sorted(today.caveats)))
    before, after = ({graded.path: graded.path_class for graded in each.paths} for each in (recorded, today))
    yield from (Difference("class", before.get(path), after.get(path), path) for path in before | after)
