"""Consolidating claims into one that says nothing new."""

from collections.abc import Sequence

from remit.domain.instants import Instant
from remit.domain.limits import MAX_TEXT_BYTES, within
from remit.domain.memory.events import MergeApproved, MergeProposed, Subject
from remit.domain.memory.state import Claim, claim_id_of, statement_of, union
from remit.domain.notes import ClaimState, Tier
from remit.domain.refusals import Code, Refusal
from remit.domain.text import ENDS, sentences_of

MAX_CHILDREN = 20


def merge_id_of(children: Sequence[Claim], brain_id: str) -> str:
    return claim_id_of(brain_id, "merge", *sorted(child.claim_id for child in children))


def propose(
    known: Claim | None, children: Sequence[Claim], brain_id: str, by: str | None, at: Instant
) -> list[MergeProposed]:
    """Propose one claim with each sentence of the children once. `known` is an earlier merge of the same claims."""
    ids = tuple(child.claim_id for child in children)
    if len(ids) < 2:
        raise Refusal(Code.INVALID_INPUT, "A merge takes two different claims or more.", "Give more ids.")
    _require_mergeable(children)
    sentences: dict[str, str] = {}
    for child in children:
        for sentence in sentences_of(child.text):
            sentences.setdefault(statement_of(sentence), sentence)
    # A sentence with no full stop ends its line, so that it cannot run into the next and mean something else.
    text = "".join(said + (" " if said[-1] in ENDS else "\n") for said in sentences.values()).rstrip()
    within("merged claim", len(text.encode()), MAX_TEXT_BYTES)
    if known and known.state not in (ClaimState.DEMOTED, ClaimState.OUTDATED):
        return []
    return [MergeProposed(merge_id_of(children, brain_id), brain_id, ids, text, by, at=at)]


def merged(children: Sequence[Claim], event: MergeProposed) -> Claim:
    """Build the merged claim: no surer or fresher than its weakest child, and in the medulla only if all are."""
    shared = all(child.tier is Tier.MEDULLA for child in children)
    paths = tuple(dict.fromkeys(path for child in children for path in child.subject.paths))
    block_id = next((child.subject.block_id for child in children if child.subject.block_id), None)
    runner_id = next((child.subject.runner_id for child in children if child.subject.runner_id), None)
    return Claim(
        claim_id=event.claim_id,
        brain_id=event.brain_id,
        tier=Tier.MEDULLA if shared else Tier.PROJECT,
        text=event.text,
        kind=children[0].kind,
        author=event.by,
        confidence=min(child.confidence for child in children),
        evidence=union(*(child.evidence for child in children)),
        subject=Subject(paths, block_id, runner_id),
        source=None,
        created_at=event.at,
        confirmed_at=min(child.confirmed_at for child in children),
        state=ClaimState.WRONG if any(child.state is ClaimState.WRONG for child in children) else ClaimState.PROPOSED,
        origins=tuple(dict.fromkeys(origin for child in children for origin in child.origins)),
        children=event.children,
        voices=tuple(dict.fromkeys((event.by, *(voice for child in children for voice in child.voices)))),
    )


def approve(merge: Claim, brain_id: str, by: str | None, at: Instant) -> MergeApproved:
    """Put a merge into effect. It takes a named agent, since one with no name cannot be told from its proposer."""
    if merge.state is not ClaimState.PROPOSED:
        message = f"{merge.claim_id} is {merge.state}, and no merge that waits."
        raise Refusal(Code.INVALID_TRANSITION, message, "See `remit memory list`.", state=merge.state)
    if by is None or by.casefold() == (merge.author or "").casefold():
        raise Refusal(
            Code.GRADER_IS_AUTHOR,
            "A merge takes effect when a named agent other than its proposer approves it.",
            f"Have another agent run `remit --agent NAME memory approve {merge.claim_id}`.",
            claim_id=merge.claim_id,
            author=merge.author,
        )
    return MergeApproved(merge.claim_id, brain_id, by, at=at)


def _require_mergeable(children: Sequence[Claim]) -> None:
    for child in children:
        if not child.stands:
            message = f"{child.claim_id} is {child.state}, and a merge would put it back in packets."
            raise Refusal(Code.INVALID_INPUT, message, "Merge the others.", claim_id=child.claim_id, state=child.state)
