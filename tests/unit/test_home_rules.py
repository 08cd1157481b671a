"""Pausing Remit, and setting how it notifies the owner."""

import pytest

from remit.domain import home
from remit.domain.callers import Caller
from remit.domain.home import HomeSettings, Notification, NotificationSet, Paused, Resumed
from tests.support.given import Given

NOW = "2026-03-20T12:00:00.000Z"
OWNER, AGENT = Caller("/shop", "owner"), Caller("/shop", "scout", marker="AI_AGENT")
PAUSED, RESUMED = Paused("owner", at=NOW), Resumed("owner", at=NOW)
BELL = NotificationSet(Notification("ring", "/bin"), at=NOW)


def given(*events):
    return Given(home.evolve, *events, initial=HomeSettings())


def pauses(caller=OWNER):
    return lambda settings: home.pause(settings, caller, NOW)


def resumes(caller=OWNER):
    return lambda settings: home.resume(settings, caller, NOW)


def sets(command, caller=OWNER):
    return lambda settings: home.set_notification(settings, caller, command, "/bin", NOW)


def test_remit_is_paused_once():
    given().when(pauses()).then(PAUSED)
    given(PAUSED).when(pauses()).then()
    given(BELL).when(pauses()).leaves(paused_at=NOW, notification=BELL.notification)


def test_only_a_paused_remit_is_resumed():
    given(PAUSED).when(resumes()).then(RESUMED)
    given(PAUSED, RESUMED).when(resumes()).then()


def test_a_notification_command_is_recorded_when_it_changes_and_cleared_by_an_empty_one():
    given().when(sets("ring")).then(BELL)
    given(BELL).when(sets("ring")).then()
    given(BELL).when(sets(" ")).then(NotificationSet(None, at=NOW))


@pytest.mark.parametrize("act", [pauses(AGENT), resumes(AGENT), sets("ring", AGENT)])
def test_an_agent_may_do_none_of_it(act):
    given(PAUSED).when(act).refuses("owner_only")
