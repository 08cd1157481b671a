"""What every command shares: its options, who is calling, and how an answer or a refusal is printed."""

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec
from msgspec.structs import replace

from remit.adapters.bootstrap import Remit
from remit.adapters.cli import screen
from remit.adapters.cli.inputs import MOMENT, TIME, require_text
from remit.adapters.failures import refusing
from remit.adapters.moments import until_meant
from remit.domain.callers import Caller, caller_in
from remit.domain.refusals import Refusal

Result = TypeVar("Result")


class Call:
    """One invocation. Every command gets it as its first argument."""

    def __init__(self, app: Remit, caller: Caller, as_json: bool) -> None:
        self.app = app
        self.caller = caller
        self.as_json = as_json

    def answer(self, result: Result, render: Callable[[Result], object]) -> None:
        """Print `result` as one JSON object, or have `render` print it for people."""
        if self.as_json:
            click.echo(msgspec.json.encode(result))
        else:
            render(result)


class Command(click.Command):
    """A command of Remit's. A call by a named agent is a beat, unless `beats=False` promises to append nothing."""

    def __init__(self, *args: Any, beats: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.beats = beats
        self.params += _shared_options()

    def invoke(self, ctx: click.Context) -> None:
        assert self.callback is not None
        as_json = bool(ctx.meta.get("json"))
        caller = None
        try:
            with refusing(), closing(Remit()) as app:
                require_text(ctx.params.values())
                caller = caller_in(os.environ, ctx.meta.get("directory") or _working_directory(), ctx.meta.get("agent"))
                caller = replace(caller, sandboxed=bool(caller.marker) and not _is_writable(app.home))
                if self.beats and caller.agent and ctx.params.get("at") is None:
                    from remit.service.presences import note_call

                    note_call(app, caller)
                ctx.invoke(self.callback, Call(app, caller, as_json), **ctx.params)
        except Refusal as refusal:
            if caller and caller.sandboxed:
                from remit.domain.agent_advice import refusal_for

                refusal = refusal_for(caller, refusal, ctx.command_path.partition(" ")[2])
            if as_json:
                click.echo(msgspec.json.encode(refusal.document(), enc_hook=str))
            else:
                screen.refusal(refusal)
            ctx.exit(1)


class Group(click.Group):
    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += _shared_options()


def command(name: str | None = None, *, beats: bool = True) -> Callable[[Callable[..., None]], Command]:
    return click.command(name, cls=Command, beats=beats)


def group() -> Callable[[Callable[..., None]], Group]:
    return click.group(cls=Group)


at_option = click.option("--at", type=MOMENT, metavar="POSITION|TIME", help="Show the state as it was then.")
since_option = click.option(
    "--since", type=TIME, is_eager=True, help="From this time on, such as yesterday, monday or 3d."
)
until_option = click.option(
    "--until",
    type=TIME,
    callback=lambda context, _, until: until_meant(context.params.get("since"), until),
    help="Before this time. A day stands for its start, unless --since names it too.",
)


def _is_writable(home: Path) -> bool:
    """Whether the home can be written or, if it is not there yet, made."""
    return os.access(next(filter(os.path.exists, (home, *home.parents))), os.W_OK)


def _working_directory() -> str:
    """Find the shell's folder. One whose folder was deleted stands in no repository, and can still read the log."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.sep


def _shared_options() -> list[click.Parameter]:
    """Make the options that stand on every level, so that they work before or after the command."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if value:
            context.meta[str(option.name)] = value

    def option(*names: str, **settings: Any) -> click.Option:
        return click.Option(names, expose_value=False, callback=keep, **settings)

    folder = click.Path(exists=True, file_okay=False, resolve_path=True)
    return [
        option("-C", "directory", type=folder, metavar="DIR", help="Act as if started in DIR."),
        option("--agent", metavar="NAME", help="Who acts. Default: $REMIT_AGENT."),
        option("--json", is_flag=True, help="Print one JSON object."),
    ]
