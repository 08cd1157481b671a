"""Grading delegations again, by the installed rules or others. Nothing here appends, or needs the repository."""

import posixpath
from collections.abc import Iterable, Iterator

from msgspec.structs import asdict, astuple, replace

from remit.domain.activity.filters import names_any
from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.delegation.packet import MAX_PATTERNS
from remit.domain.delegation.path_rules import PathRules
from remit.domain.delegation.replay import Replay, ReplaySummary, replay, summarize_replays
from remit.domain.delegation.rule_reach import PatternUse, RuleReach
from remit.domain.delegation.state import Delegation, DelegationState
from remit.domain.instants import Instant
from remit.domain.limits import within
from remit.domain.secrets import admit, admit_required
from remit.domain.values import Value
from remit.projections.delegations import DelegationRow, Delegations
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.delegation.lookup import find_delegation, load_delegation
from remit.service.memory.isolation import screened
from remit.service.ports.log import At, View
from remit.service.queries.delegations import brains_in_view


class TypedRules(Value, frozen=True):
    """Patterns as a person gave them."""

    ignore: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    fence: tuple[str, ...] = ()


class ReplayFilter(Value, frozen=True):
    since: Instant | None = None
    """Of the debrief, even if the grade was amended later."""
    by: str | None = None

    def __post_init__(self) -> None:
        if self.by is not None:
            admit_required(self.by, "agent's name")


class RulesTried(Value, frozen=True):
    """The rules of a replay. With no pattern they are the installed ones."""

    patterns: tuple[PatternUse, ...]
    unsettled: tuple[str, ...]
    notes: tuple[str, ...]

    @classmethod
    def of(cls, reach: RuleReach) -> "RulesTried":
        return cls(reach.uses(), tuple(reach.unsettled), tuple(reach.notes()))


class ReplayOfOne(Replay, frozen=True, kw_only=True):
    rules: RulesTried


class ReplayOfAll(ReplaySummary, frozen=True):
    """Its lists have the last to be debriefed first."""

    rules: RulesTried
    since: Instant | None
    by: str | None
    excluded_count: int


def replay_one(app: App, caller: Caller, typed_id: str, typed: TypedRules, at: At = None) -> ReplayOfOne:
    rules = _rules_from_here(app, caller, typed)
    with app.log.read(at) as view:
        return replay_of(view, sight_by_id(app, view, caller), typed_id, rules)[1]


def replay_of(view: View, sight: Sight, typed_id: str, rules: PathRules) -> tuple[DelegationState, ReplayOfOne]:
    """A delegation and its replay, without the notes that the reader may no longer see."""
    delegation, reach = find_delegation(view, sight, typed_id), RuleReach(rules)
    [replayed] = _replays([delegation], rules, reach)
    replayed = replace(replayed, packet=screened(view, sight, delegation.packet))
    return delegation, ReplayOfOne(**asdict(replayed), rules=RulesTried.of(reach))


def replay_all(app: App, caller: Caller, typed: TypedRules, only: ReplayFilter, at: At = None) -> ReplayOfAll:
    rules = _rules_from_here(app, caller, typed)
    with app.log.read(at) as view:
        sight = sight_by_id(app, view, caller)
        brains, excluded = brains_in_view(app, view, caller, sight)
        return replace(replay_brains(view, sight, brains, rules, only), excluded_count=excluded)


def replay_brains(
    view: View, sight: Sight, brains: Iterable[Brain], rules: PathRules, only: ReplayFilter
) -> ReplayOfAll:
    """Replay the graded delegations of these brains. With `since`, it reads none that is much older."""
    rows = (row for brain in brains for row in _graded(view, brain, only) if sight.shows(row.delegation_id))
    last_first = sorted(rows, key=lambda row: row.debriefed_position or 0, reverse=True)
    delegations, reach = (load_delegation(view, row.delegation_id) for row in last_first), RuleReach(rules)
    summary = summarize_replays(_replays(delegations, rules, reach))
    return ReplayOfAll(**asdict(summary), rules=RulesTried.of(reach), since=only.since, by=only.by, excluded_count=0)


def rules_from_root(typed: TypedRules) -> PathRules:
    """Read patterns from the root of each repository, for a reader who stands in none."""
    return PathRules(*(tuple(posixpath.normpath(admit_required(p, "path")) for p in each) for each in astuple(typed)))


def _rules_from_here(app: App, caller: Caller, typed: TypedRules) -> PathRules:
    """Read patterns as `remit delegate` reads its fences."""
    given = sum(map(len, astuple(typed)))
    within("list of patterns", given, MAX_PATTERNS, "entries")
    if not given or (checkout := app.places.locate(caller.cwd)) is None:
        return rules_from_root(typed)

    def rooted(pattern: str) -> str:
        return app.places.repository_path(checkout, caller.cwd, admit(pattern, "path"))

    return PathRules(*(tuple(map(rooted, each)) for each in astuple(typed)))


def _graded(view: View, brain: Brain, only: ReplayFilter) -> Iterator[DelegationRow]:
    listed = view.of(Delegations)
    rows = listed.graded_since(brain.brain_id, only.since) if only.since else listed.graded_after(brain.brain_id)
    return (row for row in rows if only.by is None or names_any(only.by, row.subagent, row.agent))


def _replays(delegations: Iterable[Delegation], rules: PathRules, reach: RuleReach) -> Iterator[Replay]:
    for delegation in delegations:
        replayed = replay(delegation, rules) if rules.patterns else replay(delegation)
        reach.add(replayed)
        yield replayed
