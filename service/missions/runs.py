"""The runs of a mission's gate."""

from remit.domain.gates import GateRun
from remit.domain.landing.events import LandingGated
from remit.domain.missions.candidates import flaky_warnings
from remit.domain.missions.events import GateRan
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning
from remit.service.ports.log import View


def gate_runs(view: View, mission_id: str) -> list[GateRun]:
    return [event.run for event in view.events(mission_id) if isinstance(event, GateRan)]


def flakiness(view: View, mission: Mission) -> list[CandidateWarning]:
    """Warn of a flaky gate, unless the mission's candidate already does."""
    runs = gate_runs(view, mission.mission_id) + landing_runs(view, mission.mission_id)
    return flaky_warnings(mission.candidate, runs)


def landing_runs(view: View, mission_id: str) -> list[GateRun]:
    """List the runs of the gate that landings made, on any of the mission's candidates."""
    events = view.events(f"landing:{mission_id}")
    return [event.run for event in events if isinstance(event, LandingGated)]
