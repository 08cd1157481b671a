"""Push again: the target alone, after work has landed and its push has failed."""

from remit.domain.pushes import decide
from remit.domain.pushes.events import Push
from remit.domain.stamps import Stamp, Verb
from remit.service.app import App
from remit.service.missions.lookup import mission_in_subject
from remit.service.owner.passkeys import require_current
from remit.service.owner.send_push import refusal_on_cards, send
from remit.service.ports.processes import Stop
from remit.service.queries.repeated_push import repeat_for


def push_again(app: App, subject: str, stamp: Stamp, stop: Stop | None = None) -> Push:
    """Push the commit that the page showed, and record the outcome on each mission that waited for it."""
    with app.log.read() as view:
        mission = mission_in_subject(view, subject)
        repeat = repeat_for(app, view, mission)
    if repeat.subject != subject:
        raise decide.changed_since_shown()
    push = repeat.leaving.push
    with app.log.transaction() as log:
        require_current(log, stamp)
        log.append(decide.stamp_target_push(mission.brain_id, push, repeat.commit, stamp, log.now))
    with refusal_on_cards(app, Verb.LAND_AND_PUSH, repeat.missions, decide.after_landing):
        send(app, repeat.leaving, repeat.commit, push.branch, stop)
    with app.log.transaction() as log:
        log.append(*(decide.record_pushed(each, push, repeat.commit, log.now) for each in repeat.missions))
    return push
