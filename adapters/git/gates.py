"""Running a gate in a throw-away worktree."""

import dataclasses
import hashlib
import hmac
import os
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from remit.adapters.git import program as git
from remit.adapters.git.commits import scratch_commit
from remit.adapters.git.edits import copy_edits
from remit.adapters.git.environments import own_environment, run_in
from remit.adapters.git.folders import held
from remit.adapters.git.ignored_files import copy_ignored, lacking_in
from remit.adapters.git.preparation import Prepared
from remit.adapters.git.worktree_list import checkouts_of
from remit.adapters.git.worktrees import throwaway
from remit.adapters.process import trees
from remit.adapters.process.supervision import NOT_EXECUTABLE, Ended
from remit.adapters.process.turns import turn
from remit.domain.gates import Gate, GateResult, GateRun
from remit.domain.instants import HOUR, from_epoch
from remit.domain.proofs import decide
from remit.domain.proofs.environment import environment_of, withheld_in
from remit.domain.proofs.output import Reading, lacks_variables, of_setup, read_ending
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask

TIMEOUT_S = HOUR
TAIL_CHARACTERS = 16_000
_READ_CHARACTERS = 64_000
ENDED_BY_REMIT = 124
"""Stands for the exit status of a command that never gave one, as with `timeout`."""
_SCRIPT_FILES = ("Makefile", "makefile", "GNUmakefile", "package.json")
_GIT_SETTINGS_FROM = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_ATTR_SOURCE")
"""git checks the tree out with the caller's own settings, and a filter among those can change any file."""
_NOT_STARTED = Ended(NOT_EXECUTABLE, False, b"", b"", b"", hashlib.sha256().hexdigest())


@dataclasses.dataclass(frozen=True)
class _Source:
    """The checkout that a run is asked from, and what it takes from there beside the commit."""

    root: str
    uncommitted: bool
    ignored: bool


class WorktreeGates:
    def __init__(self, folder: Path, timeout_s: float = TIMEOUT_S, host: str = "") -> None:
        self._folder = folder
        self._shared = folder.with_name("proofs")
        self._shared.mkdir(exist_ok=True)
        self._mark = hashlib.sha256(bytes(self._shared.resolve())).hexdigest()[:16]
        self._timeout_s = timeout_s
        self._host = host

    def offered(self) -> Mapping[str, str]:
        return os.environ

    def conditions(self, gate: Gate) -> str:
        """Make the digest with a key that stays on this host, so that no password can be guessed from the log."""
        variables = sorted(environment_of(gate, os.environ).deciding.items())
        with held(self._shared):
            if not (key := self._shared / "key").exists():
                key.write_bytes(os.urandom(32))
        facts = ascii((self._host, gate.command, gate.setup, variables, [*map(os.environ.get, _GIT_SETTINGS_FROM)]))
        return hmac.new(key.read_bytes(), facts.encode(), "sha256").hexdigest()[:32]

    def run(
        self,
        root: str,
        commit: str,
        gate: Gate,
        stop: Callable[[], bool] | None = None,
        *,
        uncommitted: bool = False,
        ignored: bool = False,
    ) -> GateRun:
        stop = stop or (lambda: False)
        if uncommitted and git.resolve(root, commit) is None:
            commit = scratch_commit(root, git.text(root, "mktree"), [])
        run_once = partial(self._run_once, _Source(root, uncommitted, ignored), commit, gate, stop)
        if trees.is_within(self._mark):  # The gate that runs this one holds a turn, and would wait for it for ever.
            return run_once()
        with turn(self._shared, stop) as overlapped:
            run = run_once()
            if not decide.must_repeat(run, overlapped=overlapped()):
                return run
        with turn(self._shared, stop, alone=True):
            return decide.repeated(run, run_once())

    def _run_once(self, source: _Source, commit: str, gate: Gate, stop: Callable[[], bool]) -> GateRun:
        commit, tree = git.text(source.root, "rev-parse", f"{commit}^{{commit}}", f"{commit}^{{tree}}").split()
        started_at, ended, reading = from_epoch(time.time()), _NOT_STARTED, Reading(GateResult.INTERRUPTED)
        if missing := environment_of(gate, os.environ).missing:
            reading = lacks_variables(missing)
        elif not stop():
            try:
                ended, reading = self._execute(source, commit, gate, stop)
            except Refusal as refusal:  # No worktree could be made. Ctrl-C ends git too.
                if not stop():
                    reading = Reading(GateResult.UNRUNNABLE, refusal.next_move, remark=f"{mask(refusal.message)}\n")
        status = ENDED_BY_REMIT if ended.status is None else ended.status
        tail = ended.tail(TAIL_CHARACTERS) + reading.remark
        times = started_at, from_epoch(time.time())
        return replace(
            GateRun(gate.command, commit, tree, reading.result, status, ended.digest, tail, *times),
            conditions=None if source.uncommitted or source.ignored else self.conditions(gate),
            symptoms=reading.symptoms,
            next_move=reading.remedy,
            withheld=() if status == 0 else withheld_in(tail, gate, os.environ),
        )

    def _execute(self, source: _Source, commit: str, gate: Gate, stop: Callable[[], bool]) -> tuple[Ended, Reading]:
        with throwaway(self._folder, source.root, commit) as worktree:
            prepared = self._fill(worktree, source, gate)
            shell = partial(run_in, worktree, prepared, gate, timeout_s=self._timeout_s, stop=stop)
            setup = prepared.setup
            failed_setup = setup if setup and (ended := shell(setup)).status != 0 else None
            if not failed_setup:
                ended = shell(gate.command)
            files = (worktree / name for name in _SCRIPT_FILES if (worktree / name).is_file())
            script = "\n".join([failed_setup or gate.command, *(file.read_text("utf-8", "replace") for file in files)])
            checkouts = dict.fromkeys([source.root, checkouts_of(source.root)[0]]) if ended.status else ()
            absent = [path for each in checkouts if os.path.isdir(each) for path in lacking_in(worktree, Path(each))]
        # Each run has a folder of its own, which must not make two failures differ.
        output = ended.tail(_READ_CHARACTERS).replace(f"{worktree}/", "").replace(str(worktree.parent), "")
        reading = read_ending(script, ended.status, output, self._timeout_s if ended.timed_out else None, absent)
        return ended, of_setup(reading, failed_setup, is_owners=failed_setup == gate.setup) if failed_setup else reading

    def _fill(self, worktree: Path, source: _Source, gate: Gate) -> Prepared:
        """Give a fresh worktree its packages and environment, and what it takes from the checkout."""
        try:
            if source.uncommitted:
                copy_edits(Path(source.root), worktree)
            # Before the owner's included files, since the graded worktree may have its own version of one.
            settings = copy_ignored(Path(source.root), worktree) if source.ignored else []
        except OSError as error:
            message = f"The worktree could not be copied: {error}"
            raise Refusal(Code.GATE_UNRUNNABLE, message, "Mend what it names, and try again.") from error
        prepared = own_environment(worktree, source.root, gate)
        variables = trees.marked(prepared.variables, self._mark)
        return dataclasses.replace(prepared, variables=variables, included=(*prepared.included, *settings))
