"""`remit presence`."""

from collections.abc import Mapping, Sequence

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, group
from remit.adapters.cli.inputs import Choice
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.limits import clip
from remit.domain.presences.collisions import describe
from remit.domain.presences.decide import Declaration
from remit.domain.presences.events import DEFAULT_TTL_S, AgentKind, Collision, Intent, Presence
from remit.domain.presences.state import MAX_TTL_S
from remit.domain.wording import counted
from remit.service import presences
from remit.service.ports.log import At
from remit.service.queries.presences import list_presences

SHOWN_COLLISIONS = 20


@group()
def presence() -> None:
    """Say where you work, and see who else does."""


@presence.command(beats=False)
@click.option("--kind", type=Choice(AgentKind))
@click.option("--theme", metavar="T", help="What the work is about, in a few words.")
@click.option("--intent", type=Choice(Intent), help="Default: mutate if a path or block is given.")
@click.option("--path", "paths", multiple=True, metavar="P", help="A file, folder or glob that you work on.")
@click.option("--block", "blocks", multiple=True, metavar="B", help="A block that you work on.")
@click.option("--ttl", type=click.IntRange(1, MAX_TTL_S), metavar="S", help=f"Default: {DEFAULT_TTL_S} seconds.")
def beat(
    call: Call,
    kind: AgentKind | None,
    theme: str | None,
    intent: Intent | None,
    paths: tuple[str, ...],
    blocks: tuple[str, ...],
    ttl: int | None,
) -> None:
    """Give a sign of life. What you leave out stays as it was."""
    declared = Declaration(kind, theme, intent, paths or None, blocks or None, ttl)
    call.answer(presences.beat(call.app, call.caller, declared), lambda b: render_roster([b.presence], b.collisions))


@presence.command(beats=False)
def leave(call: Call) -> None:
    """Leave the roster at once."""
    call.answer(presences.leave(call.app, call.caller), lambda r: screen.say("Left." if r.left else "Not present."))


@presence.command("list")
@at_option
def list_(call: Call, at: At) -> None:
    """List the live agents of this brain, and their collisions."""
    listed = list_presences(call.app, call.caller, at)
    call.answer(listed, lambda _: render_roster(listed.presences, listed.collisions, listed.collisions_left_out))


def render_roster(
    present: Sequence[Presence],
    collisions: Sequence[Collision],
    left_out: int = 0,
    brains: Mapping[str, str] | None = None,
) -> None:
    """With the names of `brains`, it says which one each agent is in."""
    if not present:
        screen.hint("No agent is working.")
    screen.table(
        ("Agent", "Kind", "Intent", "Where", "Working on"),
        [(Toned(p.agent_id, Tone.NAME), p.kind, p.intent, _where(p, brains), _work(p)) for p in present],
    )
    for collision in collisions[:SHOWN_COLLISIONS]:
        screen.say(Toned("Collision:", Tone.WARN), describe(collision))
    if more := len(collisions[SHOWN_COLLISIONS:]) + left_out:
        screen.hint(f"{counted(more, 'more collision')} left out.")


def _where(present: Presence, brains: Mapping[str, str] | None) -> str:
    branch = present.branch or "detached"
    return f"{brains[present.brain_id]} on {branch}" if brains else branch


def _work(present: Presence) -> str:
    return clip(": ".join(filter(None, (present.theme, ", ".join(present.working_set)))), 120)
