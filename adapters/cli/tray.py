"""`remit tray`, which is also `remit` alone."""

from collections.abc import Sized

from remit.adapters.cli import screen
from remit.adapters.cli.board import render_missions
from remit.adapters.cli.delegations import render_delegations
from remit.adapters.cli.frame import Call, at_option, command
from remit.adapters.cli.presence import render_roster
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.limits import clip
from remit.domain.wording import ago, counted, dollars
from remit.service.ports.log import At
from remit.service.queries import tray as trays
from remit.service.queries.board import MissionSummary
from remit.service.queries.runner_work import Spend
from remit.service.queries.tray import Tray


@command()
@at_option
def tray(call: Call, at: At) -> None:
    """Show what waits, what went wrong, who is working and the day's spend, over all brains."""
    call.answer(trays.tray(call.app, call.caller, at), _render)


def _render(shown: Tray) -> None:
    if not shown.brains and not shown.excluded_count:
        screen.say("Remit knows no repository yet.")
        screen.hint("Try `remit demo`, or run `remit install claude` in one. `remit --help` lists the commands.")
        return
    if shown.paused:
        screen.say(Toned("Remit is paused.", Tone.WARN), "`remit resume` starts it again.")
    _render_waiting(shown)
    if _begin("Waiting for a runner", shown.held):
        rows = [
            (Toned(h.mission_id, Tone.NAME), clip(h.title, 50), Toned(h.wait.code, Tone.WARN), h.wait.message)
            for h in shown.held or ()
        ]
        screen.table((), rows)
    if _begin("Recurred after a fix", shown.recurrences):
        screen.table((), [(Toned(r.report_id, Tone.NAME), r.brain, r.title) for r in shown.recurrences or ()])
    if _begin("Failed", shown.failed, shown.failures):
        render_missions(shown.failed or (), shown.now)
    if _begin("Badly graded", shown.badly_graded):
        render_delegations(shown.badly_graded or (), shown.now)
    if _begin("Working", shown.presences):
        render_roster(shown.presences or (), shown.collisions or (), shown.collisions_left_out or 0, shown.brains)
    screen.say()
    screen.say(*(["No agent is working."] if shown.presences == [] else []), _spend(shown.spend))
    for line in shown.non_claims:
        screen.say(Toned(line, Tone.WARN))
    screen.excluded(shown.excluded_count)


def _render_waiting(shown: Tray) -> None:
    if shown.bell == 0:
        screen.say(Toned("No candidate waits for you.", Tone.GOOD))
    if not shown.waiting:
        return
    screen.heading(f"{counted(shown.bell or len(shown.waiting), 'candidate')} waiting: land in `remit hall`")
    screen.table(
        ("Mission", "Brain", "Gated", "Title"),
        [(Toned(c.mission_id, Tone.NAME), c.brain, ago(c.updated_at, shown.now), _title(c)) for c in shown.waiting],
    )
    if shown.bell and shown.bell > len(shown.waiting):
        screen.hint(f"{counted(shown.bell - len(shown.waiting), 'newer candidate')} left out.")


def _title(card: MissionSummary) -> str:
    """With what the owner should know before trusting it."""
    marks = ["synthetic"] if card.synthetic else []
    if card.candidate and card.candidate.reported:
        marks.append("gate only reported")
    if card.candidate and card.candidate.red_first:
        marks.append(f"red first: {card.candidate.red_first}")
    return f"{card.title} ({', '.join(marks)})" if marks else card.title


def _begin(title: str, items: Sized | None, total: int | None = None) -> bool:
    """Head a section, unless it has nothing to say."""
    if items:
        screen.say()
        screen.heading(f"{title} (the latest {len(items)} of {total:,})" if total and total > len(items) else title)
    return bool(items)


def _spend(spend: Spend | None) -> str:
    if spend is None:
        return "Today's spend is unknown."
    if not spend.runs:
        return "No runner has run today."
    unpriced = f", and {counted(spend.unpriced_runs, 'run')} of unknown cost" if spend.unpriced_runs else ""
    cost = "unknown" if spend.cost_usd is None else dollars(spend.cost_usd) + unpriced
    automatic = f"{dollars(spend.automatic_usd)} of {dollars(spend.ceiling_usd)}"
    return f"Today: {counted(spend.runs, 'run')}, cost {cost}. Against the ceiling: {automatic}."
