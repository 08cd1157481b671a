"""What `remit doctor` looks at. Only trying the gate is recorded, and a check that cannot run stops no other."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import closing
from enum import StrEnum

from remit.adapters.bootstrap import Remit
from remit.adapters.failures import refusing
from remit.adapters.git import program as git
from remit.adapters.hooks import drops
from remit.adapters.install.faults import installation_faults
from remit.adapters.install.programs import Program
from remit.adapters.store.moves import stray_log
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.gates import Gate, GateResult, GateRun, env_hint, gate_refusal, remedy_for
from remit.domain.instants import DAY, Instant, from_epoch
from remit.domain.refusals import Refusal
from remit.domain.values import Value
from remit.domain.wording import counted
from remit.service import proofs
from remit.service.brains.binding import bind, brain_holding
from remit.service.brains.gate_trial import try_on_target
from remit.service.brains.proof import gate_of, target_of
from remit.service.home import state
from remit.service.log import verify, verify_end
from remit.service.ports.processes import Stop
from remit.service.queries.log import head
from remit.service.queries.runners import faults_of, list_runners

OLDEST_GIT = (2, 38)
LOCK_WAIT_S = 2.0
KEPT_SHOWN = 10
MAX_EVENTS_VERIFIED = 10_000
"""Of a longer log, only the end is checked here. All of a year's takes seconds."""
DROPS_SHOWN_S = 7 * DAY


class Health(StrEnum):
    OK = "ok"
    WARN = "warn"
    FAIL = "fail"


class Check(Value, frozen=True):
    name: str
    status: Health
    detail: str
    next_move: str | None = None
    output_tail: str | None = None
    """The end of what a gate printed, if it was run and did not pass."""


class Dropped(Value, frozen=True):
    """The events of one kind that hooks dropped for one cause."""

    event: str
    code: str
    count: int
    last_at: Instant
    message: str | None
    """Of the last one. An agent does not see it, since it may name another brain's files."""
    next_move: str | None


class Diagnosis(Value, frozen=True):
    ok: bool
    checks: list[Check]
    dropped: list[Dropped]


def diagnose(caller: Caller, try_gate_until: Stop | None = None) -> Diagnosis:
    """Check everything. With `try_gate_until`, the gate is run on the target too, unless that says to stop."""
    dropped = _dropped(caller)
    with closing(Remit() if try_gate_until else Remit(wait_s=LOCK_WAIT_S)) as app:
        log = list(_or_failure("log", _log(app)))  # First, since opening it makes a new user's home.
        checks = [
            *_or_failure("git", _git()),
            *_or_failure("home", _home(app)),
            *log,
            *_or_failure("stray log", _stray_log(app)),
            *_or_failure("brain", _brain(app, caller, try_gate_until)),
            *_or_failure("runner", _runners(app, caller)),
            *_or_failure("kept", _kept(app)),
            *_agents(app, caller, if_none=Health.WARN if try_gate_until else Health.FAIL),
        ]
    # Every check that reads the log fails as the log's own did.
    checks = [check for check in checks if check in log or check.detail != log[-1].detail]
    if total := sum(each.count for each in dropped):
        checks.append(Check("hooks", Health.WARN, f"Hooks dropped {counted(total, 'event')} in the last week."))
    return Diagnosis(all(check.status is not Health.FAIL for check in checks), checks, dropped)


