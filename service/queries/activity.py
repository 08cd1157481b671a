"""The story of a day: a line for each piece of work."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice

from remit.domain.activity.fates import PieceFate, carrier, fate_of
from remit.domain.activity.filters import Filters, Paths, names_any
from remit.domain.activity.pieces import Kind, Piece
from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller, top_level_name
from remit.domain.delegation.grades import Outcome, Verdict
from remit.domain.delegation.state import DelegationStatus
from remit.domain.instants import Instant
from remit.domain.missions.state import Mission
from remit.domain.usage.events import Spend
from remit.domain.usage.sums import Sum
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.delegations import Delegations
from remit.projections.mission_commits import MissionCommits
from remit.projections.spending import Spending
from remit.projections.work import Work
from remit.service.activity.costs import spends_by_piece
from remit.service.activity.paths import paths_meant
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.ports.log import At
from remit.service.presences import is_dead, live
from remit.service.queries.mission_states import MissionStates, reading_states
from remit.service.usage.reading import catch_up

USUAL_LIMIT = 50
"""Where no start is given."""
WORKING, OPEN, INTERRUPTED = "working", "open", "interrupted"


class WorkLine(Value, frozen=True, kw_only=True):
    """One piece of work. All that is None is unknown, or has not happened."""

    kind: Kind
    brain: str | None
    agent: str | None
    parent: str | None
    program: str | None
    session: str | None
    models: tuple[str, ...]
    prompt: str | None
    started_at: Instant
    last_at: Instant
    files: tuple[str, ...]
    file_count: int
    branch: str | None
    status: str | None
    """How it ended, or that it goes on."""
    outcome: Outcome | None
    verdict: Verdict | None
    fate: PieceFate | None
    cost_usd: float | None
    usage: Sum | None
    """Its own, without that of its sub-agents or peers."""
    delegation_id: str | None
    run_id: str | None


class Activity(Value, frozen=True):
    work: list[WorkLine]
    """In the order in which it began."""
    total: Sum | None
    more: bool
    """Whether earlier work matches too."""
    since: Instant | None
    until: Instant | None
    now: Instant
    excluded_count: int


def activity(
    app: App, caller: Caller, filters: Filters, limit: int | None = None, at: At = None, *, all_brains: bool = False
) -> Activity:
    """The work of the caller's brain or, from outside any repository, of all that are not isolated."""
    if at is None:
        with app.log.read() as view:
            seen = sight(app, view, caller)
        catch_up(app, seen)
    with reading_states(app, at, thorough=False) as states:
        view, seen = states.view, sight(app, states.view, caller)
        paths = None if filters.path is None else paths_meant(app, view, caller, filters.path)
        asked: list[str | None] = [*(each.brain_id for each in view.present.of(Brains).all()), None]
        if paths and paths.brain_id is not None:
            asked = [paths.brain_id]
        elif app.places.locate(caller.cwd) and not all_brains:
            asked = [seen.own or ""]
        return activity_in(states, seen, asked, filters, paths, limit or (None if filters.since else USUAL_LIMIT))


def activity_in(
    states: MissionStates,
    seen: Sight,
    brain_ids: Collection[str | None],
    filters: Filters,
    paths: Paths | None,
    limit: int | None,
) -> Activity:
    """The work of these brains, where None stands for the runs that were in no repository."""
    shown = {each for each in brain_ids if seen.sees(each or "")}
    story = _Story(states, seen, shown)
    found = list(islice(story.matching(filters, paths), limit and limit + 1))
    lines, total = story.told(found[:limit][::-1])
    hidden = {each for each in brain_ids if each not in shown}
    excluded = sum(brain.brain_id in hidden for brain in states.view.present.of(Brains).listed())
    return Activity(lines, total, len(found) > len(lines), filters.since, filters.until, states.view.now, excluded)


