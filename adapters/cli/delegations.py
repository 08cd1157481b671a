"""`remit delegations`, `remit replay` and `remit calibration`."""

from collections.abc import Sequence

import click

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command
from remit.adapters.cli.grades import render_grade
from remit.adapters.cli.screen import Tone, Toned, toned
from remit.domain.delegation.calibration import CALIBRATED_FROM, Calibration, Metrics
from remit.domain.delegation.replay import Difference, Replay
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.wording import ago, counted, percent
from remit.service.ports.log import At
from remit.service.queries import delegations as queries

MAX_GRADED_SHOWN = 30


@command()
@at_option
def delegations(call: Call, at: At) -> None:
    """List delegations: live, graded or expired."""
    call.answer(queries.list_delegations(call.app, call.caller, at), _render_list)


@command(beats=False)
@click.argument("delegation_id", metavar="[ID]", required=False)
@click.option("--all", "everything", is_flag=True, help="Grade every delegation again, and count those that differ.")
@at_option
def replay(call: Call, delegation_id: str | None, everything: bool, at: At) -> None:
    """Show why a diff got its grade, from events alone."""
    if everything == (delegation_id is not None):
        raise click.UsageError("Give an ID or --all.")
    if delegation_id is None:
        call.answer(queries.replay_all(call.app, call.caller, at), _render_all)
    else:
        call.answer(queries.replay_one(call.app, call.caller, delegation_id, at), _render_replay)


@command()
@at_option
def calibration(call: Call, at: At) -> None:
    """Show how well packets have predicted the real changes."""
    call.answer(queries.calibration(call.app, call.caller, at), _render_calibration)


def render_delegations(rows: Sequence[queries.Listed], now: Instant) -> None:
    several = len({row.brain_id for row in rows}) > 1
    screen.table(
        ("Delegation", "Status", "Verdict", "Outcome", "Made", "Task"),
        [
            (
                Toned(row.delegation_id, Tone.NAME),
                *(toned(word or "") for word in (row.status, row.verdict, row.outcome)),
                ago(row.created_at, now),
                clip(f"{row.brain}: {row.task}" if several else row.task, 80),
            )
            for row in rows
        ],
    )


def _render_list(listed: queries.DelegationList) -> None:
    every = listed.delegations
    if not every:
        screen.hint('No delegations yet. Start one with `remit delegate "the task"`.')
    shown = [row for row in every[:-MAX_GRADED_SHOWN] if row.status == "live"] + list(every[-MAX_GRADED_SHOWN:])
    render_delegations(shown, listed.now)
    if len(shown) < len(every):
        screen.hint(f"And {len(every) - len(shown):,} older, which --json lists.")
    screen.excluded(listed.excluded_count)


def _render_replay(replayed: Replay) -> None:
    screen.heading(f"The packet, as given at {replayed.packet.created_at}")
    screen.say("\n".join(f"  {line}".rstrip() for line in replayed.packet.prompt_markdown.split("\n")))
    if replayed.seen is None or replayed.recorded is None:
        screen.hint("It has not been debriefed.")
        return
    for each in replayed.amendments:
        screen.heading(f"The grade before the owner's correction at {each.at}")
        render_grade(replayed.delegation_id, each.earlier_grade, each.earlier_seen, (), ())
        screen.say()
        screen.say(Toned("Amended:", Tone.WARN), clip(each.reason, 2_000))
    screen.heading("The grade, as amended" if replayed.amendments else "The grade, as recorded")
    render_grade(replayed.delegation_id, replayed.recorded, replayed.seen, replayed.deviations, replayed.findings)
    screen.say()
    if replayed.differences:
        screen.heading("What today's rules make of it")
        screen.table(("What", "Recorded", "Today"), map(_difference, replayed.differences))
    else:
        screen.say(Toned("Today's rules give the same grade.", Tone.GOOD))


def _render_all(replayed: queries.ReplayOfAll) -> None:
    screen.say(f"Replayed {counted(replayed.replayed, 'delegation')}; {replayed.changed:,} would be graded otherwise.")
    rows = [(each.delegation_id, *_difference(found)) for each in replayed.changes for found in each.differences]
    screen.table(("Delegation", "What", "Recorded", "Today"), rows)


def _difference(difference: Difference) -> tuple[str, str, str]:
    return difference.path or difference.what, difference.recorded or "none", difference.today or "none"


def _render_calibration(result: Calibration) -> None:
    both: tuple[Metrics, ...] = (result, result.trusted)
    rows = [
        ("graded delegations", *(m.rows for m in both), ""),
        ("touched paths", *(m.counts.touched for m in both), ""),
        ("unpredicted", *(m.counts.unpredicted for m in both), ""),
        ("breaches", *(m.counts.breach for m in both), ""),
        (
            "scope_precision",
            *(percent(m.scope_precision) for m in both),
            "touched paths that were expected or in scope",
        ),
        ("miss_rate", *(percent(m.miss_rate) for m in both), "touched paths that were unpredicted"),
        ("anchor_precision", *(percent(m.anchor_precision) for m in both), "offered anchors that were touched"),
        ("dependents_honesty", *(percent(m.dependents_honesty) for m in both), "more failures after dependent contact"),
    ]
    screen.table(("", "All", "Trusted", ""), rows)
    screen.hint("Trusted leaves out unverified, overlapped, uncertain and empty rows.")
    if not result.trusted.calibrated:
        screen.hint(f"A ratio is unknown below {CALIBRATED_FROM} rows. `remit backtest` gives figures today.")
