"""The environment in which an agent's code is run."""

import os
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.preparation import Prepared, prepare
from remit.domain.gates import Gate

# Each would lead back to the caller's checkout, environment or run.
_CALLERS = ("VIRTUAL_ENV", "PYTHONPATH", "PYTHONHOME", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "NODE_PATH")
_RUNS = ("REMIT_RUN", "REMIT_BUDGET_USD", "REMIT_AGENT")


def agents_variables() -> dict[str, str]:
    """This process's environment, marked as an agent's, and belonging to no run."""
    inherited = {name: value for name, value in git.unbound_environment().items() if name not in _RUNS}
    return inherited | {"AI_AGENT": "remit"}


def own_environment(worktree: Path, root: str, gate: Gate) -> Prepared:
    """Make an agent's environment that tests the worktree's code, and installs nothing into the owner's."""
    variables = {name: value for name, value in agents_variables().items() if name not in _CALLERS}
    variables["PATH"] = gate.search_path or variables.get("PATH", os.defpath)
    return prepare(worktree, root, gate, variables)
