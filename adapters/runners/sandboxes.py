"""Telling whether the sandbox that a runner's command asks for can start on this machine."""

import os
import shutil
import subprocess
import sys

from remit.adapters.runners.presets import claude_sandbox
from remit.domain.limits import clip
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import uses
from remit.service.ports.runners import RunnerFault

_PACKAGES = {"bwrap": "bubblewrap", "socat": "socat"}
_TRIAL = ("--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "/bin/true")
_TRIAL_LIMIT_S = 10


def sandbox_fault(runner: Runner) -> RunnerFault | None:
    """Say why the sandbox cannot start. Codex brings its own, and on macOS all three use the system's."""
    command = runner.spec.command
    needed = ("bwrap", "socat") if claude_sandbox(command) else ("bwrap",) if uses(command, "gemini_home") else ()
    if sys.platform != "linux" or not needed:
        return None
    path = os.pathsep.join(filter(None, (os.environ.get("PATH", os.defpath), runner.search_path)))
    found = {program: shutil.which(program, path=path) for program in needed}
    lead = f"{runner.name} works only in its sandbox, which"
    if missing := [_PACKAGES[program] for program in needed if not found[program]]:
        return RunnerFault(
            f"{lead} cannot start without {' and '.join(missing)}.",
            f"Install what is missing, as with `apt install {' '.join(missing)}`.",
        )
    if said := _failure_of(str(found["bwrap"])):
        return RunnerFault(
            f"{lead} cannot start here. bubblewrap says: {clip(said, 300)}",
            "Let bubblewrap make namespaces, which a container or an AppArmor profile may forbid.",
        )
    return None


def _failure_of(bwrap: str) -> str | None:
    try:
        tried = subprocess.run(
            [bwrap, *_TRIAL], stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_TRIAL_LIMIT_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (tried.stderr.strip() or f"exit status {tried.returncode}") if tried.returncode else None
