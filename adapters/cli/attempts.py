"""The `mission` commands that are about runners. Every `mission` command loads this, so it imports late."""

from typing import TYPE_CHECKING

import click

from remit.adapters import phrases
from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.attempts.events import Role
from remit.domain.attempts.state import Attempt
from remit.domain.missions.letters import Candidate, Phase
from remit.domain.missions.warnings import CandidateWarning, described
from remit.domain.refusals import Code, Refusal

if TYPE_CHECKING:
    from remit.service.queries.mission import MissionView

_PROGRESS = (
    "phase",
    "reason",
    "branch",
    "candidate",
    "opinion",
    "cost_usd",
    "cost",
    "run_ids",
    "waits",
    "question",
    "last_words",
    "retry_of",
    "kept",
    "warnings",
)


@command()
@click.argument("mission_id", metavar="ID")
@click.option("--runner", metavar="NAME", required=True)
@click.option("--wait", is_flag=True, help="Return when it has ended. Interrupting the wait does not stop it.")
def spawn(call: Call, mission_id: str, runner: str, wait: bool) -> None:
    """Have a runner do a mission, in a worktree of its own."""
    from remit.service.attempts import commands

    with screen.progress(f"{runner} is at work"):
        mission_id = commands.spawn(call.app, call.caller, mission_id, runner, wait=wait)
    mission = _shown(call, mission_id)
    if wait and mission.candidate is None and (waits := mission.waits):
        evidence = {"mission_id": mission_id, "output_tail": waits.output_tail}
        code = next((code for code in Code if code == waits.code), Code.RUN_FAILED)
        raise Refusal(code, waits.message, waits.next_move, **evidence)
    if wait and mission.phase is Phase.FAILED:
        next_move = f"Read `remit mission logs {mission_id}`, then `remit mission retry {mission_id}`."
        failed = Refusal(Code.RUN_FAILED, f"The mission failed: {mission.reason}.", next_move, reason=mission.reason)
        call.answer(_progress(mission) | failed.document(), lambda _: _render(mission))
        click.get_current_context().exit(1)
    call.answer(_progress(mission), lambda _: _render(mission))


@command()
@click.argument("mission_id", metavar="ID")
@click.option("-f", "--follow", is_flag=True, help="Go on until its attempts have ended.")
def logs(call: Call, mission_id: str, follow: bool) -> None:
    """Show what a mission's runners printed."""
    from remit.service.queries import mission_logs

    mission_id, pieces = mission_logs.logs(call.app, call.caller, mission_id, follow=follow)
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

    opened = _shown(call, commands.retry(call.app, call.caller, mission_id))

    def render(_: object) -> None:
        screen.say(Toned(opened.mission_id, Tone.NAME), f"goes on from {opened.retry_of}.")
        spawn_it = f"Start it with `remit mission spawn {opened.mission_id} --runner NAME`."
        screen.hint(f"{opened.waits.message} {opened.waits.next_move}" if opened.waits else spawn_it)

    call.answer(_progress(opened), render)


@command()
@click.argument("mission_id", metavar="ID")
def cancel(call: Call, mission_id: str) -> None:
    """Fail a mission, and stop its runner with all that it started."""
    from remit.service.attempts import commands

    mission = _shown(call, commands.cancel(call.app, call.caller, mission_id))
    call.answer(_progress(mission), lambda _: _render(mission))


@command()
@click.argument("mission_id", metavar="ID")
@click.argument("text")
def answer(call: Call, mission_id: str, text: str) -> None:
    """Answer an agent's question. The next sweep lets it go on."""
    from remit.adapters.cli.inputs import text_argument
    from remit.service.attempts import interruptions

    mission_id = interruptions.answer(call.app, call.caller, mission_id, text_argument(text, "answer"))
    mission = _shown(call, mission_id)
    call.answer(_progress(mission), lambda _: _render(mission))


COMMANDS = (spawn, logs, answer, retry, cancel)


def warning_fields(candidate: Candidate | None, *others: CandidateWarning) -> list[tuple[str, Toned | str]]:
    warnings = (*others, *(candidate.warnings if candidate else ()))
    gravest_first = sorted((each for each in warnings if not each.is_note), key=lambda each: not each.is_grave)
    return [
        *(("warning", Toned(described(each), Tone.BAD if each.is_grave else Tone.WARN)) for each in gravest_first),
        *(("note", described(each)) for each in warnings if each.is_note),
    ]


def _shown(call: Call, mission_id: str) -> "MissionView":
    from remit.service.queries.mission import show

    return show(call.app, call.caller, mission_id)


def _progress(mission: "MissionView") -> dict[str, object]:
    """Pick from a mission's view the fields with which these commands answer in JSON."""
    attempt = _last_build(mission)
    return {
        "mission_id": mission.mission_id,
        "attempt_id": attempt and attempt.attempt_id,
        "runner": attempt and attempt.order.runner,
        "state": attempt and attempt.state,
        "note": mission.letters[-1].note,
        **{field: getattr(mission, field) for field in _PROGRESS},
    }


def _last_build(mission: "MissionView") -> Attempt | None:
    return next((each for each in reversed(mission.attempts) if each.order.role is Role.BUILD), None)


def _render(mission: "MissionView") -> None:
    name, candidate = Toned(mission.mission_id, Tone.NAME), mission.candidate
    if mission.phase is Phase.FAILED:
        screen.say(name, Toned(f"failed: {mission.reason}.", Tone.BAD), (mission.letters[-1].note or "").rstrip())
    elif candidate:
        screen.say(name, Toned("has a candidate.", Tone.GOOD), "It waits for the owner, in `remit hall`.")
    elif mission.question:
        screen.say(name, Toned("needs you.", Tone.WARN), mission.question)
        screen.hint(f"Answer with `remit mission answer {mission.mission_id} TEXT`.")
        return
    elif mission.waits:
        screen.say(name, "is queued.", phrases.wait(mission.waits))
        return
    else:
        attempt = _last_build(mission)
        screen.say(name, f"is {attempt.state}, with {attempt.order.runner}." if attempt else f"is in {mission.phase}.")
        screen.hint(f"Follow it with `remit mission logs {mission.mission_id} -f`.")
        return
    said = mission.letters[-1].note or ""  # A failure's note has them, but that of a cancellation came before.
    facts = [
        ("last words", mission.last_words if (mission.last_words or "") not in said else None),
        ("branch", mission.branch),
        ("red first", candidate and candidate.red_first),
        *warning_fields(candidate, *(each for each in mission.warnings if each.headline not in said)),
        *(("work kept in", folder) for folder in mission.kept if folder not in said),
        ("judge", mission.opinion and f"{mission.opinion.decision}: {mission.opinion.gist}"),
        ("cost", mission.cost and str(mission.cost)),
    ]
    screen.fields((label, value) for label, value in facts if value)
