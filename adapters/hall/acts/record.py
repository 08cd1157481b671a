"""The owner's rulings on reports and claims."""

from remit.adapters.hall.acts.request import ActRequest
from remit.adapters.hall.jobs import Notice
from remit.adapters.phrases import refusal_line
from remit.domain.wording import counted
from remit.service.owner import (
    reports,
    rulings,
)
from remit.service.queries.runner_work import WaitReasons


def charter(request: ActRequest) -> Notice:
    app, stamp, (brain_id, _, block_id) = request.app, request.stamp, request.choice("place").partition(":")
    missions, refused = reports.charter_each(app, stamp.subjects, stamp, brain_id or None, block_id or None)
    with app.log.read() as view:
        waits = dict.fromkeys(wait.message for wait in map(WaitReasons(app, view).of, missions) if wait)
    what = f"as {missions[0].mission_id}" if len(stamp.subjects) == 1 else counted(len(missions), "report")
    causes = (f"Report {name} was refused, {refusal_line(each)}" for name, each in refused.items())
    return Notice(f"Chartered {what}.", (*causes, *waits), good=not refused)


def dismiss(request: ActRequest) -> Notice:
    reports.dismiss(request.app, request.subject, request.stamp)
    return Notice("Dismissed. The sweep will leave it alone.")


def rule_on_claim(request: ActRequest, *, holds: bool) -> Notice:
    rulings.rule_on_claim(request.app, request.subject, request.stamp, holds=holds)
    return Notice("The claim is verified." if holds else "The claim is marked wrong, and rides no more packets.")
