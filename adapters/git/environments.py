"""The environment in which an agent's code is run."""

import os
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.preparation import Prepared, prepare
from remit.domain.gates import Gate
from remit.domain.proofs.environment import LISTED, environment_of

# Each would lead back to the caller's checkout, environment or run.
_CALLERS = ("VIRTUAL_ENV", "PYTHONPATH", "PYTHONHOME", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "NODE_PATH")
_RUNS = ("REMIT_RUN", "REMIT_BUDGET_USD", "REMIT_AGENT")


def agents_variables() -> dict[str, str]:
    """This process's environment, marked as an agent's, and belonging to no run."""
    inherited = {name: value for name, value in git.unbound_environment().items() if name not in _RUNS}
    return inherited | {"AI_AGENT": "remit"}


def own_environment(worktree: Path, root: str, gate: Gate) -> Prepared:
    """Make a gate's environment, which tests the worktree's code, and installs nothing into the owner's."""
    variables = {"PATH": os.defpath} | environment_of(gate, os.environ).variables
    if not os.path.isdir(variables.get("TMPDIR", "")):  # A recorded one may have ended with its shell.
        variables.pop("TMPDIR", None)
    return prepare(worktree, root, gate, variables)


def for_agent(prepared: Prepared) -> dict[str, str]:
    """An agent program needs its own keys and settings, so it keeps this process's variables beside the gate's."""
    inherited = {name: value for name, value in agents_variables().items() if name not in _CALLERS}
    worktrees_own = {name: value for name, value in prepared.variables.items() if name == "PATH" or name not in LISTED}
    return prepared.variables | inherited | worktrees_own
