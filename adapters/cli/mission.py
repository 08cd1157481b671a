"""`remit mission`."""

from textwrap import indent
from typing import TYPE_CHECKING

import click

from remit.adapters import phrases
from remit.adapters.cli import attempts, gate, screen
from remit.adapters.cli.frame import Call, at_option, group
from remit.adapters.cli.inputs import Choice, read_text, text_argument
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.feedback import messages
from remit.domain.feedback.state import TrackedFeedback
from remit.domain.missions.letters import Candidate, Letter, Phase
from remit.domain.wording import counted
from remit.service.ports.log import At

if TYPE_CHECKING:
    from remit.service.missions.commands import Posted
    from remit.service.queries.mission import MissionView


@group()
def mission() -> None:
    """Open a piece of work, post its letters, and gate it or have a runner do it."""


@mission.command("open")
@click.argument("title")
@click.option("--block", metavar="B", help="Default: it follows from the packet or title, and then from the diff.")
@click.option("--delegation", metavar="ID", help="The delegation that this work carries out.")
@click.option("--task", metavar="FILE", help="The full brief, for whoever does it. `-` reads standard input.")
@click.option("--after", metavar="ID", multiple=True, help="A mission whose work this one builds on.")
def open_(
    call: Call, title: str, block: str | None, delegation: str | None, task: str | None, after: tuple[str, ...]
) -> None:
    """Open a mission. A branch that has an open one goes on with it."""
    from remit.service.missions import commands

    title, brief = text_argument(title, "title"), None if task is None else read_text(call.caller.cwd, task, "brief")
    opened = commands.open_mission(call.app, call.caller, title, block, delegation, brief, after)
    call.answer(opened, _render_posted)


@mission.command()
@click.argument("mission_id", metavar="[ID]", required=False)
@click.option("--phase", type=Choice(Phase))
@click.option("--prev", metavar="LETTER", help="The letter that this one follows. Default: the current head.")
@click.option("--note", metavar="TEXT")
@click.option("--file", metavar="F", help="A whole letter in the m1nd-mission-letter-v0 form.")
def post(
    call: Call, mission_id: str | None, phase: Phase | None, prev: str | None, note: str | None, file: str | None
) -> None:
    """Post the next letter of a mission."""
    from remit.service.missions import commands

    if file is not None and (mission_id, phase, prev, note) == (None,) * 4:
        from remit.service.missions.import_letter import post_foreign  # Only this form needs pydantic.

        posted = post_foreign(call.app, call.caller, read_text(call.caller.cwd, file, "letter"))
    elif file is None and mission_id is not None and phase is not None:
        posted = commands.post(call.app, call.caller, mission_id, phase, prev, note and text_argument(note, "note"))
    else:
        raise click.UsageError("Give ID and --phase, or --file alone.")
    call.answer(posted, _render_posted)


@mission.command()
@click.argument("mission_id", metavar="ID")
@click.option("--diff", is_flag=True, help="With the changed lines, and not only the files.")
@at_option
def show(call: Call, mission_id: str, diff: bool, at: At) -> None:
    """Show a mission with its commits, files, sub-agents and letters."""
    from remit.service.queries import mission as queries

    call.answer(queries.show(call.app, call.caller, mission_id, at, patches=diff), _render_mission)


@mission.command()
@click.argument("mission_id", metavar="ID")
def archive(call: Call, mission_id: str) -> None:
    """Take a mission off the board. An open one ends as cancelled."""
    from remit.service.missions import commands

    call.answer(commands.archive(call.app, call.caller, mission_id), lambda m: screen.say("Archived", m.mission_id))


for _command in (gate.gate, *attempts.COMMANDS):
    mission.add_command(_command)


def _render_posted(posted: "Posted") -> None:
    screen.say(Toned(posted.mission_id, Tone.NAME), f"is in {posted.phase}, at letter {posted.letter_id}.")
    if posted.deduped:
        screen.hint("That letter was already there.")
    if posted.existing:
        screen.hint("This branch already had this mission.")


