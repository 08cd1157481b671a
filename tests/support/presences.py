"""Presences, made with no repository."""

from msgspec.structs import replace

from remit.domain.instants import plus
from remit.domain.presences.events import Presence
from remit.domain.presences.state import presence_id

NOON = "2026-03-01T12:00:00.000Z"


def after(seconds):
    return plus(NOON, seconds)


def a_presence(agent="coder", brain_id="brain", **fields):
    """It came at noon, and reads the branch `fix` in `/shop`."""
    usual = Presence(presence_id(brain_id, agent), brain_id, agent, "host", "/shop", "fix", NOON, NOON)
    return replace(usual, **fields)
