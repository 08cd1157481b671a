"""Stopping and restarting all that Remit does unasked, and setting how it notifies the owner."""

from __future__ import annotations

from typing import TYPE_CHECKING

from remit.domain import home
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.values import Value
from remit.projections.home import Home

if TYPE_CHECKING:
    from remit.service.app import App
    from remit.service.ports.log import View


class HomeState(Value, frozen=True):
    paused: bool
    paused_at: Instant | None
    notify_command: str | None


def is_paused(view: View) -> bool:
    return view.of(Home).settings().paused_at is not None


def state(view: View) -> HomeState:
    settings = view.of(Home).settings()
    command = settings.notification.command if settings.notification else None
    return HomeState(settings.paused_at is not None, settings.paused_at, command)


def pause(app: App, caller: Caller) -> HomeState:
    with app.log.transaction() as log:
        log.append(*home.pause(log.of(Home).settings(), caller, log.now))
        return state(log)


def resume(app: App, caller: Caller) -> HomeState:
    with app.log.transaction() as log:
        log.append(*home.resume(log.of(Home).settings(), caller, log.now))
        return state(log)


def set_notification(app: App, caller: Caller, command: str, search_path: str | None) -> HomeState:
    with app.log.transaction() as log:
        log.append(*home.set_notification(log.of(Home).settings(), caller, command, search_path, log.now))
        return state(log)
