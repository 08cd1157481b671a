"""The words and colours in which the command line and the Hall both tell a person where things stand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from remit.domain.wording import counted

if TYPE_CHECKING:  # `remit board` loads this module, and needs none of these.
    from remit.domain.attempts.gate_progress import GateProgress
    from remit.domain.attempts.waits import Wait
    from remit.domain.feedback.state import TrackedFeedback
    from remit.domain.landing.events import LandingRefused, Receipt
    from remit.domain.missions.branches import BranchWork
    from remit.domain.missions.events import PullRequest
    from remit.domain.missions.letters import GateEvidence
    from remit.domain.refusals import Refusal
    from remit.service.queries.landing_queue import QueueItem
    from remit.service.queries.runner_work import Spend

PAUSED = "Remit is paused, and does nothing unasked. `remit resume` restarts it."
GATE_ONLY_REPORTED = "The gate was only reported by a letter. Remit has not run it."
STATES = {
    "needs_you": ("Needs you", "An agent has asked you a question."),
    "waiting": ("Waiting", "A candidate waits for you."),
    "merged": ("Merged", "It reached the target some other way, and has no stamp."),
    "ready": ("Ready", "Committed, and no candidate yet."),
    "red": ("Red", "Its newest commit failed the gate."),
    "uncommitted": ("Uncommitted", "Its checkout has changes that are not committed."),
    "blocked": ("Blocked", "It waits for another mission, a slot, money or a runner."),
    "in_review": ("In review", "It has a pull request."),
    "working": ("Working", "An agent or a gate is at work."),
    "queued": ("Queued", "Nobody has started it."),
    "gone": ("Gone", "Its branch no longer exists, or holds nothing."),
    "failed": ("Failed", "It stays until it is archived."),
    "stamped": ("Stamped", "It has a receipt, and is not in the target."),
    "landed": ("Landed", "It has a receipt, and reached the target."),
}
"""The heading of each of a mission's states, and what it means."""
_SHORT_CHARACTERS = 240
_WORDS_BY_TONE = {
    "good": "landed stamped merged "
    "fixed stayed success verified fresh green proven APPROVE ratified expected_change in_scope "
    "trusted armed",
    "warn": "unavailable merge_wait waiting needs_you uncommitted blocked ungated "
    "pending unpredicted partial stale CHANGE dependent_contact unrunnable proposed "
    "isolated expired flaky unplaced",
    "bad": "failed breach failure recurred wrong outdated red REJECT verify_failed timeout budget",
    "live": "executing gate review working ready in_review in_flight running live mutate",
    "quiet": "dismissed gone cancelled interrupted",
}
TONES = {word: tone for tone, words in _WORDS_BY_TONE.items() for word in words.split()}
"""The tone of each phase, verdict, fate and status that has one."""
CAUTIONS = {"warning": "has a warning", "predecessor": "waits for another"}


def refusal_line(refusal: Refusal) -> str:
    return f"{refusal.code}: {refusal.message}"


def refusal_evidence(refusal: Refusal) -> dict[str, Any]:
    """Give the evidence that is worth showing: what is not empty, and not in the message already."""
    evidence, said = msgspec.to_builtins(refusal.evidence, enc_hook=str), refusal.message
    return {name: value for name, value in evidence.items() if value not in (None, (), []) and str(value) not in said}


def commits(work: BranchWork) -> str:
    return counted(work.commit_count, "commit")


def wait(waits: Wait) -> str:
    return f"{waits.message} {waits.next_move}"


def gate_progress(gate: GateProgress) -> str:
    commit = (gate.commit or "")[:8]
    if gate.refusal:
        return f"On {commit}: {gate.refusal.message} {gate.refusal.next_move}"
    return f"The gate {'is running on' if gate.state == 'running' else 'is queued for'} {commit}."


