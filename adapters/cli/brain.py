"""`remit brain`."""

from itertools import combinations
from typing import Any

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, group
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.brains.decide import SettingsChange
from remit.domain.proofs.environment import EnvironmentChange
from remit.service.brains import commands
from remit.service.ports.log import At
from remit.service.queries.brains import BrainList, BrainSummary, list_brains, why_disarmed


@group()
def brain() -> None:
    """List, set up, link and isolate repositories."""


@brain.command("list")
@at_option
def list_(call: Call, at: At) -> None:
    """List the repositories that Remit knows."""
    call.answer(list_brains(call.app, call.caller, at), _render_list)


@brain.command(beats=False)
@click.argument("name")
def link(call: Call, name: str) -> None:
    """Tell Remit that this checkout is the brain NAME, after a move."""
    call.answer(BrainSummary.of(commands.link(call.app, call.caller, name), call.app.host), _render)


@brain.command("set")
@click.option("--gate", metavar="CMD", help="The command that proves a change.")
@click.option("--setup", metavar="CMD", help="What a fresh worktree needs before the gate can run.")
@click.option("--env", metavar="NAME", multiple=True, help="A variable that the gate gets from whoever runs it.")
@click.option("--no-env", metavar="NAME", multiple=True, help="Stop giving the gate this variable.")
@click.option("--record-env", is_flag=True, help="Give the gate this shell's PATH, HOME and other listed variables.")
@click.option("--target", metavar="BRANCH", help="The branch that work lands on.")
@click.option("--squash/--no-squash", default=None, help="Land as one squashed commit, not a merge.")
@click.option("--fetch/--no-fetch", default=None, help="Let the sweep fetch the target's upstream.")
@click.option("--prompts/--no-prompts", default=None, help="Keep the prompts that people type to their agents.")
@click.option("--judge", metavar="RUNNER", help="A review-runner that gives an opinion on each candidate.")
@click.option("--process-holdout", type=click.FloatRange(0, 1), help="The share of missions that get no lessons.")
def set_(call: Call, env: tuple[str, ...], no_env: tuple[str, ...], record_env: bool, **options: Any) -> None:
    """Change this brain's settings. An empty value clears one."""
    change = SettingsChange(**{name: _cleared(value) for name, value in options.items() if value is not None})
    variables = EnvironmentChange(env, no_env, record_env)
    changed = commands.configure(call.app, call.caller, change, variables)

    def render(summary: BrainSummary) -> None:
        _render(summary)
        if cause := why_disarmed(call.app, changed):
            screen.say(Toned("It is no longer armed.", Tone.WARN), cause, "Arm it again on the Map, in `remit hall`.")

    call.answer(BrainSummary.of(changed, call.app.host), render)


@brain.command()
def isolate(call: Call) -> None:
    """Let nothing enter or leave this brain. Only the owner lifts it, in the Hall."""
    call.answer(BrainSummary.of(commands.isolate(call.app, call.caller), call.app.host), _render)


def _cleared(value: Any) -> Any:
    return value.strip() or None if isinstance(value, str) else value


def _render(summary: BrainSummary) -> None:
    chosen = summary.settings
    screen.heading(summary.name)
    screen.fields(
        [
            ("checkout", summary.root),
            ("gate", chosen.gate or "the repository's evident test command"),
            ("set-up", chosen.setup or "none"),
            ("variables", ", ".join(chosen.env) or "only the listed ones"),
            ("target", chosen.target or "the default branch"),
            ("lands as", "a squashed commit" if chosen.squash else "a merge commit"),
            ("fetches", "in the sweep" if chosen.fetch else "not by itself"),
            ("prompts", "kept" if chosen.prompts else "not kept"),
            ("judge", chosen.judge or "none"),
            ("process holdout", chosen.process_holdout),
            ("isolated", "yes" if summary.isolated else "no"),
        ]
    )


def _render_list(listed: BrainList) -> None:
    if not listed.brains:
        screen.hint("No brains yet. Run `remit delegate` or `remit ingest` in a repository.")
    screen.table(
        ("Brain", "State", "Origin", "Primary checkout"),
        [
            (Toned(b.name, Tone.NAME), "isolated" if b.isolated else "open", b.origin or "none", b.root or "not here")
            for b in listed.brains
        ],
    )
    for one, other in combinations(listed.brains, 2):
        if one.origin and one.origin == other.origin:
            screen.hint(
                f"{one.name} and {other.name} have the same origin. If they are one project, run "
                "`remit brain link NAME` in the checkouts of one, with the name of the other."
            )
    screen.excluded(listed.excluded_count)
