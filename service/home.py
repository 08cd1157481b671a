"""Stopping and restarting all that Remit does unasked, and setting how it notifies the owner."""

from remit.domain.callers import Caller, require_owner
from remit.domain.home.events import Notification, NotificationSet, Paused, Resumed
from remit.domain.instants import Instant
from remit.domain.secrets import admit_command
from remit.domain.values import Value
from remit.projections.home import Home
from remit.service.app import App
from remit.service.ports.log import View


class HomeState(Value, frozen=True):
    paused: bool
    paused_at: Instant | None
    notify_command: str | None


def is_paused(view: View) -> bool:
    return view.of(Home).pause() is not None


def notification(view: View) -> Notification | None:
    return view.of(Home).notification()


def state(view: View) -> HomeState:
    paused, told = view.of(Home).pause(), notification(view)
    return HomeState(paused is not None, paused.at if paused else None, told.command if told else None)


def pause(app: App, caller: Caller) -> HomeState:
    """An agent that could pause would take itself off the record."""
    require_owner(caller, "pause Remit")
    with app.log.transaction() as log:
        if not is_paused(log):
            log.append(Paused(caller.agent, at=log.now))
        return state(log)


def resume(app: App, caller: Caller) -> HomeState:
    """An agent that could resume would restart the runners that the owner stopped."""
    require_owner(caller, "resume Remit")
    with app.log.transaction() as log:
        if is_paused(log):
            log.append(Resumed(caller.agent, at=log.now))
        return state(log)


def set_notification(app: App, caller: Caller, command: str, search_path: str | None) -> HomeState:
    """An empty command clears it."""
    require_owner(caller, "set the notification command")
    wanted = Notification(admit_command(command), search_path) if command.strip() else None
    with app.log.transaction() as log:
        if notification(log) != wanted:
            log.append(NotificationSet(wanted, at=log.now))
        return state(log)