def _or_failure(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    """Run checks, which are lazy, and give a failed one in place of a refusal."""
    try:
        with refusing():
            yield from checks
    except Refusal as refusal:
        yield Check(name, Health.FAIL, f"{refusal.code}: {refusal.message}", refusal.next_move)


def _git() -> Iterator[Check]:
    version = git.text("/", "--version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST_GIT:
        yield Check("git", Health.OK, version)
    else:
        yield Check("git", Health.FAIL, f"{version} is too old.", "Install git 2.38 or later.")


def _home(app: Remit) -> Iterator[Check]:
    home = app.home
    if not home.is_dir() or not os.access(home, os.W_OK | os.X_OK):
        yield Check("home", Health.FAIL, f"{home} is no writable folder.", "Make it one, or set REMIT_HOME to one.")
    elif home.stat().st_mode & 0o077:
        yield Check("home", Health.WARN, f"Other users can enter {home}.", f"Run `chmod 700 {home}`.")
    else:
        yield Check("home", Health.OK, str(home))


def _log(app: Remit) -> Iterator[Check]:
    if (events := head(app).position) <= MAX_EVENTS_VERIFIED:
        verify(app)
        extent, next_move = "", None
    else:
        verify_end(app, MAX_EVENTS_VERIFIED)
        extent, next_move = f" over the last {MAX_EVENTS_VERIFIED:,}", "`remit log verify` checks them all."
    with app.log.read() as view:
        paused_at = state(view).paused_at
    if paused_at:
        yield Check("pause", Health.WARN, f"Remit has been paused since {paused_at}.", "Run `remit resume`.")
    with app.log.transaction():  # It takes the lock, as a hook would, and appends nothing.
        pass
    detail = f"{counted(events, 'event')}; the chain holds{extent}, and it can be written."
    yield Check("log", Health.OK, detail, next_move)


def _stray_log(app: Remit) -> Iterator[Check]:
    if stray := stray_log(app.location):
        if stray.copied:
            detail, next_move = f"PostgreSQL has all of {stray.file}, which is no longer used.", "Delete it."
        else:
            detail = f"{stray.file} is a second log, with events that PostgreSQL lacks ({stray.events} in all)."
            next_move = "Two logs cannot be merged. Move it to a new folder, and read it with REMIT_HOME set to that."
        yield Check("stray log", Health.WARN, detail, next_move)


def _brain(app: Remit, caller: Caller, stop: Stop | None) -> Iterator[Check]:
    if (checkout := app.places.locate(caller.cwd)) is None:
        health = Health.FAIL if stop else Health.WARN
        yield Check("brain", health, "This folder is not in a git worktree.", "Run it in one, to check that too.")
        return
    if (brain := bind(app, caller).brain if stop else brain_holding(app, checkout)) is None:
        yield Check("brain", Health.OK, "This repository becomes a brain at its first use.")
        return
    yield Check("brain", Health.OK, brain.name)
    yield _target(app, brain, checkout.root)
    if (gate := gate_of(app, brain, None, checkout.root)) is None:
        health = Health.FAIL if stop else Health.WARN
        yield Check("gate", health, "No test command is evident.", "Run `remit brain set --gate CMD`.")
    elif stop:
        yield _tried(try_on_target(app, brain, checkout.root, gate, stop))
    else:
        yield _as_last_seen(app, brain, gate)


def _target(app: Remit, brain: Brain, root: str) -> Check:
    next_move = "Run `remit brain set --target BRANCH`."
    if (target := target_of(app, brain, root)) is None:
        return Check("target", Health.WARN, "No default branch is evident.", next_move)
    if app.repositories.commit(root, "HEAD") and not app.repositories.commit(root, f"refs/heads/{target}"):
        return Check("target", Health.WARN, f"There is no branch {target} here to land on.", next_move)
    return Check("target", Health.OK, target)


def _tried(run: GateRun) -> Check:
    """Report the run that `--gate` has just made on the target."""
    if run.result is GateResult.GREEN:
        health, flaky = (Health.WARN, " It is flaky: it has been red there too.") if run.flaky else (Health.OK, "")
        return Check("gate", health, f"`{run.command}` passed on {run.commit[:12]}.{flaky}")
    refusal = gate_refusal(run)
    said, next_move = {
        GateResult.RED: ("is red on the target.", f"Make it green there, or set another gate. {env_hint(run)}"),
        GateResult.UNRUNNABLE: ("could not run.", refusal.next_move),
        GateResult.INTERRUPTED: ("was interrupted.", refusal.next_move),
    }[run.result]
    return Check("gate", Health.FAIL, f"`{run.command}` {said}", next_move, str(refusal.evidence["output_tail"]))


def _as_last_seen(app: Remit, brain: Brain, gate: Gate) -> Check:
    with app.log.read() as view:
        last = proofs.last_word_on(app, view, brain.brain_id, gate)
    if last is None:
        detail = f"`{gate.command}` has not been seen to pass in this environment."
        return Check("gate", Health.WARN, detail, "Run `remit doctor --gate`.")
    if last.result is GateResult.UNRUNNABLE:
        next_move = f"{remedy_for(last)} Then run `remit doctor --gate`."
        return Check("gate", Health.WARN, f"`{gate.command}` could not run when it was last tried.", next_move)
    return Check("gate", Health.OK, gate.command)


def _runners(app: Remit, caller: Caller) -> Iterator[Check]:
    for runner in list_runners(app, caller).runners:
        if not runner.trusted:
            next_move = f"Read its file, then run `remit runner trust {runner.name}`."
            yield Check("runner", Health.WARN, f"The spec of {runner.name} is {runner.state}.", next_move)
        for fault in faults_of(app, caller, runner.name):
            yield Check("runner", Health.WARN, fault.message, fault.next_move)


def _kept(app: Remit) -> Iterator[Check]:
    if folders := app.workspaces.kept():
        more = f"\nand {len(folders) - KEPT_SHOWN:,} more" if len(folders) > KEPT_SHOWN else ""
        detail = (
            "\n".join([f"What runners left is in {counted(len(folders), 'folder')}:", *folders[-KEPT_SHOWN:]]) + more
        )
        next_move = "Take what you need and delete the folder, or a worktree with `git worktree remove --force FOLDER`."
        yield Check("kept", Health.OK, detail, next_move)


def _agents(app: Remit, caller: Caller, if_none: Health) -> list[Check]:
    checkout = app.places.locate(caller.cwd)
    checks: list[Check] = []
    for program in Program:
        for scope in (checkout, None) if checkout and program.has_project_settings else (None,):
            checks += _or_failure(program, _installation(program, scope, checkout))
    none = Check("agents", if_none, "No agent program here has Remit installed.", "Run `remit install`.")
    return list(dict.fromkeys(checks)) or [none]


def _installation(program: Program, scope: Checkout | None, here: Checkout | None) -> Iterator[Check]:
    faults = installation_faults(program, scope, here)
    if faults == []:
        yield Check(program, Health.OK, f"Installed for {'this worktree' if scope else 'all of your repositories'}.")
    for fault in faults or ():
        yield Check(program, Health.FAIL if fault.is_broken else Health.WARN, fault.detail, fault.next_move)


def _dropped(caller: Caller) -> list[Dropped]:
    groups: dict[tuple[str, str], list[drops.Drop]] = {}
    for drop in drops.read():
        if drop.at >= time.time() - DROPS_SHOWN_S:
            groups.setdefault((drop.event, drop.code), []).append(drop)
    dropped = []
    for same in groups.values():
        last = same[-1]
        words = (None, None) if caller.marker else (last.message, last.next_move or None)
        dropped.append(Dropped(last.event, last.code, len(same), from_epoch(last.at), *words))
    return dropped
