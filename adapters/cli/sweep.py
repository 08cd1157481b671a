"""`remit sweep`."""

import re
import signal
from contextlib import suppress
from threading import Event

import click
import msgspec
from msgspec.structs import asdict, replace

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.screen import Tone, Toned
from remit.adapters.failures import refusing
from remit.domain.instants import DAY, HOUR, MINUTE
from remit.domain.refusals import Refusal
from remit.domain.wording import counted
from remit.scheduler.outcome import Tick
from remit.scheduler.tick import Options, tick

MAX_LINES = 10
"""Of refusals and of rejected lines, so that a backlog fills no screen or mailbox."""
_UNITS = {"ms": 0.001, "": 1, "s": 1, "m": MINUTE, "min": MINUTE, "h": HOUR}


def _interval(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(ms|s|min|m|h|)", text.strip().lower())
    if not found or not 0.1 <= (seconds := float(found[1]) * _UNITS[found[2]]) <= DAY:
        raise click.BadParameter("give a time from 0.1s to 24h, such as 20s or 5m")
    return seconds


@command(beats=False)
@click.option("--wait", is_flag=True, help="Wait for the runners that are at work.")
@click.option("--dry-run", is_flag=True, help="Show what it would do, and do nothing.")
@click.option("--rebuild", is_flag=True, help="Make the projections anew from zero.")
@click.option("--every", metavar="20s", callback=_interval, help="Repeat it until stopped.")
def sweep(call: Call, wait: bool, dry_run: bool, rebuild: bool, every: float | None) -> None:
    """Turn reports into charters, start runners, and close what has died.

    It is one tick, fit for cron: it prints nothing when there is nothing to do.
    """
    options = Options(rebuild, wait, dry_run)
    if every is not None:
        _repeat(call, options, every)
        return
    done = tick(call.app, options, call.caller)
    _answer(call, done)
    if done.failures:
        click.get_current_context().exit(1)


def _repeat(call: Call, options: Options, every_s: float) -> None:
    from remit.scheduler.loop import repeating

    def once() -> None:
        nonlocal options
        try:
            with refusing():
                done = tick(call.app, options, call.caller)
        except Refusal as refusal:
            screen.refusal(refusal)
            return
        options = replace(options, rebuild=False)
        if not done.idle:
            _answer(call, done)

    stopped = Event()
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    with repeating(once, every_s), suppress(KeyboardInterrupt):
        stopped.wait()


def _answer(call: Call, done: Tick) -> None:
    """Print a tick. After a failed step the answer is a refusal too, and still tells what the other steps did."""
    if call.as_json and done.failures:
        first = done.failures[0]
        refusal = Refusal(first.code, first.message, first.next_move, step=first.step)
        click.echo(msgspec.json.encode(refusal.document() | asdict(done)))
    else:
        call.answer(done, _render)


def _render(done: Tick) -> None:
    def say(did: str, would: str, *rest: object, tone: Tone | None = None) -> None:
        screen.say(Toned(f"Would {would}" if done.dry_run else did, tone), *rest)

    if done.dry_run and done.idle:
        screen.say("Remit is paused. See `remit resume`." if done.paused else "Nothing to do.")
    if done.fetched:
        say("Fetched", "fetch", f"the upstream of {', '.join(done.fetched)}.")
    for mission_id in done.observed[:MAX_LINES]:
        say("Recorded", "record", f"what is new in git for {mission_id}.")
    for mission_id in done.closed:
        say("Closed", "close", mission_id, "as abandoned.")
    if done.imported:
        say("Filed", "file", counted(done.imported, "report"), "from the spool.")
    for line in done.rejected[:MAX_LINES]:
        say("Rejected", "reject", f"line {line.line} of the spool: {line.cause}", tone=Tone.WARN)
    for each in done.charters:
        as_mission = f" as {each.mission_id}" if each.mission_id else ""
        say("Chartered", "charter", f"report {each.report_id}{as_mission}.", tone=Tone.GOOD)
    for refused in done.refusals[:MAX_LINES]:
        say("Refused", "refuse", f"report {refused.report_id}: {refused.code}.")
    for noun, listed in (("mission", done.observed), ("rejected line", done.rejected), ("refusal", done.refusals)):
        if len(listed) > MAX_LINES:
            screen.hint(f"And {counted(len(listed) - MAX_LINES, f'more {noun}')}.")
    begun = {"a runner": done.started, "the gate": done.gating, "an unpaid update": done.updating}
    for what, mission_id in ((what, each) for what, missions in begun.items() for each in missions):
        say("Started", "start", f"{what} on {mission_id}.", tone=Tone.GOOD)
    for mission_id in done.notified:
        say("Announced", "announce", f"that {mission_id} waits for you.")
    _render_trouble(done)


def _render_trouble(done: Tick) -> None:
    if done.deferred:
        screen.say(f"An agent's shell starts no runner. The owner's next sweep starts {', '.join(done.deferred)}.")
    for complaint in done.complaints:
        screen.say(Toned(complaint, Tone.WARN), err=True)
    for failure in done.failures:
        said = f"The step '{failure.step}' failed. {failure.message} {failure.next_move}"
        screen.say(Toned(f"{failure.code}:", Tone.BAD), said, err=True)
