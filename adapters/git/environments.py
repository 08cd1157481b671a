"""The environment in which an agent's code is run."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.preparation import Prepared, prepare
from remit.adapters.process.masking import masked
from remit.adapters.process.supervision import Ended, supervise
from remit.domain.gates import Gate
from remit.domain.proofs.environment import LISTED, environment_of
from remit.domain.secrets import SECRET_NAMES
from remit.domain.secrets.known import KnownSecrets

# Each would lead back to the caller's checkout, environment or run.
_CALLERS = ("VIRTUAL_ENV", "PYTHONPATH", "PYTHONHOME", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "NODE_PATH")
_RUNS = ("REMIT_RUN", "REMIT_BUDGET_USD", "REMIT_AGENT")


def agents_variables() -> dict[str, str]:
    """This process's environment, marked as an agent's, and belonging to no run, whose secrets are its own."""
    dropped = (*_RUNS, SECRET_NAMES, *os.environ.get(SECRET_NAMES, "").split())
    inherited = {name: value for name, value in git.unbound_environment().items() if name not in dropped}
    return inherited | {"AI_AGENT": "remit"}


def own_environment(worktree: Path, root: str, gate: Gate) -> Prepared:
    """Make a gate's environment, which tests the worktree's code, and installs nothing into the owner's."""
    variables = {"PATH": os.defpath} | environment_of(gate, os.environ).variables
    if not os.path.isdir(variables.get("TMPDIR", "")):  # A recorded one may have ended with its shell.
        variables.pop("TMPDIR", None)
    return prepare(worktree, root, gate, variables)


def run_in(
    worktree: Path, prepared: Prepared, gate: Gate, command: str, timeout_s: float, stop: Callable[[], bool]
) -> Ended:
    """Run a gate's command or set-up in a prepared worktree, and mask the private values that it was given."""
    program = prepared.shell(command), str(worktree), prepared.variables, timeout_s
    ended = supervise(*program, stop=stop, included=prepared.included)
    return replace(ended, printed=masked(ended.printed, KnownSecrets(environment_of(gate, os.environ).private)))


def for_agent(prepared: Prepared) -> dict[str, str]:
    """An agent program needs its own keys and settings, so it keeps this process's variables beside the gate's."""
    inherited = {name: value for name, value in agents_variables().items() if name not in _CALLERS}
    worktrees_own = {name: value for name, value in prepared.variables.items() if name == "PATH" or name not in LISTED}
    # An agent may add a dependency, which uv must then install.
    variables = prepared.variables | inherited | worktrees_own
    return {name: value for name, value in variables.items() if name != "UV_NO_SYNC"}
