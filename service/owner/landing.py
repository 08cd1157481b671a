"""The landing queue: the one way in which a candidate is landed or stamped. One candidate is a batch of one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from remit.domain.callers import Caller
from remit.domain.feedback.set_aside import feedback_on
from remit.domain.landing import batches, decide, presses
from remit.domain.landing.batches import MAX_BATCH, Batch, Member, Proof, SetAside
from remit.domain.landing.events import Receipt
from remit.domain.landing.merged_work import names_merged_work
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.letters import Candidate
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp, Verb
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.landing_queue import LandingQueue
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.attempts.gate import gate
from remit.service.brains.binding import primary_root
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import mission_in_subject
from remit.service.owner import landing_recovery
from remit.service.owner.landing_gates import LineGates
from remit.service.owner.landing_line import BatchMerger, LineUp, stampable
from remit.service.owner.passkeys import require_current
from remit.service.ports.processes import Stop
from remit.service.queries.candidate_standing import Standings

Outcomes = dict[str, Receipt | Refusal]
"""By mission."""


def queue(app: App, subjects: Sequence[str], stamp: Stamp, verb: Verb = Verb.LAND) -> list[Batch]:
    """Queue the candidates that a page showed, as one batch for each brain. It asks git nothing, so it is quick.

    One that cannot be stamped is refused on its own card, and stops no other. If none is left, so is the press.
    """
    subjects = [each for each in subjects if not names_merged_work(each)]  # Such work ends with what carries it.
    if len(subjects) > MAX_BATCH:
        raise Refusal(Code.TOO_LARGE, f"One press takes at most {MAX_BATCH} candidates.", "Select fewer.")
    by_brain: dict[str, dict[str, str]] = {}
    refusals, process = [], app.programs.this_process()
    with app.log.transaction() as log:
        require_current(log, stamp)
        for subject in subjects:
            mission = mission_in_subject(log, subject)
            name, commit = mission.mission_id, batches.commit_in(subject)
            try:
                if not decide.earlier_receipt(log.of(Receipts).landing(name), subject, merge=verb is not Verb.STAMP):
                    decide.stampable(mission, subject, log.of(Blocks).of_brain(mission.brain_id), log.now, stamp)
                    log.append(presses.queue(mission, commit, verb, process, stamp, log.now))
                    by_brain.setdefault(mission.brain_id, {})[name] = subject
            except Refusal as refusal:
                refusals.append(refusal)
                press = log.of(LandingQueue).presses.get(name)
                log.append(*presses.refuse_at_once(mission, press, commit, verb, refusal, log.now))
    if refusals and not by_brain:
        raise refusals[0]
    return [Batch(brain_id, verb, named, stamp) for brain_id, named in by_brain.items()]


def queue_again(app: App) -> list[Batch]:
    """Take over the presses of a Hall that died before it had stamped them. Each is checked as a new press is."""
    with app.log.read() as view:
        left = presses.to_resume(landing_recovery.orphaned(app, view), view.now)
    batches_left = []
    for (stamp, verb), subjects in left.items():
        with suppress(Refusal):  # Recovery then says on each card that it was cut short.
            batches_left += queue(app, subjects, stamp, verb)
    return batches_left


def land(app: App, batch: Batch, stop: Stop | None = None) -> Outcomes:
    """Land all of a queued batch that can land, and record why the rest could not.

    Once `stop` says so, a running gate is ended, and nothing more lands.
    """
    work = _BatchLanding(app, batch, stop)
    try:
        with app.landings.lock(batch.brain_id):
            landing_recovery.recover_brain(app, batch.brain_id)
            work.run()
    except Refusal as refusal:
        work.give_up(refusal)
    except Exception as error:
        work.give_up(presses.crashed(error))
        raise
    return work.outcomes


def dismiss_refusal(app: App, subject: str, stamp: Stamp) -> None:
    """Take the refusal that a page showed off its mission's card."""
    with app.log.transaction() as log:
        press = log.of(LandingQueue).presses.get(mission_in_subject(log, subject).mission_id)
        log.append(*presses.dismiss(press, subject, stamp, log.now))


def gate_newest(app: App, mission_id: str, stop: Stop | None = None) -> Candidate:
    """Gate the newest commit of a mission's branch, in the clone that made its candidate."""
    with app.log.read() as view:
        mission = mission_in_subject(view, mission_id)
        brain, made = view.of(Brains)[mission.brain_id], mission.candidate
    roots = (each.root for each in brain.clones if made and (each.host, each.common_dir) == (app.host, made.common_dir))
    gated = gate(app, Caller(next(roots, None) or primary_root(app, brain)), mission.mission_id, stop)
    assert gated.candidate is not None
    return gated.candidate


