"""One press that gates a commit, and lands it if it passes with nothing that deserves the owner's look."""

from msgspec.structs import replace

from remit.domain.landing import presses
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Act, Stamp, Verb
from remit.projections.board import Board
from remit.projections.landing_queue import LandingQueue
from remit.service.app import App
from remit.service.attempts.ready_gates import await_gate
from remit.service.owner import landing
from remit.service.ports.processes import Stop
from remit.service.queries.landing_preview import LandingPreviews
from remit.service.queries.landing_selection import selection_of
from remit.service.queries.mission_states import reading_states


def require_unsigned(stamp: Stamp) -> None:
    """Refuse to land edits on a signed stamp. A signature names the commit that it lands, and they have none yet."""
    if stamp.signature:
        message = "A passkey signs the commit that lands, and these edits have none yet."
        raise Refusal(Code.PASSKEY_REQUIRED, message, 'Press "Commit and gate", and then "Land".')


def for_commit(stamp: Stamp, mission: Mission, commit: str) -> Stamp:
    """Restate an unsigned stamp on edits as one on the commit that was made of them."""
    return replace(stamp, act=Act(Verb.GATE_AND_LAND, (f"{mission.mission_id}:{commit}",)))


def land_if_green(app: App, stamp: Stamp, stop: Stop) -> None:
    """Wait for the gate of the stamp's commit, and land its candidate. The mission's card says why if it does not.

    The owner pressed before the gate could warn of anything. So only what "Land all" would tick goes on.
    """
    mission_id, _, commit = stamp.subjects[0].partition(":")
    await_gate(app, mission_id, commit, stop)
    with reading_states(app) as states:
        [mission] = states.current([states.view.of(Board)[mission_id]])
        if stop() or not mission.offers(commit):
            return
        choices = selection_of([LandingPreviews(app, states.view).card(mission)])
    for choice in choices:  # There is none if another press has queued it.
        if choice.caution or choice.subjects[1:]:
            _hold(app, mission, commit)
        else:
            for batch in landing.queue(app, choice.subjects, stamp, Verb.GATE_AND_LAND):
                landing.land(app, batch, stop)


def _hold(app: App, mission: Mission, commit: str) -> None:
    message = "It passed the gate, with a warning that you had not seen."
    refusal = Refusal(Code.STALE_SCOPE, message, "Read it, and then decide.")
    with app.log.transaction() as log:
        press = log.of(LandingQueue).presses.get(mission.mission_id)
        log.append(*presses.refuse_at_once(mission, press, commit, Verb.GATE_AND_LAND, refusal, log.now))
