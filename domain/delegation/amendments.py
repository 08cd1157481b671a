"""Correcting a wrong grade. It stays one outcome: the correction takes its place, and the record keeps both."""

from msgspec.structs import replace

from remit.domain.delegation.decide import graded_fields
from remit.domain.delegation.events import Amended, Debriefed
from remit.domain.delegation.grades import Check, Outcome, Seen
from remit.domain.delegation.last_message import LastMessage
from remit.domain.delegation.state import Delegation
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

WENT_ON = "The sub-agent went on after it had stopped, and its last stop decides."


class Correction(Value, frozen=True):
    """The facts that the owner gives anew. Each that is None or empty stays as it was."""

    reason: str
    outcome: Outcome | None = None
    report: LastMessage | None = None
    findings: tuple[str, ...] = ()
    evidence: str | None = None
    """An empty text takes the evidence back."""
    checks: tuple[Check, ...] = ()
    subagent: str | None = None
    change: Seen | None = None
    """The change, as it was read or given again."""


def require_graded(delegation: Delegation) -> Debriefed:
    if delegation.debriefed is None:
        message = f"{delegation.delegation_id} has no grade to amend."
        raise Refusal(Code.INVALID_TRANSITION, message, "Debrief it without --amend.")
    return delegation.debriefed


def corrected(before: Seen, correction: Correction) -> Seen:
    """What was seen, with the owner's facts in place of the earlier ones.

    A new check replaces the earlier ones. So does the owner's word of success, for those that failed: a check that
    failed for the wrong reason is the commonest wrong grade.
    """
    claimed = correction.outcome or (correction.report.outcome if correction.report else None) or before.claimed
    overrules = correction.outcome is Outcome.SUCCESS
    standing = tuple(check for check in before.checks if not (overrules and check.exit_status))
    seen = before
    if (change := correction.change) and change.worktree not in (None, before.worktree):
        seen = change
    elif change:  # What happened in the worktree after the debrief says nothing of the work.
        charged = {each.path for each in change.changes}
        drifted = tuple(path for path in before.drifted if path not in charged)
        seen = replace(change, worktree=before.worktree, head=before.head, siblings=before.siblings, drifted=drifted)
    return replace(
        seen,
        claimed=claimed,
        evidence=before.evidence if correction.evidence is None else correction.evidence or None,
        checks=correction.checks or standing,
        expired=before.expired,
        read_only=before.read_only,
        task_hidden=before.task_hidden,
    )


def amend(delegation: Delegation, correction: Correction, by: str | None, at: Instant) -> Amended:
    """Grade again on the corrected facts. The event cites no claims until `cite_claims` has added them."""
    before, report = require_graded(delegation), correction.report
    findings = (*(report.findings if report else ()), *correction.findings)
    said = LastMessage(
        deviations=report.deviations if report else before.deviations,
        findings=findings if report or findings else before.findings,
    )
    subagent = correction.subagent or before.subagent
    fields = graded_fields(delegation, corrected(before.seen, correction), said, subagent, before.grader)
    return Amended(*fields, correction.reason, by, at=at)


def regrade(delegation: Delegation, seen: Seen, said: LastMessage, subagent: str, at: Instant) -> list[Amended]:
    """Grade again after a sub-agent's later stop, unless nothing differs or the owner has had the last word.

    Earlier findings stay. Earlier checks do not, since they ran on work that has gone on.
    """
    before = require_graded(delegation)
    seen = replace(seen, expired=before.seen.expired, read_only=before.seen.read_only)
    said = replace(said, findings=(*before.findings, *said.findings), deviations=said.deviations or before.deviations)
    event = Amended(*graded_fields(delegation, seen, said, subagent, before.grader), WENT_ON, subagent, at=at)
    is_same = (event.grade, event.findings, event.deviations) == (before.grade, before.findings, before.deviations)
    return [] if is_same or any(each.reason != WENT_ON for each in delegation.amendments) else [event]
