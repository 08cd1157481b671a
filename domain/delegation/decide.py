"""Which events follow when a task is delegated, started, withdrawn, debriefed or gated."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from remit.domain.delegation.changes import Baseline
from remit.domain.delegation.events import Debriefed, Delegated, EvidenceAdded, Graded, Rebound, Withdrawn
from remit.domain.delegation.grades import Check, Grade, Seen
from remit.domain.delegation.grading import caveats_of, grade, outcome_of
from remit.domain.delegation.learned_paths import Learned, lesson_of, missed_paths, needed_paths, weight_of
from remit.domain.delegation.packet import LIFETIME_S, Packet
from remit.domain.delegation.read_only import is_read_only_kind
from remit.domain.delegation.recorded_paths import for_the_log
from remit.domain.delegation.state import Delegation, DelegationState, DelegationStatus
from remit.domain.instants import Instant, plus
from remit.domain.notes import ClaimKind
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

if TYPE_CHECKING:  # Its patterns take a while to compile, and delegating reads no message.
    from remit.domain.delegation.last_message import LastMessage

G = TypeVar("G", bound=Graded)

UNNAMED_GRADER = "grader"


class LeftClaim(Value, frozen=True):
    """A claim that a debrief leaves, before memory has given it an id."""

    text: str
    author: str | None
    kind: ClaimKind
    paths: tuple[str, ...]


def delegate(packet: Packet, baseline: Baseline, agent: str | None, mission_id: str | None, waits: bool) -> Delegated:
    """Give a packet out for four hours. One that waits for a worktree does not expire until it is rebound."""
    at = packet.created_at
    packet = replace(packet, expires_at=None if waits else plus(at, LIFETIME_S))
    return Delegated(packet.delegation_id, packet.binding.brain_id, packet, baseline, agent, mission_id, at=at)


def redate(draft: Delegated, at: Instant) -> Delegated:
    """Date a delegation at the moment when it is appended, since composing it took time."""
    expires_at = None if draft.packet.expires_at is None else plus(at, LIFETIME_S)
    return replace(draft, packet=replace(draft.packet, created_at=at, expires_at=expires_at), at=at)


def rebind(state: DelegationState, baseline: Baseline, at: Instant) -> Rebound:
    """Bind a delegation to the worktree in which its agent starts. The four hours start again."""
    require_ungraded(state)
    return Rebound(state.delegation_id, state.brain_id, baseline, plus(at, LIFETIME_S), at=at)


def withdraw(state: DelegationState, at: Instant) -> list[Withdrawn]:
    """Let a live delegation expire now. Any other is left as it is."""
    live = state.status_at(at) is DelegationStatus.LIVE
    return [Withdrawn(state.delegation_id, state.brain_id, at=at)] if live else []


def withdraw_unstarted(state: DelegationState, at: Instant) -> list[Withdrawn]:
    """Withdraw the packet of a mission that has ended, if it still waits for an agent: it would never expire."""
    return withdraw(state, at) if state.expires_at is None else []


def debrief(
    delegation: Delegation, seen: Seen, said: "LastMessage", subagent: str | None, grader: str | None, at: Instant
) -> Debriefed:
    """Grade the work, once. The event cites no claims until `cite_claims` has added them."""
    require_ungraded(delegation)
    seen = replace(seen, expired=delegation.expired(at), read_only=delegation.packet.read_only)
    return Debriefed(*graded_fields(delegation, seen, said, subagent or delegation.subagent, grader), at=at)


def graded_fields(
    delegation: Delegation, seen: Seen, said: "LastMessage", subagent: str | None, grader: str | None
) -> tuple[str, str, Seen, Grade, str | None, str | None, tuple[str, ...], tuple[str, ...], Learned]:
    """The fields that a debrief and an amendment share, in order."""
    seen = for_the_log(delegation.packet, replace(seen, read_only=seen.read_only or is_read_only_kind(subagent)))
    graded = grade(delegation.packet, seen)
    findings = tuple(dict.fromkeys(filter(None, map(str.strip, said.findings))))
    learned = Learned(taught=missed_paths(graded) if weight_of(graded.outcome, graded.caveats) else ())
    name, brain_id = delegation.delegation_id, delegation.brain_id
    return name, brain_id, seen, graded, subagent, grader, said.deviations, findings, learned


def claims_left(packet: Packet, event: Graded) -> list[LeftClaim]:
    """The findings, under the sub-agent's name, and the lesson of any unpredicted paths, under the grader's."""
    about = needed_paths(event.grade) or packet.expected_change
    claims = [LeftClaim(finding, event.subagent, ClaimKind.CODE, about) for finding in event.findings]
    if lesson := lesson_of(packet.task, event.grade):
        # It is needed by the next task that expects the same files, and so would miss the same ones.
        claims.append(LeftClaim(lesson, event.grader or UNNAMED_GRADER, ClaimKind.PROCESS, packet.expected_change))
    return claims


def cite_claims(event: G, claim_ids: Mapping[LeftClaim, str]) -> G:
    """Add to a debrief the ids under which its claims were stored."""
    findings = dict.fromkeys(name for claim, name in claim_ids.items() if claim.kind is ClaimKind.CODE)
    lesson = next((name for claim, name in claim_ids.items() if claim.kind is ClaimKind.PROCESS), None)
    return replace(event, learned=Learned(tuple(findings), lesson, event.learned.taught))


def add_evidence(delegation: Delegation, check: Check, at: Instant) -> list[EvidenceAdded]:
    """Amend the outcome with a gate's run, unless there is no outcome yet or that run is its latest evidence."""
    if delegation.debriefed is None or delegation.debriefed.seen.checks[-1:] == (check,):
        return []
    seen = replace(delegation.debriefed.seen, checks=(*delegation.debriefed.seen.checks, check))
    name, brain_id = delegation.delegation_id, delegation.brain_id
    return [EvidenceAdded(name, brain_id, check, outcome_of(seen), caveats_of(seen), at=at)]


