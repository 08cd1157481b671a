"""`remit mission spawn`, `logs`, `retry` and `cancel`. Every `mission` command loads this, so it imports late."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click
from msgspec.structs import asdict

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.missions.letters import Phase
from remit.domain.refusals import Code, Refusal
from remit.domain.wording import dollars

if TYPE_CHECKING:
    from remit.service.queries.progress import Progress


@command()
@click.argument("mission_id", metavar="ID")
@click.option("--runner", metavar="NAME", required=True)
@click.option("--wait", is_flag=True, help="Return when it has ended. Interrupting the wait does not stop it.")
def spawn(call: Call, mission_id: str, runner: str, wait: bool) -> None:
    """Have a runner do a mission, in a worktree of its own."""
    from remit.service.attempts import commands

    with screen.progress(f"{runner} is at work"):
        progress = _progress(call, commands.spawn(call.app, call.caller, mission_id, runner, wait=wait))
    if wait and progress.candidate is None and (waits := progress.waits):
        evidence = {"mission_id": progress.mission_id, "output_tail": waits.output_tail}
        code = next((code for code in Code if code == waits.code), Code.RUN_FAILED)
        raise Refusal(code, waits.message, waits.next_move, **evidence)
    if wait and progress.phase is Phase.FAILED:
        next_move = (
            f"Read `remit mission logs {progress.mission_id}`, then `remit mission retry {progress.mission_id}`."
        )
        failed = Refusal(Code.RUN_FAILED, f"The mission failed: {progress.reason}.", next_move, reason=progress.reason)
        call.answer(asdict(progress) | failed.document(), lambda _: _render(progress))
        click.get_current_context().exit(1)
    call.answer(progress, _render)


@command()
@click.argument("mission_id", metavar="ID")
@click.option("-f", "--follow", is_flag=True, help="Go on until its attempts have ended.")
def logs(call: Call, mission_id: str, follow: bool) -> None:
    """Show what a mission's runners printed."""
    from remit.service.attempts import commands

    mission_id, pieces = commands.logs(call.app, call.caller, mission_id, follow=follow)
    if call.as_json:
        call.answer({"mission_id": mission_id, "log": "".join(pieces)}, print)
        return
    printed = False
    for piece in pieces:
        click.echo(screen.plain(piece.replace("\r\n", "\n")), nl=False)
        printed = True
    if not printed:
        screen.hint("No runner has printed anything for this mission on this host.")


@command()
@click.argument("mission_id", metavar="ID")
def retry(call: Call, mission_id: str) -> None:
    """Open a new mission from a failed one's branch and packet."""
    from remit.service.attempts import commands

    def render(opened: Progress) -> None:
        screen.say(Toned(opened.mission_id, Tone.NAME), f"goes on from {opened.retry_of}.")
        screen.hint(f"Start it with `remit mission spawn {opened.mission_id} --runner NAME`.")

    call.answer(_progress(call, commands.retry(call.app, call.caller, mission_id)), render)


@command()
@click.argument("mission_id", metavar="ID")
def cancel(call: Call, mission_id: str) -> None:
    """Fail a mission, and stop its runner with all that it started."""
    from remit.service.attempts import commands

    call.answer(_progress(call, commands.cancel(call.app, call.caller, mission_id)), _render)


COMMANDS = (spawn, logs, retry, cancel)


def _progress(call: Call, mission_id: str) -> Progress:
    from remit.service.queries.progress import progress

    return progress(call.app, mission_id)


def _render(progress: Progress) -> None:
    name, candidate = Toned(progress.mission_id, Tone.NAME), progress.candidate
    if progress.phase is Phase.FAILED:
        screen.say(name, Toned(f"failed: {progress.reason}.", Tone.BAD), (progress.note or "").rstrip())
    elif candidate:
        screen.say(name, Toned("has a candidate.", Tone.GOOD), "It waits for the owner, in `remit hall`.")
    else:
        screen.say(name, f"is {progress.state}, with {progress.runner}.")
        screen.hint(f"Follow it with `remit mission logs {progress.mission_id} -f`.")
        return
    facts = [
        ("branch", progress.branch),
        ("red first", candidate and candidate.red_first),
        ("judge", progress.opinion and f"{progress.opinion.decision}: {progress.opinion.gist}"),
        ("cost", progress.run_ids and dollars(progress.cost_usd)),
    ]
    screen.fields((label, value) for label, value in facts if value)
