"""The owner's acts on the map: its blocks, arming and isolation."""

from remit.adapters.hall.acts.request import ActRequest
from remit.adapters.hall.jobs import Notice
from remit.service.owner import (
    arming,
    rulings,
)


def ratify(request: ActRequest) -> Notice:
    done = rulings.ratify(request.app, request.stamp.subjects, request.stamp)
    stale = (f"{each.title} ({each.mission_id}) is now stale, and must be gated again." for each in done.made_stale)
    disarmed = ["A gate has changed, so the brain is no longer armed."] if done.disarmed else []
    return Notice(f"Ratified {', '.join(done.names)}.", (*stale, *disarmed))


def decline(request: ActRequest) -> Notice:
    block = rulings.decline(request.app, request.subject, request.stamp)
    return Notice(f"Declined. {block.name} {'stays as it was' if block.ratified else 'is off the map'}.")


def arm(request: ActRequest) -> Notice:
    (brain_id, runner_id, shown), gates = request.parts(3), request.choice("gate") == "ready"
    arming.arm(request.app, brain_id, runner_id, shown, request.stamp, gates=gates)
    starts = " The sweep now starts this brain's charters." if runner_id else ""
    return Notice(f"Armed.{starts}{' Work is now gated when its agent stops.' if gates else ''}")


def disarm(request: ActRequest) -> Notice:
    arming.disarm(request.app, request.subject, request.stamp)
    return Notice("Disarmed. Charters now wait on the board, and nothing is gated by itself.")


def lift_isolation(request: ActRequest) -> Notice:
    rulings.lift_isolation(request.app, request.subject, request.stamp)
    return Notice("The isolation is lifted.")
