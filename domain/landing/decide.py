"""What follows when the owner lands, stamps, sends back or rejects a candidate, and when a landing crashed."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

from msgspec.structs import replace

from remit.domain.authority import covers
from remit.domain.blocks.state import Block, BlockVersion
from remit.domain.events import Event
from remit.domain.gates import Gate
from remit.domain.instants import MINUTE, Instant, plus
from remit.domain.landing import presses
from remit.domain.landing.events import LandingStamped, LandingVoided, Receipt, ReceiptImported, Way
from remit.domain.landing.review import Merge
from remit.domain.landing.state import Landing
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.decide import check_transition, post
from remit.domain.missions.events import LetterPosted
from remit.domain.missions.letters import Candidate, Draft, Phase, Reason, Seat
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.passkeys.keyring import Keyring, flaw_in
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp, Verb, digest

MAX_MERGES = 3
"""On how many tips of the target one batch is gated. The target can move again while the gate runs on a merge."""
CLOCK_SKEW_S = 5 * MINUTE
"""Another host's clock may be this far ahead."""
_LEFT_BEHIND = "They stay on the branch. Open a new mission there to land them."
_REGATE = "Have the agent run `remit mission gate` again, or send it back."


class Freshness(StrEnum):
    FRESH = "fresh"
    STALE = "stale"
    NONE = "none"


def subject_of(mission: Mission) -> str:
    """Name a candidate: its commit, and by a digest the evidence that was shown with it."""
    assert mission.candidate is not None
    return f"{mission.mission_id}:{mission.candidate.commit}:{digest(mission.candidate)}"


def sent_back(note: str) -> Draft:
    """Draft the letter that returns a candidate to its agent."""
    return Draft(Phase.EXECUTING, note=note.strip() or None, seat=Seat.ORACLE)


def rejected(note: str) -> Draft:
    """Draft the letter that ends a mission whose candidate the owner does not want."""
    return Draft(Phase.FAILED, note=note.strip() or None, seat=Seat.ORACLE, reason=Reason.REJECTED)


def decline(mission: Mission, landing: Landing, subject: str, draft: Draft, stamp: Stamp, at: Instant) -> LetterPosted:
    """Turn down the candidate that the page showed. `draft` is `sent_back(note)` or `rejected(note)`."""
    _shown_candidate(mission, subject)
    if landing.unfinished:
        raise Refusal(Code.TARGET_BUSY, "This candidate is being landed.", "Let that finish first.")
    return post(mission, draft, at, stamp=stamp)


def earlier_receipt(landing: Landing, subject: str, *, merge: bool) -> Receipt | None:
    """Find the candidate's receipt. A second click changes nothing, but must not pass a stamp off as a merge."""
    done = landing.imported
    if done is None or not subject.startswith(f"{done.mission_id}:{done.receipt.commit}:"):
        return None
    if merge and done.receipt.way is Way.LEFT:
        raise Refusal(Code.STALE_HEAD, "It was stamped meanwhile, and left on its branch.", "Merge it with git.")
    return done.receipt


def stampable(mission: Mission, subject: str, blocks: Iterable[Block], now: Instant, stamp: Stamp) -> Candidate:
    """Give the candidate that the page showed, or refuse if it cannot be stamped now."""
    candidate = _shown_candidate(mission, subject)
    check_transition(mission, Phase.LANDED, stamp)
    if refusal := obstacle(candidate, blocks, now):
        raise refusal
    return candidate


def way_of(preview: Merge | None, target: str | None, *, merge: bool, squash: bool) -> Way:
    """Choose how the work reaches the target. There is no `preview` where the target branch is missing."""
    if preview and preview.arrived:
        return Way.ARRIVED
    if not merge:
        return Way.LEFT
    if preview is None:
        message = f"The primary checkout has no branch {target}." if target else "This brain has no target branch."
        raise Refusal(Code.UNKNOWN_TARGET, message, "Name one with `remit brain set --target BRANCH`.")
    if preview.needs_pull:
        message = f"{target} has diverged from its upstream, whose commits this candidate depends on."
        raise Refusal(Code.TARGET_DIVERGED, f"{message} Nothing was landed.", f"Pull into {target}, then land.")
    return Way.SQUASHED if squash else Way.MERGED


def conflict_with_target(merge: Merge, target: str) -> Refusal:
    target = merge.upstream or target
    message, next_move = f"The candidate conflicts with {target}.", f"Send it back to be merged with {target}."
    if merge.reverted:
        message = f"This work was reverted, and {target} has changed there since."
        next_move = "Send it back to be applied again on the newest target."
    return Refusal(Code.MERGE_CONFLICT, message, next_move, paths=merge.conflicts)


def require_steady_target(gated_on: Collection[TargetTips | None], tips: TargetTips | None) -> None:
    if tips and len(gated_on) > MAX_MERGES:
        raise Refusal(Code.TARGET_BUSY, f"{tips.branch} moved each time that the gate ran.", "Land it again.")


def located(
    receipt: Receipt, preview: Merge | None, checkout: str | None, warnings: Sequence[CandidateWarning]
) -> Receipt:
    """Add to a receipt where the work goes, and the warnings that outlast the landing."""
    # The mission ends here, so it cannot gate its newer commits any more.
    lasting = [warning(each.kind, text=_LEFT_BEHIND) for each in warnings if each.kind is WarningKind.NEWER_COMMITS]
    lasting += receipt.warnings
    if receipt.way is Way.LEFT or preview is None:
        return replace(receipt, warnings=tuple(lasting))
    lasting += (each for each in warnings if each.kind is WarningKind.TARGET_DIVERGED)
    return replace(receipt, worktree=checkout, upstream=preview.upstream, warnings=tuple(lasting))


