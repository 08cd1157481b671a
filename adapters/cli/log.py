"""`remit log`."""

import re
import sys
from typing import Any

import click
import msgspec

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, group, since_option, until_option
from remit.adapters.cli.inputs import opened
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.activity.filters import Filters
from remit.domain.chain import Head
from remit.domain.limits import clip
from remit.domain.values import texts
from remit.domain.wording import counted
from remit.service import log as commands
from remit.service.ports.log import At
from remit.service.queries import log as queries

SHOWN = 200


@group()
def log() -> None:
    """Show, verify, audit and move the hash-chained log."""


@log.command(beats=False)
@click.option("--topic", metavar="T", help="A topic such as mission.opened, or a family such as mission.")
@click.option("--stream", metavar="S", help="One stream, such as a delegation's or a mission's id.")
@click.option("--limit", type=click.IntRange(1, 10**9), default=SHOWN, show_default=True, help="The last N that match.")
@since_option
@until_option
@click.option("--by", metavar="AGENT", help="Those that name an agent, with its sub-agents, or a program or a runner.")
@click.argument("path", required=False)
@at_option
def show(call: Call, topic: str | None, stream: str | None, limit: int, at: At, **filters: Any) -> None:
    """Show the latest events, or those that name a file or a folder."""
    call.answer(queries.show(call.app, call.caller, limit, topic, stream, at, Filters(**filters)), _render_page)


@log.command(beats=False)
@at_option
def head(call: Call, at: At) -> None:
    """Print POSITION:HASH of the last event. Keep it elsewhere to prove the log later."""
    call.answer(queries.head(call.app, at), lambda found: screen.say(f"{found.position}:{found.hash}"))


def _parse_head(context: click.Context, option: click.Parameter, text: str | None) -> Head | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,18}):([0-9a-f]{64})", text.strip().lower())):
        raise click.BadParameter("give POSITION:HASH, as `remit log head` prints it")
    return Head(int(found[1]), found[2])


@log.command(beats=False)
@click.option("--head", "witness", metavar="POSITION:HASH", callback=_parse_head, help="A head that you kept.")
@click.option("--file", metavar="EXPORT", help="Verify an export, not this home's log.")
def verify(call: Call, witness: Head | None, file: str | None) -> None:
    """Check every link of the chain."""
    with screen.progress("Verifying"):
        if file is None:
            verified = commands.verify(call.app, witness)
        else:
            with opened(call.caller.cwd, file) as lines:
                verified = commands.verify_export(lines, witness)
    call.answer(verified, _render_verified)


@log.command(beats=False)
@at_option
def export(call: Call, at: At) -> None:
    """Print the whole log as JSON Lines."""
    lines, out = queries.export(call.app, call.caller, at), sys.stdout.buffer
    if call.as_json:
        out.write(b'{"events":[')
        out.writelines(b"," + line if index else line for index, line in enumerate(lines))
        out.write(b"]}\n")
    else:
        out.writelines(line + b"\n" for line in lines)
    out.flush()


@log.command("import", beats=False)
@click.argument("file")
def import_(call: Call, file: str) -> None:
    """Restore an export into an empty home, all or nothing."""
    was_on_server = call.app.location.url
    with screen.progress("Importing"), opened(call.caller.cwd, file) as lines:
        restored = commands.restore(call.app, lines)
    call.answer(restored, lambda r: screen.say(f"Imported {counted(r.events, 'event')}. Head: {r.position}:{r.hash}"))
    if was_on_server and not call.app.location.url:
        screen.say("This home has left PostgreSQL, and keeps its log in SQLite.", err=True)


@log.command(beats=False)
def rebuild(call: Call) -> None:
    """Make every projection anew, while writers go on."""
    with screen.progress("Rebuilding"):
        rebuilt = commands.rebuild(call.app)
    summary = f"Rebuilt {counted(len(rebuilt.projections), 'projection')} from {counted(rebuilt.position, 'event')}."
    call.answer(rebuilt, lambda _: screen.say(summary))


@log.command(beats=False)
def audit(call: Call) -> None:
    """Verify the chain, and compare each stored projection with a fold from zero."""
    with screen.progress("Auditing"):
        verified = commands.audit(call.app, call.caller)

    def render(result: commands.Verified) -> None:
        _render_verified(result)
        screen.say(Toned("ok", Tone.GOOD), "Every stored projection equals a fold from zero.")

    call.answer(verified, render)


def _render_verified(verified: commands.Verified) -> None:
    screen.say(Toned("ok", Tone.GOOD), f"The chain holds over {counted(verified.events, 'event')}.")
    stamps = verified.stamps
    if stamps.stamped_events:
        screen.hint(f"A passkey signed {stamps.signed} of {counted(stamps.stamped_events, 'stamped event')}.")
    if verified.git_witnesses:
        screen.hint(f"git witnesses {counted(verified.git_witnesses, 'head')}.")
    for erasure in verified.erasures:
        changed = counted(len(erasure.events), "event")
        screen.say(f"At position {erasure.position} ({erasure.at}), the owner erased a text in {changed}.")
    for loss in stamps.passkeys_forgotten:
        warning = f"Every passkey was forgotten at position {loss.position} ({loss.at}), with no signature."
        screen.say(Toned(warning, Tone.WARN))


def _render_page(page: queries.LogPage) -> None:
    if not page.events:
        screen.hint("No events.")
    if page.more:
        screen.hint("Earlier events are left out. Raise --limit, or pass --at.")
    screen.table(
        ("Position", "Time", "Topic", "Stream", "Facts"),
        [(e.position, e.payload.at, Toned(e.topic, Tone.NAME), e.stream, _facts(e)) for e in page.events],
    )


def _facts(shown: queries.ShownEvent) -> str:
    """The agent, wherever the event names it, and then its own plain fields."""
    agent = next((text for name, text in texts(shown.payload) if name in ("agent", "agent_id")), None)
    fields = {"agent": agent} | msgspec.structs.asdict(shown.payload)
    named = ((k, v) for k, v in fields.items() if k not in ("at", "samples") and not k.endswith("_id"))
    simple = (f"{k}={v}" for k, v in named if isinstance(v, str | int) and v is not False)
    return clip(" ".join(simple), 80)
