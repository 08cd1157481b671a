"""Remit's events and rules, with no clock, randomness or database. `docs/library.md` describes each name."""

from importlib import import_module
from typing import TYPE_CHECKING

# Type checkers get the events by star, which also brings them helpers whose names can clash.
# mypy: disable-error-code="assignment"
# ruff: noqa: F403
if TYPE_CHECKING:
    from remit.domain.attempts.events import *
    from remit.domain.blocks.events import *
    from remit.domain.brains.events import *
    from remit.domain.delegation.changes import Change as Change
    from remit.domain.delegation.changes import ChangeStatus as ChangeStatus
    from remit.domain.delegation.diffs import changes_in as changes_in
    from remit.domain.delegation.events import *
    from remit.domain.delegation.grades import Caveat as Caveat
    from remit.domain.delegation.grades import Check as Check
    from remit.domain.delegation.grades import Grade as Grade
    from remit.domain.delegation.grades import Outcome as Outcome
    from remit.domain.delegation.grades import PathClass as PathClass
    from remit.domain.delegation.grades import Seen as Seen
    from remit.domain.delegation.grades import Verdict as Verdict
    from remit.domain.delegation.grading import grade as grade
    from remit.domain.delegation.last_message import read_last_message as read_last_message
    from remit.domain.delegation.packet import Packet as Packet
    from remit.domain.delegation.packet import Scope as Scope
    from remit.domain.delegation.path_rules import PathRules as PathRules
    from remit.domain.delegation.replay import replay as replay
    from remit.domain.delegation.replay import summarize_replays as summarize_replays
    from remit.domain.delegation.state import Delegation as Delegation
    from remit.domain.delegation.state import delegation_of as delegation_of
    from remit.domain.delegation.state import delegations_in as delegations_in
    from remit.domain.events import Event as Event
    from remit.domain.feedback.events import *
    from remit.domain.home import *
    from remit.domain.landing.events import *
    from remit.domain.lines.events import *
    from remit.domain.log.events import *
    from remit.domain.log.export import read_export as read_export
    from remit.domain.memory.events import *
    from remit.domain.missions.events import *
    from remit.domain.passkeys.events import *
    from remit.domain.plans.events import *
    from remit.domain.presences.events import *
    from remit.domain.proofs.events import *
    from remit.domain.pushes.events import *
    from remit.domain.ranking.events import *
    from remit.domain.refusals import Refusal as Refusal
    from remit.domain.reports.events import *
    from remit.domain.runners.events import *
    from remit.domain.runs.events import *
    from remit.domain.sessions.events import *
    from remit.domain.sweep.events import *
    from remit.domain.tidying.events import *
    from remit.domain.usage.events import *
else:  # Each name loads on first use, since every command and hook imports this package.
    _MODULES = {
        "delegation.changes": ("Change", "ChangeStatus"),
        "delegation.diffs": ("changes_in",),
        "delegation.grades": ("Caveat", "Check", "Grade", "Outcome", "PathClass", "Seen", "Verdict"),
        "delegation.grading": ("grade",),
        "delegation.last_message": ("read_last_message",),
        "delegation.packet": ("Packet", "Scope"),
        "delegation.path_rules": ("PathRules",),
        "delegation.replay": ("replay", "summarize_replays"),
        "delegation.state": ("Delegation", "delegation_of", "delegations_in"),
        "events": ("Event",),
        "log.export": ("read_export",),
        "refusals": ("Refusal",),
    }

    def __getattr__(name):
        if name == "__all__":
            return __dir__()
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        # Python asks here before it imports a submodule, and that must not load the events.
        if name[:1].isupper() and name in (events := _events()):
            return events[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted([*_events(), *(name for names in _MODULES.values() for name in names)])

    def _events():
        from remit.domain.topics import FAMILIES, events_of

        return {kind.__name__: kind for family in FAMILIES for kind in events_of(family).values()}
