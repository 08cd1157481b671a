"""What happens when the owner stamps a candidate."""

from enum import StrEnum

from remit.domain.blocks.state import BlockVersion
from remit.domain.events import Event
from remit.domain.gates import GateRun
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.processes import Process
from remit.domain.refusals import Code
from remit.domain.stamps import Stamp, Verb
from remit.domain.values import Value


class Way(StrEnum):
    """How stamped work stands to the target."""

    MERGED = "merged"
    SQUASHED = "squashed"
    LEFT = "left"
    """Stamped only: it stays on its branch."""
    ARRIVED = "arrived"
    """It had reached the target some other way."""

    @property
    def moves_target(self) -> bool:
        return self in (Way.MERGED, Way.SQUASHED)


class Receipt(Value, frozen=True):
    commit: str
    way: Way
    target: str | None
    tree: str
    """The tree that the gate proved. In a batch that is the tree of its last commit."""
    command: str
    output_hash: str
    block_versions: tuple[BlockVersion, ...]
    landed_commit: str | None = None
    """The merge commit, or the squashed one."""
    worktree: str | None = None
    """The checkout in which the target moved."""
    upstream: str | None = None
    """The target's upstream, where the merge was onto its newer tip, or only it held the work."""
    warnings: tuple[CandidateWarning, ...] = ()
    """What the landing has to say, such as what is unsigned or was left on the branch."""
    together: tuple[str, ...] = ()
    """The missions of its batch in the order of their commits, its own among them. Empty if it landed alone."""
    ungated: bool = False
    """It was merged with no gate that Remit ran. It then has no command, and colours no block."""
    landed_with: str | None = None
    """The mission whose candidate carried all of this one's commits into the target."""


class LandingEvent(Event, frozen=True):
    mission_id: str
    brain_id: str

    @property
    def stream(self) -> str:
        return f"landing:{self.mission_id}"


class LandingQueued(LandingEvent, frozen=True):
    """The owner pressed a button for a candidate. A receipt or a refusal follows."""

    topic = "landing.queued"
    commit: str
    verb: Verb
    process: Process
    """The Hall that works on it. Once that has died, nothing will."""
    stamp: Stamp


class LandingGateStarted(LandingEvent, frozen=True):
    """The queue began to run a gate on the tree that ends with this mission's candidate."""

    topic = "landing.gate_started"
    command: str
    together: tuple[str, ...]
    """The missions whose candidates were merged into that tree before it."""


class LandingGated(LandingEvent, frozen=True):
    """The owner's gesture ran the gate, because the candidate's own run did not prove what would land."""

    topic = "landing.gated"
    commit: str
    run: GateRun
    together: tuple[str, ...] = ()
    """The missions whose candidates were merged into the gated tree before this one."""


class LandingStamped(LandingEvent, frozen=True):
    """The intent to move the target. It comes before git is touched, so that a crash can be recovered from."""

    topic = "landing.stamped"
    receipt: Receipt
    host: str
    old_tip: str
    stamp: Stamp
    onto: str | None = None
    """The upstream's tip, where the target is behind it and the merge is onto that."""
    tree: str | None = None
    """The tree of the commit to make. Where a stamp names none, it is the receipt's."""


class LandingVoided(LandingEvent, frozen=True):
    """The target was not moved, and the candidate waits as before."""

    topic = "landing.voided"
    cause: Code


class LandingRefused(LandingEvent, frozen=True):
    """A press of the owner's did not do what it was for. That stays on the mission's card until it is dealt with."""

    topic = "landing.refused"
    commit: str
    """The commit that the press was for."""
    verb: Verb
    code: Code
    message: str
    next_move: str
    paths: tuple[str, ...] = ()
    output_tail: str = ""
    """The end of what the gate, git or another program said, masked."""


class RefusalCleared(LandingEvent, frozen=True):
    """The owner dismissed a mission's last refusal, or a later press succeeded."""

    topic = "landing.refusal_cleared"
    stamp: Stamp | None = None


class ReceiptImported(LandingEvent, frozen=True):
    """The owner's stamp turned a candidate into a receipt."""

    topic = "landing.receipt_imported"
    receipt: Receipt
    stamp: Stamp


class LandingPushed(LandingEvent, frozen=True):
    """The target was pushed with the mission's landing in it."""

    topic = "landing.pushed"
    upstream: str
    commit: str
