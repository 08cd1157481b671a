"""What was spent, in rows of one kind, and beside each what came of it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, astuple, replace

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.usage.events import Spend
from remit.domain.usage.outcomes import MissionFate, Outcomes
from remit.domain.usage.sums import Sum
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.fates import Fates
from remit.projections.spending import Spending
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import At, View
from remit.service.usage.reading import catch_up


class Grouping(StrEnum):
    AGENT = "agent"
    MODEL = "model"
    PROGRAM = "program"
    BRAIN = "brain"
    MISSION = "mission"
    DAY = "day"


class CostQuestion(Value, frozen=True):
    by: Grouping = Grouping.AGENT
    since: Instant | None = None
    until: Instant | None = None


class CostRow(Sum, frozen=True, kw_only=True):
    """Its `key` is None for what has no such thing, or none that is known. It stands under the grouping's name too."""

    key: str | None
    agent: str | UnsetType | None = UNSET
    model: str | UnsetType | None = UNSET
    program: str | UnsetType | None = UNSET
    brain: str | UnsetType | None = UNSET
    mission: str | UnsetType | None = UNSET
    day: str | UnsetType | None = UNSET
    title: str | UnsetType = UNSET
    """A mission's."""
    models: tuple[str, ...]
    outcomes: Outcomes | None
    """Of the missions that it worked on. A day has none, since work lands on another."""


class CostReport(CostQuestion, frozen=True, kw_only=True):
    rows: list[CostRow]
    total: Sum
    excluded_count: int


def cost(app: App, caller: Caller, question: CostQuestion, at: At = None) -> CostReport:
    with app.log.read() as view:
        seen = sight_by_id(app, view, caller)
    return cost_for(app, seen, question, at)


def cost_for(app: App, seen: Sight, question: CostQuestion, at: At = None) -> CostReport:
    """Add up what is in sight. For the present, transcripts and git are first asked what is new."""
    if at is None:
        catch_up(app, seen)
    with app.log.read(at) as view:
        spends, head = _in_sight(view, seen, question), view.head
        missions = {each.mission_id for each in spends if each.mission_id and question.by is not Grouping.DAY}
        if at is not None or not missions:
            return _report(view, seen, question, spends)
    from remit.service.usage.fates import follow_fates

    follow_fates(app, missions)
    with app.log.read() as view:
        return _report(view, seen, question, spends if view.head == head else _in_sight(view, seen, question))


def _in_sight(view: View, seen: Sight, question: CostQuestion) -> list[Spend]:
    """What a mission spent is withheld with the mission, also once that has moved to a brain out of sight."""
    brains = [each.brain_id for each in view.of(Brains).all() if seen.sees(each.brain_id)]
    places = [*brains, None] if seen.own is None or seen.sees("") else brains
    spends = [each for place in places for each in view.of(Spending).between(place, question.since, question.until)]
    if seen.owner or not seen.isolated:
        return spends
    from remit.projections.board import Board

    board, missions = view.present.of(Board), {each.mission_id for each in spends if each.mission_id}
    withheld = {name for name in missions if not (seen.shows(name) and seen.open_to(board[name].brain_id))}
    return [each for each in spends if each.mission_id not in withheld]


def _report(view: View, seen: Sight, question: CostQuestion, spends: Sequence[Spend]) -> CostReport:
    brains, by, is_live = view.of(Brains).all(), question.by, view.of(Spending).is_live
    key_of = _keys({each.brain_id: each.name for each in brains})[by]
    groups: dict[str | None, list[Spend]] = {}
    for spend in spends:
        groups.setdefault(key_of(spend), []).append(spend)
    fates = {name: view.of(Fates)[name] for name in {each.mission_id for each in spends} if name}
    rows = [_row(by, key, group, fates, is_live) for key, group in groups.items()]
    if by is Grouping.MISSION:
        from remit.projections.board import Board

        rows = [replace(row, title=view.of(Board)[row.key].title) if row.key else row for row in rows]
    rows.sort(key=lambda row: (0 if by is Grouping.DAY else -(row.cost_usd or 0), row.key or ""))
    excluded = sum(not (each.rejoined or seen.sees(each.brain_id)) for each in brains)
    return CostReport(**asdict(question), rows=rows, total=Sum.of(spends, is_live), excluded_count=excluded)


def _keys(brain_names: Mapping[str, str]) -> dict[Grouping, Callable[[Spend], str | None]]:
    return {
        Grouping.AGENT: lambda spend: spend.agent,
        Grouping.MODEL: lambda spend: spend.model,
        Grouping.PROGRAM: lambda spend: spend.program,
        Grouping.BRAIN: lambda spend: brain_names.get(spend.brain_id or ""),
        Grouping.MISSION: lambda spend: spend.mission_id,
        Grouping.DAY: lambda spend: datetime.fromisoformat(spend.at).astimezone().date().isoformat(),
    }


def _row(
    by: Grouping,
    key: str | None,
    spends: Sequence[Spend],
    fates: Mapping[str, MissionFate],
    is_live: Callable[[str], bool],
) -> CostRow:
    outcomes = None if by is Grouping.DAY else _outcomes(by, spends, fates)
    models = tuple(sorted({each.model for each in spends if each.model}))
    row = CostRow(*astuple(Sum.of(spends, is_live)), key=key, models=models, outcomes=outcomes)
    return replace(row, **{by.value: key})


def _outcomes(by: Grouping, spends: Sequence[Spend], fates: Mapping[str, MissionFate]) -> Outcomes | None:
    """One that only reads is paid for a mission, and gets neither credit nor blame for it."""
    work = [each for each in spends if each.mission_id and (by is Grouping.MISSION or not each.reads_only)]
    if not work:
        return None
    paid, worked_on = Sum.of(work), [fates[name] for name in {each.mission_id for each in work} if name]
    return Outcomes.of(worked_on, paid.cost_usd if paid.is_whole else None)
