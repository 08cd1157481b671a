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
    ruled = rulings.rule_on_claim(request.app, request.subject, request.stamp, holds=holds)
    claim = "The claim, with its promoted copy," if ruled.is_promoted else "The claim"
    if holds:
        return Notice(f"{claim} is verified.")
    others = (f"`{name}` is another claim with some of the same words. It still rides." for name in ruled.still_riding)
    return Notice(f"{claim} is marked wrong, and rides no more packets.", tuple(others))


def promote_claim(request: ActRequest) -> Notice:
    rulings.promote_claim(request.app, request.subject, request.typed["note"])
    return Notice("The claim is promoted. It can now ride the packets of every brain that is not isolated.")
