"""Splitting a brain whose clones' origins have come to differ, and joining it again when they agree."""

from remit.domain import splits
from remit.domain.blocks import decide as blocks
from remit.domain.brains.addresses import Regrouping, regroup
from remit.domain.brains.events import Clone, Parting
from remit.domain.brains.state import Brain
from remit.domain.delegation.decide import withdraw_unstarted
from remit.domain.refusals import Refusal
from remit.domain.splits import Records
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.claims import Claims
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains import records
from remit.service.brains.origins import origins_today
from remit.service.brains.reunion import relative_to_join
from remit.service.ports.log import Transaction
from remit.service.proofs import inherit_environments


def settle(app: App, brain_id: str) -> None:
    """Bring a brain into line with its clones' origins. Call it with no lock."""
    while True:
        with app.log.read() as view:
            brain = view.of(Brains)[brain_id]
        regrouping = regroup(brain, origins_today(app, brain))
        if regrouping.applied_to(brain) == brain:
            return
        files = {origin: _files(app, clones[0]) for origin, clones in regrouping.leaving.items()}
        with app.log.transaction() as log:
            if log.of(Brains)[brain_id] == brain:  # Or else another process was quicker.
                log.append(regrouping.record(brain, log.now))
                for origin in regrouping.leaving:
                    _split(app, log, brain, regrouping, origin, files[origin])
                _join_relative(app, log, log.of(Brains)[brain_id], brain.origin)
                return


def take_back(app: App, log: Transaction, source: Brain, to: Brain) -> None:
    """Move every record of a brain that has lost its last clone to the relative that has that clone now."""
    _inherit_limits(app, log, source, to)
    _move_records(log, records.all_records(log, source), source, to)
    log.append(*splits.place_claims(log.of(Claims).descending(to.brain_id), log.of(Brains).relatives(to), log.now))


def _split(app: App, log: Transaction, before: Brain, regrouping: Regrouping, origin: str, files: list[str]) -> None:
    brains, clones = log.of(Brains), regrouping.leaving[origin]
    source = brains[before.brain_id]
    taken, untraced = records.made_in(app, log, source, clones)
    for name in taken.delegation_ids:  # A packet that waits for a runner was mapped from the other half's code.
        log.append(*withdraw_unstarted(log.of(Delegations).rows[name], log.now))

    if (to := relative_to_join(app, log, source, clones[0], before.origin, origin)) is None:
        new_id = app.new_id("brn")
        log.append(
            *splits.found_brain(brains.all(), source, clones[0], origin, new_id, Parting(before.origin, log.now))
        )
        to = brains[new_id]
    log.append(*splits.move_clones(source, to, clones, regrouping.found, log.now))
    _inherit_limits(app, log, source, to)
    log.append(*blocks.propose(log.of(Blocks).of_brain(to.brain_id), to.brain_id, files, app.new_id, log.now))
    _move_records(log, taken, source, to)
    log.append(*(splits.unplace_report(report, log.now) for report in untraced.reports))
    log.append(*splits.unplace_claims(untraced.claims, log.now))


def _join_relative(app: App, log: Transaction, brain: Brain, was: str | None) -> None:
    clone = brain.primary(app.host)
    if clone and brain.origin and (relative := relative_to_join(app, log, brain, clone, was, brain.origin)):
        source, to = (relative, brain) if brain.brain_id == brain.family else (brain, relative)
        log.append(*splits.move_clones(source, to, source.clones, source.origins, log.now))
        take_back(app, log, source, to)


def _inherit_limits(app: App, log: Transaction, source: Brain, to: Brain) -> None:
    """Give `to` the isolation, the gate's environment and the human-only blocks of `source`."""
    inherit_environments(log, source, to)
    log.append(*splits.pass_on_isolation(source, to, log.now))
    of_brain = log.of(Blocks).of_brain
    log.append(*blocks.inherit(of_brain(source.brain_id), of_brain(to.brain_id), to.brain_id, app.new_id, log.now))


def _move_records(log: Transaction, records: Records, source: Brain, to: Brain) -> None:
    known = log.of(Blocks)
    namesakes = {block.block_id: known.named(to.brain_id, block.name) for block in known.of_brain(source.brain_id)}
    log.append(*splits.move_records(records, source, to, namesakes, log.now))


def _files(app: App, clone: Clone) -> list[str]:
    """The files from which a new brain's blocks are proposed. A clone that cannot list them must still leave."""
    checkout = app.places.locate(clone.root)
    try:
        return app.repositories.files(checkout) if checkout and checkout.common_dir == clone.common_dir else []
    except Refusal:
        return []
