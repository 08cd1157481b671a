"""`remit runner`."""

import os
from collections.abc import Sequence

import click
import msgspec
from msgspec.structs import asdict

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, group
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.runners.events import Limits, Runner
from remit.domain.wording import counted, dollars, percent
from remit.service.ports.log import At
from remit.service.ports.runners import RunnerFault
from remit.service.queries import runners
from remit.service.queries.runners import RunnerAdvice, RunnerList, RunnerSummary
from remit.service.runners import trust


@group()
def runner() -> None:
    """Trust the agent programs that may run, and see how they do."""


@runner.command()
@click.argument("file", required=False)
@click.option(
    "--preset",
    type=click.Choice(["claude", "codex", "gemini"], case_sensitive=False),
    help="Write a spec for this brain, or update it.",
)
def add(call: Call, file: str | None, preset: str | None) -> None:
    """Trust a runner's spec as it is now."""
    if file is not None and preset is None:
        added = trust.add(call.app, call.caller, file, os.environ.get("PATH"))
    elif preset is not None and file is None:
        added = trust.add_preset(call.app, call.caller, preset, os.environ.get("PATH"))
    else:
        raise click.UsageError("Give FILE, or --preset.")
    _answer_trusted(call, added)


@runner.command("trust")
@click.argument("name")
def trust_(call: Call, name: str) -> None:
    """Trust a runner again, after its file has changed."""
    _answer_trusted(call, trust.trust(call.app, call.caller, name, os.environ.get("PATH")))


@runner.command()
@click.argument("name")
def remove(call: Call, name: str) -> None:
    """Forget a runner. Its file and its runs stay."""
    _answer(call, trust.remove(call.app, call.caller, name), "is removed")


@runner.command()
@click.argument("name")
def release(call: Call, name: str) -> None:
    """Lift a runner's hold, as after logging in. The next sweep goes on with what waits for it."""
    _answer(call, trust.release(call.app, call.caller, name), "is not held")


@runner.command("list")
@at_option
def list_(call: Call, at: At) -> None:
    """List the runners, with their fitness."""
    call.answer(runners.list_runners(call.app, call.caller, at), _render_list)


@runner.command()
@click.argument("name")
def tune(call: Call, name: str) -> None:
    """Propose changes to a runner's [delegation], from its history."""
    call.answer(runners.tune(call.app, call.caller, name), _render_tuning)


@runner.command()
@click.option("--concurrent", type=click.IntRange(1, 1_000), metavar="N", help="Attempts at once, on each host.")
@click.option("--daily-usd", type=float, metavar="USD", help="The ceiling on automatic spend in one UTC day.")
def limits(call: Call, concurrent: int | None, daily_usd: float | None) -> None:
    """Show or set how many attempts run at once, and what the sweep may spend."""

    def render(now: Limits) -> None:
        screen.fields([("attempts at once", now.concurrent), ("automatic spend a day", dollars(now.daily_usd))])

    call.answer(trust.set_limits(call.app, call.caller, concurrent, daily_usd), render)


def _answer_trusted(call: Call, trusted: Runner) -> None:
    _answer(call, trusted, "is trusted", runners.faults_of(call.app, call.caller, trusted.name))


def _answer(call: Call, changed: Runner, what: str, faults: Sequence[RunnerFault] = ()) -> None:
    def render(_: object) -> None:
        screen.say(Toned(summary.name, Tone.NAME), f"{what} ({summary.runner_id}).")
        screen.fields([("file", summary.file), ("brains", _brains(summary)), ("cap", dollars(summary.max_cost_usd))])
        for fault in faults:
            screen.say(Toned(fault.message, Tone.WARN), fault.next_move)

    with call.app.log.read() as view:
        summary = runners.summary(call.app, view, OWNERS_SIGHT, changed)
    call.answer(asdict(summary) | {"warnings": faults} if faults else summary, render)


def _render_list(listed: RunnerList) -> None:
    rows = [
        (
            Toned(each.name, Tone.NAME),
            Toned(each.state, None if each.trusted else Tone.BAD),
            *(each.capability, _brains(each), each.runs, percent(each.success_rate), dollars(each.mean_cost_usd)),
            each.description,
        )
        for each in listed.runners
    ]
    screen.table(("Runner", "File", "Capability", "Brains", "Runs", "Success", "Mean cost", "Description"), rows)
    for hold in filter(None, (each.hold for each in listed.runners)):
        screen.say(Toned(hold.message, Tone.WARN), hold.next_move)
    if not rows:
        screen.hint("No runner is trusted yet. Add one with `remit runner add --preset claude`, or from a file.")


def _render_tuning(tuning: RunnerAdvice) -> None:
    if not tuning.proposals:
        screen.say(f"Nothing in {counted(tuning.runs, 'run')} of {tuning.runner} suggests a change.")
        return
    screen.heading("[delegation]")
    for proposal in tuning.proposals:
        now, proposed = (msgspec.json.encode(value).decode() for value in (proposal.now, proposal.proposed))
        screen.say(f"{proposal.key} = {proposed}", Toned(f" # Now {now}. {proposal.evidence}", Tone.QUIET))
    screen.hint(f"Nothing was changed. Edit its file, then run `remit runner trust {tuning.runner}`.")


def _brains(summary: RunnerSummary) -> str:
    return "any" if summary.brains is None else ", ".join(summary.brains) or "none"
