"""Dismissing the refusal that stands on a mission's card."""

from remit.domain.landing import presses
from remit.domain.stamps import Stamp
from remit.projections.landing_queue import LandingQueue
from remit.service.app import App
from remit.service.missions.lookup import mission_in_subject


def dismiss(app: App, subject: str, stamp: Stamp) -> None:
    with app.log.transaction() as log:
        press = log.of(LandingQueue).presses.get(mission_in_subject(log, subject).mission_id)
        log.append(*presses.dismiss(press, subject, stamp, log.now))
