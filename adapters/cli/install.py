"""`remit install` and `remit uninstall`."""

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.inputs import Choice
from remit.adapters.cli.screen import Tone, Toned
from remit.adapters.install import installing
from remit.adapters.install.installing import Action, Installation
from remit.adapters.install.programs import Program

user_option = click.option("--user", is_flag=True, help="For all of your repositories, not just this one.")


@command(beats=False)
@click.argument("program", type=Choice(Program), required=False)
@user_option
def install(call: Call, program: Program | None, user: bool) -> None:
    """Add Remit's hooks and MCP server to every agent program that you have, for all of your repositories.

    With PROGRAM it is only that one, and only for this worktree unless you pass --user. OpenCode gets no hooks. All
    else in a program's settings stays as it is.
    """
    call.answer(installing.install(call.app, call.caller, program, user), _render_installed)


@command(beats=False)
@click.argument("program", type=Choice(Program), required=False)
@user_option
def uninstall(call: Call, program: Program | None, user: bool) -> None:
    """Take back exactly what `remit install` added: from PROGRAM, or else from all."""
    call.answer(installing.uninstall(call.app, call.caller, program, user), _render_uninstalled)


def _render_installed(done: Installation) -> None:
    _render_files(done)
    where = "all of your repositories" if done.user else "this worktree"
    names = ", ".join(done.programs)
    if done.changed:
        screen.say(f"Remit is installed in {names} for {where}, from the next session on. `remit doctor` checks it.")
    else:
        screen.say(f"Remit was already installed in {names} for {where}.")
    if done.changed and not done.to_trust:
        screen.say(Toned("Next:", Tone.GOOD), "Let an agent work in a repository, and then run `remit hall`.")
    for each in done.to_trust:
        screen.say(Toned("Next:", Tone.WARN), each.detail, each.next_move)
    for file in done.files:
        if file.dirty:
            advice = "shows in `git status`, and a gate needs a clean worktree. Commit or ignore it, or use --user."
            screen.say(Toned("Note:", Tone.WARN), file.path, advice)


def _render_uninstalled(done: Installation) -> None:
    _render_files(done)
    screen.say("Remit is uninstalled. Its log stays." if done.changed else "Remit was not installed there.")
    if not (done.changed or done.user):
        screen.hint("An installation for all of your repositories is taken back with --user.")


def _render_files(done: Installation) -> None:
    screen.fields((file.action, file.path) for file in done.files if file.action is not Action.UNCHANGED)
