"""`remit doctor`."""

import click
from msgspec.structs import asdict

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.screen import Tone, Toned
from remit.adapters.cli.signals import interrupted
from remit.adapters.install.checks import Diagnosis, Health, diagnose
from remit.domain.refusals import Code, Refusal

_TONES = {Health.OK: Tone.GOOD, Health.WARN: Tone.WARN, Health.FAIL: Tone.BAD}


@command(beats=False)
@click.option("--gate", is_flag=True, help="Run the gate on the target too.")
@click.option("--runner", metavar="NAME", help="Only try this runner, as cron would start it. It makes one small call.")
def doctor(call: Call, gate: bool, runner: str | None) -> None:
    """Check the whole set-up, and say how to mend it."""
    if call.caller.sandboxed:  # It would call a sound home broken.
        raise Refusal(Code.SYSTEM_ERROR, "The set-up cannot be checked from here.", "")
    if runner is not None:
        from remit.adapters.cli.runner_trial import runner_check

        check = runner_check(call, runner)
        found = Diagnosis(check.status is Health.OK, [check], [])
    elif gate:
        with interrupted() as stop, screen.progress("Running the gate"):
            found = diagnose(call.caller, stop)
    else:
        found = diagnose(call.caller)
    if found.ok:
        call.answer(found, _render)
        return
    failed = next(check for check in found.checks if check.status is Health.FAIL)
    refusal = Refusal(Code.CHECK_FAILED, failed.detail, failed.next_move or "", check=failed.name)
    call.answer(refusal.document() | asdict(found), lambda _: _render(found))
    click.get_current_context().exit(1)


def _render(found: Diagnosis) -> None:
    screen.table((), [(Toned(c.status, _TONES[c.status]), c.name, _with(c.detail, c.next_move)) for c in found.checks])
    for output in filter(None, (check.output_tail for check in found.checks)):
        screen.say()
        screen.say(output.rstrip())
    if found.dropped:
        screen.say()
        rows = [
            (d.event, d.code, f"{d.count:,}", d.last_at, _with(d.message or "", d.next_move)) for d in found.dropped
        ]
        screen.table(("Dropped", "Cause", "Times", "Last", ""), rows)


def _with(text: str, next_move: str | None) -> str:
    return f"{text}\nNext: {next_move}" if next_move else text