def import_receipt(mission: Mission, receipt: Receipt, stamp: Stamp, at: Instant) -> list[Event]:
    """Import a receipt and land its mission. If a newer candidate came while git worked, the mission waits on."""
    imported = ReceiptImported(mission.mission_id, mission.brain_id, receipt, stamp, at=at)
    if mission.offers(receipt.commit):
        return [imported, post(mission, Draft(Phase.LANDED, seat=Seat.ORACLE), at, stamp=stamp)]
    return [imported]


def batch_of(stamped: LandingStamped) -> object:
    """Give what the stamps of one batch have in common, and no others."""
    return stamped.stamp, stamped.old_tip, stamped.receipt.tree, stamped.receipt.together or stamped.mission_id


def taken_off(stamped: LandingStamped) -> Refusal:
    message = f"The Hall was closed while it landed, and {stamped.receipt.target} no longer holds its commit."
    return Refusal(Code.TARGET_BUSY, message, "Land it again.")


def forgery_in(stamps: Sequence[LandingStamped], keyring: Keyring) -> Refusal | None:
    """Refuse a batch unless it is whole and all the owner's. Any program of this user can append a stamp."""
    is_whole = [each.mission_id for each in stamps] == list(stamps[0].receipt.together or [stamps[0].mission_id])
    covered = (each.stamp.signature is None or covers(each.stamp.act, each) for each in stamps)
    if is_whole and all(covered) and not any(flaw_in(each.stamp, keyring) for each in stamps):
        return None
    message = "The log held a stamp for it that the owner had not signed. Nothing was landed."
    return Refusal(Code.PASSKEY_REQUIRED, message, "Find out which program appended it.")


def must_wait(refusal: Refusal, *, crashed: bool) -> bool:
    """Whether stamps outlast a refusal. A lock that the crash left says nothing against the landing."""
    return crashed and "lock" in refusal.evidence


def void(stamped: LandingStamped, mission: Mission, refusal: Refusal, at: Instant) -> list[Event]:
    """Void a stamp whose commit is not to reach the target, and say why on its mission's card."""
    verb = stamped.stamp.act.verb if stamped.stamp.act else Verb.LAND
    voided = LandingVoided(stamped.mission_id, stamped.brain_id, refusal.code, at=at)
    return [voided, presses.refuse(mission, stamped.receipt.commit, verb, refusal, at)]


def obstacle(candidate: Candidate, blocks: Iterable[Block], now: Instant) -> Refusal | None:
    """Say why the candidate cannot be stamped, if it cannot."""
    then = {version.block_id: version for version in candidate.block_versions}
    if changed := [block.name for block in blocks if then.get(block.block_id, block.version) != block.version]:
        message = f"The block {', '.join(changed)} has changed since the gate ran."
        return Refusal(Code.STALE_SCOPE, message, _REGATE, blocks=changed)
    if not candidate.command.strip() or not candidate.output_hash.strip() or candidate.exit_status != 0:
        return incomplete("The gate's command, green status or output hash is missing.")
    if not candidate.started_at <= candidate.finished_at <= plus(now, CLOCK_SKEW_S):
        times = {"started_at": candidate.started_at, "finished_at": candidate.finished_at}
        return incomplete("The gate's times are impossible.", **times)
    return None


def incomplete(message: str, **evidence: object) -> Refusal:
    return Refusal(Code.INCOMPLETE_EVIDENCE, message, _REGATE, **evidence)


def commit_gone(candidate: Candidate, host: str) -> Refusal:
    """Say that no clone of this host has a candidate's commit."""
    where = "is no longer in its repository" if candidate.host == host else f"is on another machine, {candidate.host}"
    message = f"The candidate's commit {candidate.commit[:12]} {where}."
    next_move = "Fetch it into the primary checkout, gate the work again, or reject it."
    return Refusal(Code.INCOMPLETE_EVIDENCE, message, next_move, commit=candidate.commit)


def proves(candidate: Candidate, tree: str, gate: Gate | None, *, known_green: bool) -> bool:
    """Whether the candidate's own run is enough: Remit ran it, on this very tree, just as it would run today."""
    holds_today = gate is None or (gate.command == candidate.command and known_green)
    return not candidate.reported and candidate.tree == tree and holds_today


def freshness(block: Block, stamped: BlockVersion | None) -> Freshness:
    """Say whether a block still has the paths and the gate under which its last receipt was stamped."""
    if stamped is None:
        return Freshness.NONE
    return Freshness.FRESH if stamped == block.version else Freshness.STALE


def _shown_candidate(mission: Mission, subject: str) -> Candidate:
    """Give the waiting candidate, if it is still the one that the page showed."""
    if mission.phase is not Phase.MERGE_WAIT or mission.candidate is None:
        message = f"The candidate no longer waits: the mission is now {mission.phase}."
        raise Refusal(Code.STALE_HEAD, message, "Look at the mission again.", mission_id=mission.mission_id)
    if subject_of(mission) != subject:
        message, next_move = "The candidate was replaced after the page showed it.", "Read the new one, then decide."
        evidence = {"mission_id": mission.mission_id, "commit": mission.candidate.commit}
        raise Refusal(Code.STALE_HEAD, message, next_move, **evidence)
    return mission.candidate
