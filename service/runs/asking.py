"""An agent and its peers, during a run. It chooses the peer; depth, fitness and money are not its choice."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.spec import Mode
from remit.domain.runs.events import Purpose, Referral, SkipReason
from remit.domain.runs.peers import Peer
from remit.domain.runs.state import Run
from remit.domain.secrets import admit_required
from remit.domain.values import Value
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.ports.log import View
from remit.service.ports.runners import Stop, Workplace
from remit.service.queries.runs import RunResult, find_run, result_of
from remit.service.runs.calls import never
from remit.service.runs.hand_offs import admit, peers_of, skip
from remit.service.runs.loop import hand_over

_BARS = {
    SkipReason.CYCLE: "has had this task already",
    SkipReason.DEPTH: "would be deeper than hand-offs may go",
    SkipReason.BELOW_FITNESS: "is under this runner's floor for fitness",
    SkipReason.BUDGET: "cannot be paid: the peers' share is spent, or is with another peer",
    SkipReason.NO_CANDIDATES: "is no peer of this run",
}


class PeerList(Value, frozen=True):
    run_id: str
    peers: list[Peer]
    """Those that can be asked now."""
    referrals: list[Referral]
    """The others, each with what bars it."""


def list_peers(app: App, caller: Caller) -> PeerList:
    with app.log.read() as view:
        run = _own_run(app, view, caller)
        peers = peers_of(app, view, run.run_id)
    barred = [peer.referral(peer.barred) for peer in peers if peer.barred]
    return PeerList(run.run_id, [peer for peer in peers if not peer.barred], barred)


def ask_peer(app: App, caller: Caller, name: str, task: str, stop: Stop = never) -> RunResult:
    task, wanted = admit_required(task, "task"), name.strip().casefold()
    with app.log.transaction() as log:
        parent = _own_run(app, log, caller)
        peer = next((peer for peer in peers_of(app, log, parent.run_id) if peer.name.casefold() == wanted), None)
        admitted = admit(app, log, parent, Mode.MODEL_CHOICE, peer, task) if peer and not peer.barred else None
        if peer and peer.barred:
            skip(log, parent, Mode.MODEL_CHOICE, [peer], peer.barred)
    if admitted is None:
        why = (peer and peer.barred) or (
            SkipReason.CYCLE if wanted == parent.runner.casefold() else SkipReason.NO_CANDIDATES
        )
        next_move = "Do the task yourself, or see who is left with `remit peer list`."
        raise Refusal(Code.HANDOFF_REFUSED, f"{clip(name, 80)} {_BARS[why]}.", next_move, reason=why)
    child, runner = admitted
    returned = hand_over(app, parent, child, runner, task, Workplace(parent.setting.folder), stop)
    return replace(result_of(app, child.run_id), commit=returned.commit, adopted=returned.adopted)


def _own_run(app: App, view: View, caller: Caller) -> Run:
    if caller.run_id is None:
        raise Refusal(Code.UNKNOWN_RUN, "Only a run has peers, and REMIT_RUN is not set.", "See `remit run --dry-run`.")
    run = find_run(view, sight(app, view, caller), caller.run_id)
    if run.current_call is not Purpose.WORK or not app.processes.alive(run.process):
        raise Refusal(
            Code.HANDOFF_REFUSED, "That run is not at work on this host.", "Start a new run.", status=run.status
        )
    if not run.policy.allows(Mode.MODEL_CHOICE):
        message = f"{run.runner} may not choose a peer: its spec does not enable {Mode.MODEL_CHOICE}."
        raise Refusal(Code.HANDOFF_REFUSED, message, "Do the task yourself.")
    return run