def only_live(live: Sequence[DelegationState], worktree: str) -> str:
    """Choose the delegation that a debrief with no id means: the only live one here, or else in the brain."""
    bound = [state for state in live if state.worktree]
    # From a worktree that was made for the agent, the delegation is still bound to the one it was made in.
    found = [state.delegation_id for state in [state for state in bound if state.worktree == worktree] or bound]
    if not found:
        raise Refusal(Code.UNKNOWN_DELEGATION, "No delegation is live here.", "Name one from `remit delegations`.")
    if len(found) > 1:
        raise Refusal(Code.AMBIGUOUS_ID, "More than one delegation is live here.", "Name one.", matches=found[:10])
    return found[0]


def require_ungraded(state: DelegationState) -> None:
    if state.verdict:
        raise Refusal(
            Code.ALREADY_DEBRIEFED,
            f"{state.delegation_id} was debriefed at {state.debriefed_at}, and a delegation has one outcome.",
            f"See that grade with `remit replay {state.delegation_id}`, or delegate again for more work."
            " The owner corrects a wrong one with --amend.",
            delegation_id=state.delegation_id,
            debriefed_at=state.debriefed_at,
            verdict=state.verdict,
        )


def require_own_report(state: DelegationState, said: "LastMessage") -> None:
    if said.delegation_id and not state.delegation_id.startswith(said.delegation_id):
        raise Refusal(
            Code.REPORT_MISMATCH,
            f"The report is for {said.delegation_id}, not for {state.delegation_id}.",
            "Give the report that belongs to this delegation, or leave the id out to use the report's.",
            delegation_id=state.delegation_id,
            report_id=said.delegation_id,
        )


def require_same_brain(delegation: Delegation, brain_id: str, worktree: str) -> None:
    if brain_id != delegation.brain_id:
        own = delegation.packet.binding
        raise Refusal(
            Code.BRAIN_MISMATCH,
            f"{delegation.delegation_id} belongs to the brain {own.brain}, and this worktree does not.",
            f"Run it in a worktree of {own.brain}, such as {own.workspace_root}.",
            brain=own.brain,
            worktree=worktree,
        )
