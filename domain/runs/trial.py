"""What a trial of a runner shows, and what would mend it."""

from remit.domain.runners.events import OutageKind, Runner
from remit.domain.runners.holds import CAUSES
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import RunEnding
from remit.domain.secrets import mask
from remit.domain.values import Value

TRIAL_TASK = "This only checks that you can be started. Use no tool, change nothing, and reply with the word OK.\n"
TRIAL_CAP_USD = 0.5
_DETAIL_CHARACTERS = 500


class RunnerTrial(Value, frozen=True):
    ok: bool
    detail: str
    next_move: str | None = None
    output_tail: str | None = None


def trial_of(runner: Runner, ending: RunEnding) -> RunnerTrial:
    """A program that spent the trial's small budget has shown that it works."""
    name, trust_again = runner.name, f"run `remit runner trust {runner.name}`"
    if ending.status in (RunStatus.SUCCESS, RunStatus.BUDGET) and not ending.outage:
        return RunnerTrial(True, f"{name} answers when it is started as cron would start it.")
    said = mask(ending.remark)
    if ending.outage is OutageKind.SECRET:
        return RunnerTrial(False, f"As cron would start it, {said}", f"If you change its file, {trust_again}.")
    cause = f"{name} {CAUSES[ending.outage]}." if ending.outage else ""
    if ending.outage is OutageKind.LOGIN:
        mend = f"Log in, or name its key under `[secrets]` in {runner.file} and {trust_again}."
        next_move = f"Cron has none of your shell's variables. {mend}"
    elif ending.outage is OutageKind.SANDBOX:
        next_move = f"Install what it lacks, and {trust_again} in a shell that finds it."
    elif ending.outage:
        next_move = "Try again later."
    else:
        next_move = f"If it lacks a program, {trust_again} in a shell that finds it. A variable goes under `[secrets]`."
    detail = " ".join(filter(None, ("As cron would start it,", cause, *said.split("\n")[:2])))
    return RunnerTrial(False, detail[:_DETAIL_CHARACTERS], next_move, said)
