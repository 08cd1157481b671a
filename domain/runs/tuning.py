"""What a runner's history suggests for its `[delegation]` table. The model and the money are the owner's choice."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import floor
from typing import Literal

from remit.domain.runners.spec import MAX_DEPTH, Mode, Spec
from remit.domain.runs.events import Fitness, RunStatus, SkipReason
from remit.domain.runs.state import Run
from remit.domain.values import Value
from remit.domain.wording import counted, percent

MIN_CASES = 3
"""Fewer cases than this are an accident."""
POOR_RATE = 0.5
SHARE_STEP, MAX_SHARE = 0.2, 0.9

PolicyKey = Literal["enabled", "when", "min_peer_success_rate", "min_peer_runs", "max_depth", "budget_share", "exclude"]
PolicyValue = bool | int | float | tuple[str, ...]


class Proposal(Value, frozen=True):
    key: PolicyKey
    now: PolicyValue
    proposed: PolicyValue
    evidence: str


def proposals(spec: Spec, history: Sequence[Run], peers: Mapping[str, Fitness]) -> list[Proposal]:
    """Propose at most one change to each key, from a runner's ended runs and the peers that it could be offered."""
    rules = (_ask_for_help, _stop_asking, _exclude, _give_more, _go_deeper, _trust_sooner, _lower_the_floor)
    found = [proposal for rule in rules for proposal in rule(spec, history, peers)]
    return list({proposal.key: proposal for proposal in reversed(found)}.values())[::-1]


def _ask_for_help(spec: Spec, history: Sequence[Run], peers: Mapping[str, Fitness]) -> Iterator[Proposal]:
    policy, failed = spec.delegation, [run for run in history if run.status is not RunStatus.SUCCESS]
    if len(failed) < MIN_CASES or (best := _better_peer(history, peers)) is None:
        return
    better = f"{best} succeeded in {percent(peers[best].success_rate)} of {peers[best].runs}"
    if not policy.enabled:
        yield Proposal("enabled", False, True, f"{len(failed)} of {len(history)} runs did not succeed; {better}.")
    unverified = sum(run.status is RunStatus.VERIFY_FAILED for run in failed)
    if unverified >= MIN_CASES and spec.ask and Mode.ON_VERIFY_FAIL not in policy.when:
        evidence = f"{unverified} of {len(history)} runs failed their check; {better}."
        yield Proposal("when", policy.when, (*policy.when, Mode.ON_VERIFY_FAIL), evidence)


def _stop_asking(spec: Spec, history: Sequence[Run], peers: Mapping[str, Fitness]) -> Iterator[Proposal]:
    policy, asked = spec.delegation, [run for run in history if run.selections]
    idle = all(run.status is RunStatus.SUCCESS and not run.hand_offs for run in asked)
    if policy.allows(Mode.ON_START) and len(asked) >= MIN_CASES and idle:
        when = tuple(mode for mode in policy.when if mode is not Mode.ON_START) or (Mode.ON_VERIFY_FAIL,)
        evidence = f"{counted(len(asked), 'selection')} chose no peer, and each of those runs succeeded alone."
        yield Proposal("when", policy.when, when, evidence)


def _exclude(spec: Spec, history: Sequence[Run], peers: Mapping[str, Fitness]) -> Iterator[Proposal]:
    """Exclude peers that mostly fail. One that was interrupted, or ran out of money, has not failed."""
    ended = (each for run in history for each in run.hand_offs)
    fair = [each for each in ended if not each.status.is_interruption and each.status is not RunStatus.BUDGET]
    handed = Counter(each.peer for each in fair if each.peer in peers)
    done = Counter(each.peer for each in fair if each.status is RunStatus.SUCCESS)
    if poor := [name for name, count in handed.items() if count >= MIN_CASES and done[name] < POOR_RATE * count]:
        evidence = " ".join(f"{name} succeeded in {done[name]} of {handed[name]} hand-offs." for name in poor)
        yield Proposal("exclude", spec.delegation.exclude, (*spec.delegation.exclude, *poor), evidence)


def _give_more(spec: Spec, history: Sequence[Run], peers: Mapping[str, Fitness]) -> Iterator[Proposal]:
    share = spec.delegation.budget_share
    handed = [each for run in history if run.policy.budget_share == share for each in run.hand_offs]
    if (starved := sum(each.status is RunStatus.BUDGET for each in handed)) >= MIN_CASES and share < MAX_SHARE:
        evidence = f"{starved} of {len(handed)} hand-offs ran out of money."
        yield Proposal("budget_share", share, round(min(MAX_SHARE, share + SHARE_STEP), 2), evidence)


def _go_deeper(spec: Spec, history: Sequence[Run], peers: Mapping[str, Fitness]) -> Iterator[Proposal]:
    depth = spec.delegation.max_depth
    stuck = [run for run in _failed_for(history, SkipReason.DEPTH) if run.depth == depth]
    if len(stuck) >= MIN_CASES and depth < MAX_DEPTH:
        yield Proposal("max_depth", depth, depth + 1, f"{len(stuck)} runs failed with a peer barred by depth.")


def _trust_sooner(spec: Spec, history: Sequence[Run], peers: Mapping[str, Fitness]) -> Iterator[Proposal]:
    policy, stuck = spec.delegation, _failed_for(history, SkipReason.BELOW_FITNESS)
    for name, fitness in peers.items() if len(stuck) >= MIN_CASES else ():
        good = (fitness.success_rate or 0.0) >= policy.min_peer_success_rate
        if good and MIN_CASES <= fitness.runs < policy.min_peer_runs:
            record = f"{name}, with {percent(fitness.success_rate)} of {fitness.runs} runs, counted as unmeasured"
            evidence = f"{len(stuck)} runs failed while {record}."
            yield Proposal("min_peer_runs", policy.min_peer_runs, fitness.runs, evidence)


def _lower_the_floor(spec: Spec, history: Sequence[Run], peers: Mapping[str, Fitness]) -> Iterator[Proposal]:
    least, stuck = spec.delegation.min_peer_success_rate, _failed_for(history, SkipReason.BELOW_FITNESS)
    if len(stuck) >= MIN_CASES and (best := _better_peer(history, peers)):
        rate, runs = peers[best].success_rate or 0.0, peers[best].runs
        if rate < least:
            evidence = (
                f"{len(stuck)} runs failed while {best}, with {percent(rate)} of {runs} runs, was under the floor."
            )
            yield Proposal("min_peer_success_rate", least, floor(rate * 100) / 100, evidence)


def _better_peer(history: Sequence[Run], peers: Mapping[str, Fitness]) -> str | None:
    """The peer that succeeds most often, if that is more often than the runner does."""
    own_rate = sum(run.status is RunStatus.SUCCESS for run in history) / len(history)
    rates = {name: fitness.success_rate or 0.0 for name, fitness in peers.items() if fitness.runs >= MIN_CASES}
    return max((name for name in rates if rates[name] > own_rate), key=lambda name: rates[name], default=None)


def _failed_for(history: Sequence[Run], why: SkipReason) -> list[Run]:
    failed = (run for run in history if run.status is not RunStatus.SUCCESS)
    return [run for run in failed if any(referral.reason is why for referral in run.referrals)]