def _render_mission(shown: "MissionView") -> None:
    from remit.adapters.cli.board import state_of
    from remit.adapters.cli.mission_work import render_work

    screen.heading(shown.title)
    receipt = shown.receipt
    facts = [
        ("mission", shown.mission_id),
        ("state", state_of(shown)),
        ("phase", shown.phase),
        ("as last seen", shown.unreadable),
        ("brain", shown.brain),
        ("opened", _opening(shown)),
        ("block", shown.block and f"{shown.block} ({shown.block_id})"),
        ("branch", shown.branch),
        ("plan", shown.plan_id),
        ("after", ", ".join(shown.after)),
        ("brief", shown.brief),
        ("delegation", shown.delegation_id),
        ("candidate", shown.candidate and _candidate(shown.candidate)),
        *attempts.warning_fields(shown.candidate, *shown.warnings, *(receipt.warnings if receipt else ())),
        *(("work kept in", folder) for folder in shown.kept),
        ("receipt", receipt and f"stamped by {receipt.origin} at {receipt.at}. {phrases.whereabouts(receipt)}"),
        ("carries", ", ".join(f"{each.mission_id} ({each.footing})" for each in shown.carries)),
        ("landing", shown.landing and phrases.queue_step(shown.landing)),
        ("pull request", (asked := shown.pull_request) and f"{phrases.pull_request_line(asked)} {asked.url or ''}"),
        ("judge", shown.opinion and f"{shown.opinion.judge}: {shown.opinion.decision}. {shown.opinion.gist}"),
        ("gate", shown.gate and phrases.gate_progress(shown.gate)),
        ("waits", shown.waits and phrases.wait(shown.waits)),
        ("question", shown.question),
        ("last words", shown.last_words),
        ("runs", ", ".join(shown.run_ids)),
        ("cost", (cost := shown.cost or shown.usage) and str(cost)),
        *(("lesson", lesson.text) for lesson in (shown.distillate.lessons if shown.distillate else ())),
    ]
    screen.fields((label, value) for label, value in facts if value)
    render_work(shown)
    screen.say()
    screen.table(
        ("Letter", "Time", "Phase", "By", "Says"),
        [(x.letter_id, x.at, x.phase, x.author or x.runner_id or "", _letter_text(x)) for x in shown.letters],
    )
    if shown.feedback:
        _render_feedback(shown.feedback)


def _opening(shown: "MissionView") -> str:
    """Say how a mission began. Its origin is `agent` for whoever ran a command, a person too."""
    ways = {"hook": "by a hook", "immune": "for a report", "letter": "by a posted letter", "retry": "as a retry"}
    return ways.get(shown.origin) or f"by {shown.opened_by or 'a command'}"


def _render_feedback(history: list[TrackedFeedback]) -> None:
    """Print the newest piece in full, and the owner's words of each."""
    for each in history:
        if each.kind.is_the_owners or each is history[-1]:
            screen.say()
            screen.say(Toned(messages.headline(each), Tone.NAME), phrases.delivery(each))
            for lead, text in messages.parts_of(each):
                screen.hint(lead)
                screen.say(indent(text, "  "))


def _candidate(candidate: Candidate) -> str:
    red_first = f"; red first: {candidate.red_first}" if candidate.red_first else ""
    files = counted(len(candidate.paths) + candidate.unlisted, "file")
    said = f"{candidate.commit[:12]}, {files}; `{candidate.command}` green{red_first}"
    return f"{said}. {phrases.GATE_ONLY_REPORTED}" if candidate.reported else said


def _letter_text(letter: Letter) -> str:
    verdict = f"{letter.verdict.decision}: {letter.verdict.gist}" if letter.verdict else ""
    ran = phrases.gate_exit(letter.gate) if letter.gate else ""
    return "; ".join(filter(None, (letter.reason, verdict, ran, letter.note)))
