"""What a report waits for, so that the sweep looks at it again only when its cause can have passed."""

from collections.abc import Iterable
from enum import StrEnum
from hashlib import sha256

import msgspec

from remit.domain.refusals import Code
from remit.domain.reports.state import ReportState


class Queue(StrEnum):
    NEW = "new"
    """For the next tick."""
    SLOT = "slot"
    """For a free slot."""
    BRAIN = "brain"
    """For a change among the brains."""
    MAP = "map"
    """For a change to its brain's blocks, gate or code."""


_QUEUES = {
    None: Queue.NEW,
    Code.CAP_REACHED: Queue.SLOT,
    Code.FOREIGN_BRAIN: Queue.BRAIN,
    Code.UNKNOWN_BLOCK: Queue.MAP,
    Code.HUMAN_ONLY: Queue.MAP,
    Code.NO_GATE_DERIVABLE: Queue.MAP,
}


def queue_of(report: ReportState) -> Queue | None:
    """None if the sweep has no more to do with it."""
    if report.mission_id or report.dismissed:
        return None
    return Queue.BRAIN if report.code and report.brain_id is None else _QUEUES.get(report.code)


def circumstances(facts: Iterable[object]) -> str:
    """A digest of all that some refusals rest on. While it stays the same, so would they."""
    return sha256(msgspec.json.encode(list(facts))).hexdigest()[:32]
