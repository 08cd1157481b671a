"""What counts as proof in a brain, and where proven work lands."""

from functools import partial
from typing import TYPE_CHECKING

from remit.domain.blocks.state import Block
from remit.domain.brains.state import Brain
from remit.domain.gates import Gate, choose_gate
from remit.service.app import App

if TYPE_CHECKING:  # Delegating asks for the gate, and needs no mission.
    from remit.domain.missions.letters import Candidate


def gate_of(app: App, brain: Brain, block: Block | None, root: str) -> Gate | None:
    """Find the gate, reading the primary checkout where there is one, so that a branch cannot choose its own."""
    root, places = primary_or(app, brain, root), app.places
    return choose_gate(block, brain.settings, partial(places.read, root), lambda name: places.names(f"{root}/{name}"))


def target_of(app: App, brain: Brain, root: str) -> str | None:
    """The branch that work lands on. The primary checkout's default decides, so that all clones agree."""
    return brain.settings.target or app.repositories.default_branch(primary_or(app, brain, root))


def clones_of(app: App, brain: Brain, *candidates: "Candidate") -> list[str]:
    """List the git folders that hold the target's commits and these candidates'. Only this host's count."""
    primary = brain.primary(app.host)
    return [place.common_dir for place in (primary, *candidates) if place and place.host == app.host]


def primary_or(app: App, brain: Brain, root: str) -> str:
    primary = brain.primary(app.host)
    return primary.root if primary and app.places.exists(primary.root) else root
