"""Whose work each movement of a worktree's head was, as far as its reflog tells."""

import re
from collections.abc import Sequence
from enum import StrEnum

from remit.domain.values import Value


class MoveKind(StrEnum):
    COMMIT = "commit"
    MERGE_COMMIT = "merge_commit"
    """Concludes a merge by hand: only what differs from every parent was written here."""
    SQUASH = "squash"
    RESOLUTION = "resolution"
    """Goes on with a rebase that had stopped, mixing an older commit with what was written since."""
    ARRIVAL = "arrival"
    CHECKOUT = "checkout"
    RESET = "reset"
    UNKNOWN = "unknown"


_KINDS = (
    (MoveKind.MERGE_COMMIT, r"commit \(merge\):"),
    (MoveKind.SQUASH, r"commit: Squashed commit of the following"),
    (MoveKind.COMMIT, r"(commit|revert|cherry-pick|am)\b"),
    (MoveKind.RESOLUTION, r"(rebase|pull)[^(]*\(continue\):"),
    (MoveKind.ARRIVAL, r"(pull|merge|rebase|clone|initial pull|remit)\b"),
    (MoveKind.CHECKOUT, r"(checkout|[Bb]ranch):"),
    (MoveKind.RESET, r"reset:"),
)
_AUTHORED = frozenset({MoveKind.COMMIT, MoveKind.MERGE_COMMIT, MoveKind.SQUASH, MoveKind.RESOLUTION, MoveKind.UNKNOWN})

SQUASH_DOUBT = "A squash merge leaves no record of which changes it brought in."
_DOUBTS = {
    MoveKind.SQUASH: SQUASH_DOUBT,
    MoveKind.RESOLUTION: "A rebase stopped and was continued, so its commits mix older work with new.",
    MoveKind.UNKNOWN: "The head moved in a way that the reflog does not explain, so all that moved with it is charged.",
}


class Step(Value, frozen=True):
    """One movement of the head. None stands for no commit."""

    old: str | None
    new: str | None
    message: str

    @property
    def kind(self) -> MoveKind:
        return next((kind for kind, opening in _KINDS if re.match(opening, self.message)), MoveKind.UNKNOWN)

    @property
    def question(self) -> str:
        """The commits that `git diff-tree` compares to tell what the step changed."""
        return f"{self.new} {self.old}" if self.old and self.kind is not MoveKind.MERGE_COMMIT else self.new or ""

    @property
    def authored(self) -> bool:
        """Whether the agent wrote it. An unexplained step counts, so that a breach cannot hide in one."""
        return self.old != self.new and self.kind in _AUTHORED


def unbroken(steps: Sequence[Step], start: str | None, end: str | None) -> list[Step]:
    """The steps from `start` to `end`, with an unexplained one wherever the reflog skips."""
    chain: list[Step] = []
    head = start
    for step in steps:
        if step.message.startswith("Branch: renamed"):  # Logged as a deletion and a birth, though nothing moves.
            continue
        if step.old != head:
            chain.append(Step(head, step.old, ""))
        chain.append(step)
        head = step.new
    return chain if head == end else [*chain, Step(head, end, "")]


def doubts_about(steps: Sequence[Step]) -> list[str]:
    return list(dict.fromkeys(_DOUBTS[step.kind] for step in steps if step.authored and step.kind in _DOUBTS))