def whereabouts(receipt: Receipt) -> str:
    """Say where stamped work is."""
    if receipt.landed_commit:
        return f"It was {receipt.way} into {receipt.target} as {receipt.landed_commit[:12]}{where_landed(receipt)}."
    if receipt.landed_with:
        return f"It reached {receipt.target} as part of {receipt.landed_with}, with no gate of its own."
    if receipt.way == "arrived":
        ungated = ", ungated" if receipt.ungated else ""
        return f"It had reached {receipt.upstream or receipt.target} some other way{ungated}."
    return "It is left on its branch, for a pull request."


def where_landed(receipt: Receipt) -> str:
    """Give the end of a sentence on a landing: on top of what, and in which checkout."""
    on_top = f", on top of {receipt.upstream}" if receipt.upstream else ""
    return on_top + (f", in {receipt.worktree}" if receipt.worktree else "")


def queue_step(item: QueueItem) -> str:
    """Say what has become of a press, in words that name its commit."""
    commit, receipt = item.commit[:8], item.receipt
    pushed = f" Pushed to {item.pushed_to}." if item.pushed_to else ""
    if item.refusal:
        return f"{refused_press(item.refusal)}. {item.refusal.code}: {item.refusal.message}"
    if receipt and receipt.landed_commit:
        return f"Landed on {receipt.target} as {receipt.landed_commit[:8]}{where_landed(receipt)}.{pushed}"
    if receipt:
        return f"Stamped {commit}. {whereabouts(receipt)}{pushed}"
    others = f" with {counted(item.gated_together - 1, 'other')}" if item.gated_together > 1 else ""
    return {
        "queued": f"{commit} is in the landing queue",
        "gating": f"The gate is running on {commit}{others}",
        "landing": f"{commit} is stamped, and the target is being moved",
        "pushing": f"{commit} has landed, and the target is being pushed",
        "interrupted": f"The Hall was closed while {commit} was in the queue. `remit hall` settles it.",
    }[item.step]


def refused_press(refused: LandingRefused) -> str:
    undone = {
        "land": "was not landed",
        "gate-and-land": "was not landed",
        "stamp": "was not stamped",
        "land-and-push": "was not seen to be pushed",
        "open-pull-request": "got no pull request",
    }
    return f"{refused.commit[:8]} {undone.get(refused.verb, f'was refused at {refused.verb}')}"


def queue_counts(items: Sequence[QueueItem]) -> str:
    counts = Counter("under way" if each.is_under_way else each.step for each in items)
    return ", ".join(f"{count} {step}" for step, count in counts.items())


def pull_request_line(request: PullRequest) -> str:
    """Say what became of the owner's press for a pull request."""
    pushed = f"Pushed {request.commit[:8]} to {request.remote} as {request.branch}"
    endings = {
        "opened": ", and opened a pull request.",
        "existed": ", which had a pull request already." + ("" if request.remark else " Your text is a comment there."),
        "pushed": ". Open the pull request yourself." if request.url else ".",
    }
    return f"{pushed}{endings[request.outcome]} {request.remark}".rstrip()


def gate_exit(gate: GateEvidence) -> str:
    return f"gate exit {gate.exit_status}{', reported' if gate.reported else ''}"


def spent_today(spend: Spend) -> str:
    return f"Today: {counted(spend.runs, 'run')}, cost {spend.cost}"


def delivery(feedback: TrackedFeedback) -> str:
    if feedback.delivery == "delivered":
        return f"Delivered to {feedback.delivered_to or 'an agent'}."
    if feedback.delivery == "pending":
        seen = f"{feedback.by} saw it. " if feedback.by else ""
        return f"{seen}Not delivered yet: the next agent on its branch hears it."
    return "Not delivered: the work had moved on."


def last_words(words: str) -> str:
    """Give the end of an agent's last words, as one short line."""
    line = " ".join(words.split())
    return f"…{line[-_SHORT_CHARACTERS:]}" if len(line) > _SHORT_CHARACTERS else line
