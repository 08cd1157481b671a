"""The environment in which an agent's code is run."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.pythons import import_roots, lay_over
from remit.adapters.git.worktrees import checkouts_of
from remit.domain.gates import Gate

# Each would lead back to the caller's checkout, environment or run.
_CALLERS = ("VIRTUAL_ENV", "PYTHONPATH", "PYTHONHOME", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "NODE_PATH")
_RUNS = ("REMIT_RUN", "REMIT_BUDGET_USD", "REMIT_AGENT")
_NAMED_PROGRAM = re.compile(r"""(?:^|(?<=[\s'"=;&|(]))(/[^\s'";&|]*)/bin/""")


@dataclass(frozen=True)
class Environment:
    variables: dict[str, str]
    moved: tuple[str, str] | None = None
    """The folder of the owner's programs that a command names, and the one that stands in for it."""

    def shell(self, command: str) -> list[str]:
        return ["/bin/sh", "-c", command.replace(*self.moved) if self.moved else command]


def agents_variables() -> dict[str, str]:
    """This process's environment, marked as an agent's, and belonging to no run."""
    inherited = {name: value for name, value in git.unbound_environment().items() if name not in _RUNS}
    return inherited | {"AI_AGENT": "remit"}


def own_environment(worktree: Path, root: str, gate: Gate) -> Environment:
    """Make an agent's environment that tests the worktree's code, and installs nothing into the owner's."""
    variables = {name: value for name, value in agents_variables().items() if name not in _CALLERS}
    variables["PATH"] = gate.search_path or variables.get("PATH", os.defpath)
    if roots := import_roots(worktree):
        variables["PYTHONPATH"] = os.pathsep.join(map(str, roots))

    overlay = worktree.parent / "python"
    prefixes = _NAMED_PROGRAM.findall(f"{gate.command}\n{gate.setup or ''}")
    named = next((prefix for prefix in prefixes if Path(prefix, "pyvenv.cfg").exists()), None)
    python = f"{named}/bin/python" if named else shutil.which("python3", path=variables["PATH"])
    has_python = b".py\0" in git.run(str(worktree), "ls-files", "-z").stdout
    if not (python and has_python and lay_over(python, overlay, worktree, checkouts_of(root), variables)):
        return Environment(variables)
    variables["PATH"] = f"{overlay}/bin{os.pathsep}{variables['PATH']}"
    # A path that needs quoting cannot be put into a command that did not quote the one before.
    movable = named and re.fullmatch(r"[\w/.@+-]+", str(overlay))
    return Environment(variables, (f"{named}/bin/", f"{overlay}/bin/") if movable else None)
