"""`remit board`."""

from collections.abc import Sequence

import click

from remit.adapters.cli import screen
from remit.adapters.cli.delegations import render_delegations
from remit.adapters.cli.frame import Call, at_option, command
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.instants import Instant
from remit.domain.wording import ago, counted
from remit.service.ports.log import At
from remit.service.queries import board as queries
from remit.service.queries.mission_states import MissionSummary


@command()
@click.option("--all-brains", is_flag=True, help="Every brain that is not isolated from this one.")
@click.option("--limit", type=click.IntRange(1, 10**9), default=queries.GROUP_LIMIT, help="Missions of each kind.")
@at_option
def board(call: Call, all_brains: bool, limit: int, at: At) -> None:
    """Show the missions and delegations, and how many candidates wait."""
    call.answer(queries.board(call.app, call.caller, all_brains=all_brains, limit=limit, at=at), _render)


def state_of(mission: MissionSummary) -> Toned:
    marks = filter(None, (mission.reason, "synthetic" if mission.synthetic else None))
    return Toned(" ".join((mission.state, *(f"({mark})" for mark in marks))), screen.toned(mission.state).tone)


def render_missions(missions: Sequence[MissionSummary], now: Instant) -> None:
    screen.table(
        ("Mission", "Brain", "State", "Updated", "Title"),
        [
            (Toned(m.mission_id, Tone.NAME), m.brain, state_of(m), ago(m.active_at, now), marked_title(m))
            for m in missions
        ],
    )


def marked_title(mission: MissionSummary) -> str:
    return f"{mission.title} ({', '.join(marks)})" if (marks := _marks_of(mission)) else mission.title


def _marks_of(mission: MissionSummary) -> list[str]:
    """Say in a few words where its work is, what its candidate warns of, and where work was kept."""
    warnings = mission.candidate.warnings if mission.candidate else ()
    kinds = dict.fromkeys(each.kind for each in warnings if not each.is_note)
    marks = [f"already in {mission.work.merged_into}"] if mission.state == "merged" and mission.work else []
    marks += ["sent back"] if mission.was_sent_back else []
    marks += ["may be merged"] if mission.is_in_doubt else []
    marks += [asked.url] if mission.in_review and (asked := mission.pull_request) and asked.url else []
    marks += [f"warns: {', '.join(kinds)}"] if kinds else []
    marks += ["as last seen: git could not be read"] if mission.unreadable else []
    return [*marks, *(f"work kept in {folder}" for folder in mission.kept)]


def _render(shown: queries.BoardView) -> None:
    if shown.bell:
        noun = "mission" if any(each.question for each in shown.missions) else "candidate"
        screen.say(Toned(f"{counted(shown.bell, noun)} waiting for the owner.", Tone.WARN), "See `remit hall`.")
    if not shown.missions:
        screen.hint("No missions. Open one with `remit mission open TITLE`.")
    render_missions(shown.missions, shown.now)
    if shown.delegations:
        screen.say()
        render_delegations(shown.delegations, shown.now)
    left_out = f" {counted(shown.left_out, 'older mission')} left out." if shown.left_out else ""
    screen.hint(f"{shown.archived:,} archived.{left_out}")
    for line in shown.non_claims:
        screen.say(Toned(line, Tone.WARN))
    screen.excluded(shown.excluded_count)
