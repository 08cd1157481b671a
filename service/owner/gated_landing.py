"""One press that gates a commit, and lands it if it passes with nothing that deserves the owner's look."""

from msgspec.structs import replace

from remit.domain.landing.batches import Batch
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Act, Stamp, Verb
from remit.projections.board import Board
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


def queue_if_green(app: App, stamp: Stamp, stop: Stop) -> Batch:
    """Wait for the gate of the stamp's commit, and put its candidate in the landing queue. Refuse if it may not go.

    The owner pressed before the gate could warn of anything. So only what "Land all" would tick goes on.
    """
    mission_id, _, commit = stamp.subjects[0].partition(":")
    if refusal := await_gate(app, mission_id, commit, stop):
        raise refusal
    with reading_states(app) as states:
        [mission] = states.current([states.view.of(Board)[mission_id]])
        if not mission.offers(commit):
            raise Refusal(Code.STALE_HEAD, "The mission moved on while its gate ran.", "Look at it again.")
        choices = selection_of([LandingPreviews(app, states.view).card(mission)])
    if not choices or choices[0].caution or choices[0].subjects[1:]:
        message = "It passed the gate, and was not landed, since its card has a warning that you had not seen."
        raise Refusal(Code.STALE_SCOPE, message, 'Read that, and then press "Land".')
    [batch] = landing.queue(app, choices[0].subjects, stamp, Verb.GATE_AND_LAND)
    return batch
