"""Keeps an isolated brain's claims and reports from other brains' agents, even in a packet that was made earlier."""

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.delegation.packet import Context, Packet
from remit.domain.missions.state import Mission
from remit.domain.notes import Note
from remit.projections.claims import Claims
from remit.service.brains.binding import sight_from
from remit.service.ports.log import View

WITHHELD = "A note is withheld, since a brain has been isolated."
PACKET_WITHHELD = "The packet is withheld, since a brain has been isolated."


def title_of(view: View, mission: Mission) -> str:
    """A mission's title for use outside the log: its id, if the title is a report that isolation now withholds."""
    return mission.title if sight_from(view, mission.brain_id).shows(mission.mission_id) else mission.mission_id


def screened_prompt(view: View, brain_id: str, packet: Packet) -> str:
    sight = sight_from(view, brain_id)
    return screened(view, sight, packet).prompt_markdown if sight.shows(packet.delegation_id) else PACKET_WITHHELD


def screened(view: View, sight: Sight, packet: Packet) -> Packet:
    """Withhold the notes that isolation now hides. Every stored packet passes through this on its way to an agent."""
    context, prompt = packet.context, packet.prompt_markdown
    notes = context.memory + context.process if sight.isolated else ()
    hidden = [note for note in notes if not view.present.of(Claims)[note.claim_id].open_to(sight)]
    if not hidden:
        return packet

    def kept(notes: tuple[Note, ...]) -> tuple[Note, ...]:
        return tuple(note for note in notes if note not in hidden)

    lines = (f"- {WITHHELD}" if any(n.claim_id in line for n in hidden) else line for line in prompt.split("\n"))
    return replace(
        packet,
        context=Context(kept(context.memory), kept(context.process)),
        non_claims=(*packet.non_claims, WITHHELD),
        prompt_markdown="\n".join(lines),
    )
