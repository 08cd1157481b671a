"""What counts as proof in a brain, and where proven work lands."""

import re

from remit.domain.blocks.state import Block
from remit.domain.brains.state import Brain
from remit.domain.gates import Gate, evident_gate
from remit.domain.missions.letters import Candidate
from remit.service.app import App


def gate_of(app: App, brain: Brain, block: Block | None, root: str) -> Gate | None:
    """Choose the ratified block's gate, else the brain's, else the test command that is evident from the files.

    Those are the primary checkout's files where there is one, so that a branch cannot choose its own gate.
    """
    root = _primary_or(app, brain, root)

    def has_python_tests() -> bool:
        names = (name for folder in (".", "tests", "test") for name in app.places.names(f"{root}/{folder}"))
        return any(re.fullmatch(r"test_.*\.py|.*_test\.py|conftest\.py", name) for name in names)

    settings = brain.settings
    command = (
        (block.shape.gate if block and block.ratified else None)
        or settings.gate
        or evident_gate(lambda path: app.places.read(root, path), has_python_tests)
    )
    return Gate(command, settings.setup, settings.search_path) if command else None


def target_of(app: App, brain: Brain, root: str) -> str | None:
    """The branch that work lands on. The primary checkout's default decides, so that all clones agree."""
    return brain.settings.target or app.repositories.default_branch(_primary_or(app, brain, root))


def clones_of(app: App, brain: Brain, *candidates: Candidate) -> list[str]:
    """List the git folders that hold the target's commits and these candidates'. Only this host's count."""
    primary = brain.primary(app.host)
    return [place.common_dir for place in (primary, *candidates) if place and place.host == app.host]


def _primary_or(app: App, brain: Brain, root: str) -> str:
    primary = brain.primary(app.host)
    return primary.root if primary and app.places.exists(primary.root) else root
