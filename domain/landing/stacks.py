"""Stacks: a candidate lands only with or after every mission whose commits it carries."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum

from remit.domain.callers import top_level_name
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value


class Footing(StrEnum):
    """How the commits that a candidate carries stand with the mission that made them."""

    ARRIVED = "arrived"
    """Their change is in the target, as other commits: it was squashed or rebased."""
    STAMPED = "stamped"
    """The owner accepted them and the target lacks them, so they land with the candidate."""
    UNGATED = "ungated"
    """A hook opened that mission, as for a sub-agent, and it never had a candidate. They land as part of this one."""
    WAITING = "waiting"
    """They are part of that mission's waiting candidate."""
    UNFINISHED = "unfinished"
    """That mission has no candidate now, as after a send-back."""
    REPLACED = "replaced"
    """That mission has gone on without them."""
    FAILED = "failed"


class Predecessor(Value, frozen=True):
    """Another mission, of which a candidate carries commits that the target lacks."""

    mission: Mission
    commit: str
    """The newest of them."""
    footing: Footing

    @property
    def is_settled(self) -> bool:
        """Whether the candidate need not wait for it."""
        return self.footing in (Footing.ARRIVED, Footing.STAMPED, Footing.UNGATED)

    @property
    def deserves_a_look(self) -> bool:
        """Whether it is ungated work that is no sub-agent's. A sub-agent's is made to be merged by another."""
        agent = self.mission.opened_by or ""
        return self.footing is Footing.UNGATED and top_level_name(agent) == agent


def footing_of(mission: Mission, *, arrived: bool, kept: bool, offered: bool) -> Footing:
    """Class carried commits. They are `kept` if the mission's last candidate holds them, or rebased copies of them.

    A mission is held to be work of its own once someone has opened it, or it has `offered` a candidate.
    """
    if arrived:
        return Footing.ARRIVED
    is_open = not mission.phase.final or mission.reason is Reason.ABANDONED
    if mission.origin is Opener.HOOK and is_open and not offered:
        return Footing.UNGATED
    if mission.phase is Phase.FAILED:
        return Footing.FAILED
    if mission.candidate is None:
        return Footing.STAMPED if mission.phase is Phase.LANDED else Footing.UNFINISHED
    if not kept:
        return Footing.REPLACED
    return Footing.STAMPED if mission.phase is Phase.LANDED else Footing.WAITING


def left_on_no_branch(missions: Iterable[Mission]) -> dict[str, Mission]:
    """Give, by its newest commit, each hooked mission whose branch was deleted, as a sub-agent's is once merged."""
    hooked = (each for each in missions if each.origin is Opener.HOOK and each.branch and not each.candidate)
    return {each.work.commit: each for each in hooked if each.work and each.work.commit and each.work.is_gone}


def without_taken_up(own: Mission, carried: Sequence[Predecessor]) -> list[Predecessor]:
    """Leave out each ended mission that a later one of the stack took up, on its branch or as its retry."""
    stack = [own, *(each.mission for each in carried)]

    def is_taken_up(ended: Mission) -> bool:
        later = (each for each in stack if each.opened_at > ended.opened_at or each is own)
        return any(
            each.retry_of == ended.mission_id or (ended.branch and each.branch == ended.branch) for each in later
        )

    return [each for each in carried if each.is_settled or not (each.mission.phase.final and is_taken_up(each.mission))]


def in_landing_order(missions: Iterable[Mission], carried: Mapping[str, Sequence[Predecessor]]) -> list[Mission]:
    """Order missions by how long they have waited, but each after those that it carries."""
    waiting = {each.mission_id: each for each in sorted(missions, key=lambda each: each.updated_at)}
    ordered: list[Mission] = []
    while waiting:
        free = (name for name in waiting if not any(p.mission.mission_id in waiting for p in carried.get(name, ())))
        ordered.append(waiting.pop(next(free, next(iter(waiting)))))
    return ordered


def commits_in(mission: Mission, carried: Iterable[Predecessor], ahead: Collection[str] = ()) -> tuple[str, ...]:
    """List the commits under a candidate whose change is there already: in the target, or with the missions `ahead`."""
    held = [each.commit for each in carried if each.footing is Footing.ARRIVED or each.mission.mission_id in ahead]
    base = mission.candidate.base if mission.candidate else None
    return tuple(dict.fromkeys([*held, base] if base and mission.work and mission.work.squashed == base else held))


def hindrance(carried: Iterable[Predecessor], landing: Collection[str] = ()) -> Refusal | None:
    """Say why a candidate cannot land in a batch with the missions that are `landing`, if it cannot."""
    for each in carried:
        name = each.mission.mission_id
        if each.is_settled or (each.footing is Footing.WAITING and name in landing):
            continue
        ended = "was rejected" if each.mission.reason is Reason.REJECTED else "has failed"
        cause, next_move = {
            Footing.WAITING: ("is not landing with it", "Land the two together, or that one first."),
            Footing.UNFINISHED: ("has no candidate now", "Have that mission gated, and land the two together."),
            Footing.REPLACED: ("has replaced them", "Send it back to be rebased on that mission's newest work."),
            Footing.FAILED: (ended, "Send it back to be rebased without them, or reject it."),
        }[each.footing]
        return Refusal(Code.PREDECESSOR_PENDING, f"It carries commits of {name}, which {cause}.", next_move, after=name)
    return None
