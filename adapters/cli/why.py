"""`remit why`."""

from itertools import count

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.wording import counted
from remit.service.lines.reasons import Reasons
from remit.service.ports.log import At
from remit.service.queries import why as queries

NO_AGENT = "-"
_COMMIT_WIDTH = 11


@command()
@click.argument("place", metavar="PATH[:LINE[-LINE]]")
@click.option("--commit", metavar="REVISION", help="Read the file from this commit or branch, not the worktree.")
@at_option
def why(call: Call, place: str, commit: str | None, at: At) -> None:
    """Show which agent wrote each line, and why.

    For each stretch it gives the commit, the agent and its model, the prompt or task, the mission with its grade and
    proof, and the owner's stamp. A line that Remit did not see an agent write has no agent.
    """
    found = queries.why(call.app, call.caller, place, commit=commit, at=at)
    call.answer(found.document(), lambda _: _render(found, is_past=at is not None and not commit))


def _render(found: queries.Why, *, is_past: bool) -> None:
    """Print the lines, each with a mark, and then what each mark stands for."""
    numbers = count(1)
    marks = {each: f"[{next(numbers)}]" for each in dict.fromkeys(run.reasons for run in found.lines) if each.agent}
    labels = {each: screen.plain(f"{mark} {each.agent}") for each, mark in marks.items()}
    label_width = max(map(len, labels.values()), default=len(NO_AGENT))
    number_width, rows = len(str(found.lines[-1].end if found.lines else 0)), []
    for run in found.lines:
        commit = click.style((run.commit or "uncommitted")[:_COMMIT_WIDTH], Tone.QUIET)
        label = click.style(labels.get(run.reasons, NO_AGENT).ljust(label_width), Tone.NAME)
        for number in range(run.start, run.end + 1):
            rows.append(f"{commit} {label} {number:>{number_width}} {screen.plain(found.text[number - 1])}".rstrip())
    click.echo("\n".join(rows) or f"{screen.plain(found.path)} is empty.")
    for reasons, mark in marks.items():
        _explain(mark, reasons)
    if shares := [f"{each.count:,} by {each.agent or 'no agent that Remit saw'}" for each in found.agents]:
        screen.hint(f"\n{counted(sum(each.count for each in found.agents), 'line')}: {', '.join(shares)}.")
    if is_past and found.commit:
        screen.hint(f"This is the file as it was last committed then, in {found.commit[:_COMMIT_WIDTH]}.")
    elif is_past:
        screen.say(Toned("Warning:", Tone.WARN), "The text and its commits are today's, as no commit held it then.")
    if found.missing_keys:
        screen.say(Toned("Warning:", Tone.WARN), found.key_advice)


def _explain(mark: str, reasons: Reasons) -> None:
    mission, grade, proof, stamp = reasons.mission, reasons.grade, reasons.proof, reasons.stamp
    screen.say(Toned(f"\n{mark} {reasons.agent}", Tone.NAME), f"with {reasons.model or 'an unknown model'}")
    rows = {
        "prompt": (reasons.prompt or "not recorded").replace("\n", "\n" + " " * 13),
        "presumed": reasons.presumed and "it ran in your checkout, so an edit of yours at that time looks the same",
        "mission": mission and f"{mission.mission_id} {mission.title}{f' ({mission.phase})' if mission.ended else ''}",
        "grade": grade and f"{grade.verdict}, {grade.outcome} ({grade.delegation_id})",
        "proof": proof and f"`{proof.command}` was {proof.result} on {proof.commit[:_COMMIT_WIDTH]}",
        "stamp": stamp and f"by {stamp.by} at {stamp.at} ({stamp.origin})",
    }
    for label, value in rows.items():
        if value:
            screen.say(Toned(f"    {label:<8}", Tone.QUIET), value)
