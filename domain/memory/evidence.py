"""What may stand as a claim's evidence: code, and nothing that merely says so."""

import msgspec

from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

MAX_EVIDENCE = 20


class _Testimony(Value, frozen=True):
    """The keys by which a letter, a report or a claim is known when it has been saved to a file."""

    mission_id: str | None = None
    mission_seq: int | None = None
    report_class: str | None = msgspec.field(default=None, name="class")
    what: str | None = None
    claim_id: str | None = None


def is_testimony(content: str) -> bool:
    """Whether a file holds a letter, a report or a claim, as one JSON document or as JSON Lines."""
    for document in (content, content.lstrip().partition("\n")[0]):
        try:
            said = msgspec.json.decode(document, type=_Testimony)
        except (msgspec.DecodeError, RecursionError):
            continue
        return bool((said.mission_id and said.mission_seq) or (said.report_class and said.what) or said.claim_id)
    return False


def not_evidence(typed: str) -> Refusal:
    shown = clip(typed, 200)
    return Refusal(
        Code.NOT_EVIDENCE,
        f"{shown!r} is no file of this repository's code. A letter, a report or a claim proves nothing.",
        "Cite the whole files that show the claim to be true, each by its path.",
        path=shown,
    )