class _Story:
    def __init__(self, states: MissionStates, seen: Sight, brain_ids: Collection[str | None]) -> None:
        self._states, self._view, self._seen, self._brain_ids = states, states.view, seen, brain_ids
        self._work = states.view.of(Work)
        self._brains = {brain.brain_id: brain for brain in states.view.present.of(Brains).all()}

    def matching(self, filters: Filters, paths: Paths | None) -> Iterator[Piece]:
        """The pieces in sight that the filters let through, the newest first."""
        since, until = filters.since, filters.until
        found: Iterable[Piece | None] = self._work.during(since, until)
        if paths and not since:
            found = map(self._work.pieces.get, sorted(self._touching(paths), reverse=True))
        for piece in filter(None, found):
            who = (piece.agent, piece.parent, piece.program, piece.runner, piece.session)
            if piece.awaits_subagent or (filters.by and not names_any(filters.by, *who)):
                continue
            if (until and piece.started_at >= until) or (since and self._last_at(piece) < since):
                continue
            if self._is_shown(piece) and (not (paths and since) or self._work.has_touched(piece, paths)):
                yield piece

    def told(self, pieces: list[Piece]) -> tuple[list[WorkLine], Sum | None]:
        near = {piece.piece_id: self._missions_near(piece) for piece in pieces}
        board, names = self._view.of(Board), dict.fromkeys(name for each in near.values() for name in each)
        in_sight = [board[name] for name in names if self._shows_mission(name)]
        missions = {each.mission_id: each for each in self._states.current(in_sight)}
        carriers = {piece_id: [missions[x] for x in each if x in missions] for piece_id, each in near.items()}
        spends = spends_by_piece(self._view, pieces)
        lines = [self._line(piece, carriers[piece.piece_id], spends[piece.piece_id]) for piece in pieces]
        return lines, self._sum([spend for each in spends.values() for spend in each])

    def _sum(self, spends: list[Spend]) -> Sum | None:
        return Sum.of(spends, self._view.of(Spending).is_live) if spends else None

    def _line(self, piece: Piece, near: list[Mission], spends: list[Spend]) -> WorkLine:
        usage = self._sum(spends)
        models = tuple(dict.fromkeys(filter(None, (each.model for each in spends))))
        mission, fate = near[0] if near and piece.mission_id else carrier(piece, near), None
        if mission:
            fate = fate_of(piece, mission, self._states.state(mission), self._view.events(mission.mission_id))
        brain = self._brains.get(self._brain_of(piece) or "")
        return WorkLine(
            kind=piece.kind,
            brain=brain.name if brain else None,
            agent=piece.agent,
            parent=piece.parent,
            program=piece.program or next(filter(None, (each.program for each in spends)), None),
            session=piece.session,
            models=piece.models or models or self._model_of(piece),
            prompt=piece.prompt,
            started_at=piece.started_at,
            last_at=self._last_at(piece),
            files=piece.files,
            file_count=piece.file_count,
            branch=piece.branch,
            status=piece.ending or self._standing(piece),
            outcome=piece.outcome,
            verdict=piece.verdict,
            fate=fate,
            cost_usd=usage.cost_usd if usage else None,
            usage=usage,
            delegation_id=piece.delegation_id,
            run_id=piece.run_id,
        )

    def _touching(self, paths: Paths) -> set[str]:
        families = {self._brains[each].family for each in self._brain_ids if each in self._brains}
        brain_ids = (name for name, brain in self._brains.items() if brain.family in families)
        return set[str]().union(*(self._work.touching(name, each) for name in brain_ids for each in paths.patterns))

    def _is_shown(self, piece: Piece) -> bool:
        if self._brain_of(piece) not in self._brain_ids or not self._seen.shows(piece.mission_id, piece.delegation_id):
            return False
        if piece.run_id and self._seen.withheld:
            from remit.projections.runs import Runs  # Most homes isolate nothing.

            runs = self._view.of(Runs)
            return runs.shows(self._seen, runs[piece.run_id])
        return True

    def _brain_of(self, piece: Piece) -> str | None:
        """Work goes with its clone when a brain comes apart, in a view of the past too."""
        own, present = self._brains.get(piece.brain_id or ""), self._view.present
        if own is None or not (relatives := present.of(Brains).relatives(own)):
            return piece.brain_id
        if piece.clone_id:
            holders = (each for each in relatives if any(x.clone_id == piece.clone_id for x in each.clones))
            return next(holders, own).brain_id
        if piece.mission_id:
            return present.of(Board)[piece.mission_id].brain_id
        return present.of(Delegations).rows[piece.delegation_id].brain_id if piece.delegation_id else own.brain_id

    def _shows_mission(self, mission_id: str) -> bool:
        return self._seen.shows(mission_id) and self._seen.sees(self._view.of(Board)[mission_id].brain_id)

    def _missions_near(self, piece: Piece) -> list[str]:
        if piece.mission_id:
            return [piece.mission_id]
        if not (piece.file_count and piece.brain_id):
            return []
        agent = (piece.parent if piece.kind is Kind.DELEGATION else piece.agent) or ""
        began = piece.changed_at or piece.started_at
        on_branch = self._view.of(MissionCommits).around(piece.brain_id, piece.branch, began) if piece.branch else []
        return on_branch or self._work.on_target(piece.brain_id, top_level_name(agent), began)

    def _model_of(self, piece: Piece) -> tuple[str, ...]:
        """The model of one that has yet to edit or stop."""
        seen = self._work.doing(piece.brain_id or "", piece.agent or "", piece.last_at).seen
        return (seen.model,) if seen and seen.model and seen.session_id == piece.session_id else ()

    def _last_at(self, piece: Piece) -> Instant:
        return self._view.now if self._is_at_work(piece) else piece.last_at

    def _standing(self, piece: Piece) -> str | None:
        """How a piece with no end stands. Of an agent that fell silent, nothing is known."""
        if piece.kind is Kind.DELEGATION and piece.delegation_id:
            status = self._view.of(Delegations).rows[piece.delegation_id].status_at(self._view.now)
            return OPEN if status is DelegationStatus.LIVE else status.value
        if self._is_at_work(piece):
            return WORKING
        return INTERRUPTED if piece.run_id else None

    def _is_at_work(self, piece: Piece) -> bool:
        if piece.ending or piece.run_id or piece.kind is Kind.DELEGATION:
            return piece.ending is None and piece.run_id is not None and not self._has_died(piece.run_id)
        return self._busy_since.get((piece.brain_id, piece.agent), "~") <= piece.last_at

    def _has_died(self, run_id: str) -> bool:
        from remit.projections.runs import Runs  # Most work is no run that goes on.

        return is_dead(self._states.app, self._view, self._view.of(Runs)[run_id].process)

    @cached_property
    def _busy_since(self) -> dict[tuple[str | None, str | None], Instant]:
        return {(x.brain_id, x.agent_id): x.since for x in live(self._states.app, self._view) if x.busy}