class _BatchLanding:
    """One batch on its way. It is lined up anew after each run of the gates, since anything may change meanwhile."""

    def __init__(self, app: App, batch: Batch, stop: Stop | None) -> None:
        self.app, self.batch, self.stop = app, batch, stop
        self.merger, self.gates = BatchMerger(app, batch), LineGates(app, batch.brain_id, stop)
        self.outcomes: Outcomes = {}
        self._set_aside: dict[str, SetAside] = {}
        """As of the last line-up. One that was set aside for another's sake comes back if that other goes."""

    def run(self) -> None:
        findings: list[Mapping[str, SetAside]] = []
        gated_on: set[TargetTips | None] = set()
        while pending := self._pending():
            if self.stop and self.stop():
                raise presses.cut_short()
            up = self.merger.line_up(pending, findings)
            self._set_aside = up.set_aside
            for member in up.staying:
                self._stamp_in_place(up, member)
            if not up.line:
                self._refuse(up.set_aside)
            elif proofs := self.gates.proofs(up.line):
                self._stamp(up, up.line, proofs)
                if up.line[-1].mission_id in self._landed():
                    self._refuse(up.set_aside)
            else:
                gated_on.add(up.tips)
                decide.require_steady_target(gated_on, up.tips)
                findings.append(self.gates.test(up, up.line))

    def give_up(self, refusal: Refusal) -> None:
        self._refuse({name: self._set_aside.get(name) or SetAside(refusal) for name in self._pending()})

    def _pending(self) -> list[str]:
        """List the missions that have no outcome. An earlier press may have given one its receipt."""
        with self.app.log.read() as view:
            for name, subject in self.batch.subjects.items():
                landing, merge = view.of(Receipts).landing(name), self.batch.verb is not Verb.STAMP
                with suppress(Refusal):  # It was only stamped, which the line-up will say.
                    if receipt := decide.earlier_receipt(landing, subject, merge=merge):
                        self.outcomes[name] = receipt
        return [name for name in self.batch.subjects if name not in self.outcomes]

    def _landed(self) -> dict[str, Receipt]:
        return {name: outcome for name, outcome in self.outcomes.items() if isinstance(outcome, Receipt)}

    def _stamp_in_place(self, up: LineUp, member: Member) -> None:
        if aside := self.gates.test(up, [member]):
            self._refuse(aside)
        elif proofs := self.gates.proofs([member]):
            self._stamp(up, [member], proofs)

    def _stamp(self, up: LineUp, line: Sequence[Member], proofs: Sequence[Proof]) -> None:
        """Stamp a proven line, and move the target if it is to move. One that is no longer as shown stops the line."""
        app, stamp, receipts = self.app, self.batch.stamp, self._receipts(up, line, proofs)
        with app.log.transaction() as log:
            require_current(log, stamp)
            stale: dict[str, SetAside] = {}
            for member in line:
                try:
                    stampable(log, self.batch, member.mission_id)
                except Refusal as refusal:
                    stale[member.mission_id] = SetAside(refusal)
            if not stale and up.tips and line[0].way.moves_target:
                log.append(*batches.put_stamps(line, receipts, stamp, app.host, up.tips, log.now))
            elif not stale:
                mission = log.of(Board)[line[0].mission_id]
                append_events(log, mission.mission_id, *decide.import_receipt(mission, receipts[0], stamp, log.now))
        if stale:
            self._refuse(stale)
        elif line[0].way.moves_target:
            self.outcomes |= landing_recovery.finish(app, landing_recovery.stamps_of(app, batches.names(line)))
        else:
            self.outcomes[line[0].mission_id] = receipts[0]

    def _receipts(self, up: LineUp, line: Sequence[Member], proofs: Sequence[Proof]) -> list[Receipt]:
        target, standings, receipts = up.tips.branch if up.tips else None, Standings(self.app), []
        moves = target is not None and line[0].way.moves_target
        checkout = (self.app.repositories.worktree_of(up.root, target) or up.root) if target and moves else None
        for member, proof in zip(line, proofs, strict=True):
            with self.app.log.read() as view:
                warnings = standings.warnings(view, member.mission)
            receipts.append(
                decide.located(batches.receipt_for(member, line, proof, target), member.preview, checkout, warnings)
            )
        return receipts

    def _refuse(self, set_aside: Mapping[str, SetAside]) -> None:
        with self.app.log.transaction() as log:
            for name, aside in set_aside.items():
                if name not in self.outcomes and not log.of(Receipts).landing(name).unfinished:
                    mission, press = log.of(Board)[name], log.of(LandingQueue).presses.get(name)
                    if refused := batches.refuse(self.batch, mission, press, aside, log.now):
                        log.append(refused, *feedback_on(mission, refused, aside, self._landed()))
        self.outcomes = {name: aside.refusal for name, aside in set_aside.items()} | self.outcomes
