"""`remit debrief`."""

import os
from contextlib import nullcontext
from typing import Any

import click
from msgspec.structs import replace

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.grades import render_grade
from remit.adapters.cli.inputs import Choice, read_bytes, read_text
from remit.adapters.cli.signals import interrupted
from remit.domain.delegation.grades import Outcome
from remit.domain.limits import MAX_DIFF_BYTES, clip
from remit.domain.wording import counted
from remit.service.delegation import debriefs


@command()
@click.argument("delegation_id", metavar="[ID]", required=False)
@click.option("--outcome", type=Choice(Outcome), help="How the work ended. Default: what the report says.")
@click.option("--report", metavar="FILE", help="The agent's last message, or - for standard input.")
@click.option("--finding", "findings", multiple=True, metavar="TEXT", help="Something that later agents should know.")
@click.option("--evidence", metavar="TEXT", help="What shows that the outcome is true.")
@click.option("--verify", metavar="COMMAND", help="A command that must pass on the worktree's code.")
@click.option("--subagent", metavar="NAME", help="Who did the work.")
@click.option("--worktree", metavar="DIR", help="Where the work was done. Default: here.")
@click.option("--diff", metavar="FILE", help="Grade this unified diff in place of the worktree.")
@click.option("--touched", multiple=True, metavar="P", help="Grade these paths in place of the worktree.")
@click.option("--amend", is_flag=True, help="Correct a recorded grade. What is not given stays. Owner only.")
@click.option("--reason", metavar="TEXT", help="Why the grade was wrong; needed with --amend.")
def debrief(
    call: Call,
    report: str | None,
    worktree: str | None,
    diff: str | None,
    touched: tuple[str, ...],
    amend: bool,
    reason: str | None,
    **words: Any,
) -> None:
    """Grade what an agent changed against its packet.

    ID may be left out where the report names it, or only one delegation is live here.
    """
    if diff is not None and touched:
        raise click.UsageError("Give --diff or --touched, not both.")
    if diff == report == "-":
        raise click.UsageError("Only one of --diff and --report can be standard input.")
    if amend != (reason is not None) or (amend and words["delegation_id"] is None):
        raise click.UsageError("A correction is `remit debrief ID --amend --reason TEXT`, with the corrected facts.")
    cwd = call.caller.cwd
    request = debriefs.DebriefRequest(
        report=None if report is None else read_text(cwd, report, "report"),
        worktree=worktree and os.path.realpath(os.path.join(cwd, os.path.expanduser(worktree))),
        # A diff holds files' own bytes, in any encoding, and only its headers are read.
        diff=None if diff is None else read_bytes(cwd, diff, "diff", MAX_DIFF_BYTES).decode("utf-8-sig", "replace"),
        touched=touched or None,
        **words,
    )
    with interrupted() if request.verify else nullcontext() as stop:
        request = replace(request, stop=stop)
        if reason is None:
            call.answer(debriefs.debrief(call.app, call.caller, request), _render)
        else:
            from remit.service.delegation.amendments import amend as correct  # It alone needs missions and lessons.

            call.answer(correct(call.app, call.caller, words["delegation_id"], reason, request), _render_amended)


def _render_amended(result: debriefs.Debrief) -> None:
    render_grade(result.delegation_id, result, result.seen, result.deviations, result.findings)
    screen.hint(f"This grade now stands. `remit replay {result.delegation_id}` shows the earlier one too.")


def _render(result: debriefs.Debrief) -> None:
    render_grade(result.delegation_id, result, result.seen, result.deviations, result.findings)
    learned = result.learned
    if stored := len(learned.claims) + bool(learned.lesson):
        screen.hint(f"Stored {counted(stored, 'claim')} for later packets.")
    if learned.taught:
        screen.hint(f"The ranker has learned that such a task needs {clip(', '.join(learned.taught), 300)}.")
