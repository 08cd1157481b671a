"""Whether a runner can be given its mission's own packet."""

from remit.domain.delegation.packet import PACKET_HEADING, Packet
from remit.domain.delegation.state import Delegation, DelegationStatus
from remit.domain.instants import Instant


def preface_of(packet: Packet | None) -> str:
    """What stands before the packet itself: a charter's quoted report, and its instructions."""
    return packet.prompt_markdown.partition(f"{PACKET_HEADING} {packet.delegation_id}")[0] if packet else ""


def serves_a_runner(delegation: Delegation, now: Instant) -> bool:
    """Whether the packet is live and says its task. One that was made to follow another prompt does not."""
    packet = delegation.packet
    says_its_task = bool(preface_of(packet)) or packet.task in packet.prompt_markdown
    return delegation.status_at(now) is DelegationStatus.LIVE and says_its_task
