"""`remit mission gate`. Every `mission` command loads this, so it imports late."""

from typing import TYPE_CHECKING

import click

from remit.adapters.cli import screen
from remit.adapters.cli.attempts import warning_fields
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.screen import Tone, Toned
from remit.adapters.cli.signals import interrupted

if TYPE_CHECKING:
    from remit.service.attempts.gate import Gated
    from remit.service.attempts.ready_gates import GatedAll


@command()
@click.argument("mission_id", metavar="[ID]", required=False)
@click.option("--ready", is_flag=True, help="Gate every ready mission here. Interrupting the wait does not stop them.")
def gate(call: Call, mission_id: str | None, ready: bool) -> None:
    """Run the gate on the head of the mission's branch. Green makes a candidate."""
    if ready == (mission_id is not None):
        raise click.UsageError("Give ID, or --ready alone.")
    if mission_id is None:
        _gate_ready(call)
        return
    from remit.service.attempts.gate import gate

    with interrupted() as stop, screen.progress("Running the gate"):
        gated = gate(call.app, call.caller, mission_id, stop)
    call.answer(gated, _render)


def _gate_ready(call: Call) -> None:
    """Exit as the first gate that made no candidate would by itself, and still list them all."""
    from remit.service.attempts.ready_gates import gate_ready

    with screen.progress("Gating what is ready"):
        gated = gate_ready(call.app, call.caller)
    refusal = next((each.refusal for each in gated.missions if each.refusal), {})
    call.answer(refusal | {"missions": gated.missions}, lambda _: _render_all(gated))
    if refusal:
        click.get_current_context().exit(1)


def _render(gated: "Gated") -> None:
    screen.say(Toned(gated.mission_id, Tone.NAME), f"is in {gated.phase}, at letter {gated.letter_id}.")
    screen.say(Toned("The gate is green.", Tone.GOOD), "The candidate waits for the owner, in `remit hall`.")
    for _, warned in warning_fields(gated.candidate):
        screen.say(warned)
    for heard in gated.feedback:
        screen.say(f"\n{heard}")


def _render_all(gated: "GatedAll") -> None:
    if not gated.missions:
        screen.say("No mission is ready for its gate.")
    for each in gated.missions:
        word = Toned(each.result or "refused", Tone.BAD if each.refusal else Tone.GOOD)
        screen.say(Toned(each.mission_id, Tone.NAME), word, each.title)
        if each.refusal:
            screen.hint(f"  {each.refusal['message']} {each.refusal['next_move']}")
        for _, warned in warning_fields(each.candidate):
            screen.say(" ", warned)
    if any(each.candidate for each in gated.missions):
        screen.hint("The candidates wait for the owner, in `remit hall`.")
