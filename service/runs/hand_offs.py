"""Finding a run's peers, choosing one, and admitting it as a child."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Mode, Policy
from remit.domain.runs import peers as rules
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.events import (
    HandOffSelected,
    HandOffSkipped,
    HandOffStarted,
    Lineage,
    LineageKind,
    Purpose,
    RunStatus,
    SkipReason,
)
from remit.domain.runs.peers import Peer
from remit.domain.runs.prompts import selection_prompt
from remit.domain.runs.state import Run, RunEnding
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.ports.log import Transaction, View
from remit.service.runners.trust import usable
from remit.service.runs.calls import Job, call
from remit.service.runs.lifecycle import start_run


def weighed(
    app: App, view: View, brain_id: str | None, policy: Policy, purse: RunBudget, chain: Sequence[str]
) -> list[Peer]:
    """`chain` has runners' ids, the holder's first. Fitness leaves out what isolation keeps from this brain."""
    brains = view.of(Brains)
    seen = Sight(brain_id, brains.isolated())
    return [
        rules.weigh(runner, view.of(Runs).fitness(runner.runner_id, seen.open_to), policy, purse, chain)
        for runner in usable(app, view, brains[brain_id] if brain_id else None)
        if runner.runner_id != chain[0] and not policy.excludes(runner.name)
    ]


def peers_of(app: App, view: View, run_id: str) -> list[Peer]:
    run = view.of(Runs)[run_id]
    chain = [each.runner_id for each in view.of(Runs).delegators(run)]
    return weighed(app, view, run.setting.brain_id, run.policy, run.budget, chain)


def select(app: App, job: Job, mode: Mode) -> tuple[Run, Runner] | RunEnding | None:
    """One `ask` call, and none where nothing could follow from it. An `Ending` means that the run was stopped."""
    with app.log.read() as view:
        offered = [peer for peer in peers_of(app, view, job.run.run_id) if not peer.barred]
    choice: Peer | SkipReason = SkipReason.NO_CANDIDATES
    if offered:
        prompt = selection_prompt(job.runner.spec, job.task, offered, failed=mode is Mode.ON_VERIFY_FAIL)
        reply = call(app, job, Purpose.SELECTION, prompt)
        if reply.status is RunStatus.CANCELLED:
            return reply
        choice = rules.chosen(reply.output, offered) if reply.status is RunStatus.SUCCESS else SkipReason.UNPARSABLE

    with app.log.transaction() as log:
        run, peers = log.of(Runs)[job.run.run_id], peers_of(app, log, job.run.run_id)  # Choosing has cost money.
        wanted = choice.runner_id if isinstance(choice, Peer) else None
        if run.running and (peer := next((p for p in peers if p.runner_id == wanted and not p.barred), None)):
            return admit(app, log, run, mode, peer, job.task)
        skip(log, run, mode, peers, choice if isinstance(choice, SkipReason) else SkipReason.LISTED)
    return None


def skip(log: Transaction, run: Run, mode: Mode, peers: Sequence[Peer], otherwise: SkipReason) -> None:
    if run.running:
        why = (rules.reason_of(peers, otherwise), run.depth + 1, rules.referrals(peers, otherwise))
        log.append(HandOffSkipped(run.run_id, run.setting.brain_id, mode, *why, at=log.now))


def admit(app: App, log: Transaction, parent: Run, mode: Mode, peer: Peer, task: str) -> tuple[Run, Runner]:
    """The cap leaves the parent's purse in the transaction that weighed it. No child may go deeper than its parent."""
    runner, run_id, depth = log.of(Runners).runners[peer.runner_id], app.new_id("run"), parent.depth + 1
    own = (parent.run_id, parent.setting.brain_id, mode, peer.name)
    log.append(HandOffSelected(*own, peer.runner_id, peer.fitness, at=log.now))
    log.append(HandOffStarted(*own, run_id, depth, peer.cap_usd, at=log.now))
    setting, policy = parent.setting, runner.spec.delegation
    if setting.workspace:
        setting = replace(setting, workspace=run_id, folder=app.workspaces.folder(run_id))
    lineage = Lineage(LineageKind.DELEGATION, parent.run_id, parent.runner_id, depth, parent.chain)
    policy = replace(policy, max_depth=min(policy.max_depth, parent.policy.max_depth))
    child = start_run(app, log, run_id, runner, task, setting, cap_usd=peer.cap_usd, policy=policy, lineage=lineage)
    return child, runner
