"""Running the command that a grader gives to check an outcome."""

from remit.adapters.git.program import unbound_environment
from remit.adapters.process.supervision import supervise
from remit.domain.delegation.grades import Check
from remit.domain.instants import HOUR
from remit.domain.refusals import Code, Refusal

TIMEOUT_S = HOUR
TAIL_CHARACTERS = 2_000
_UNRUNNABLE = {126: "is not executable", 127: "names a program that was not found", None: "did not end within an hour"}


def run_check(root: str, command: str) -> Check:
    """Run a grader's command, and refuse if it cannot run: that says nothing of the work, so it is no outcome."""
    ended = supervise(["/bin/sh", "-c", command], root, unbound_environment(), TIMEOUT_S)
    status, tail = ended.status, ended.tail(TAIL_CHARACTERS)
    if status is None or status in _UNRUNNABLE:
        raise Refusal(
            Code.GATE_UNRUNNABLE,
            f"The command to verify with {_UNRUNNABLE[status]}.",
            "Mend the command and debrief again; nothing was recorded.",
            command=command,
            exit_status=status,
            output_tail=tail,
        )
    return Check(command, status, ended.digest, tail)
