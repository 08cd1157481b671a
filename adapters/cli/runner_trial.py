"""`remit doctor --runner`."""

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call
from remit.adapters.cli.signals import interrupted
from remit.adapters.install.checks import Check, Health
from remit.service.runs.trial import try_runner


def runner_check(call: Call, name: str) -> Check:
    with interrupted() as stop, screen.progress(f"Trying {name}"):
        trial = try_runner(call.app, call.caller, name, stop)
    return Check("runner", Health.OK if trial.ok else Health.FAIL, trial.detail, trial.next_move, trial.output_tail)
