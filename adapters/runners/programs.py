"""Starts runners' programs, and the workers that carry out attempts."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from remit.adapters.git.environments import agents_variables
from remit.adapters.process.supervision import AwakeClock, supervise, tail_of
from remit.adapters.runners import logs, packet_files
from remit.adapters.runners.secrets import secret_variables
from remit.domain.processes import Exited, Process
from remit.domain.runners.spec import filled, uses
from remit.domain.secrets import mask_secrets_too
from remit.service.ports.processes import Processes, Stop
from remit.service.ports.runners import Launch

TAIL_CHARACTERS = 4_000


class HostPrograms:
    def __init__(self, home: Path, log_folder: Path, processes: Processes) -> None:
        self._home = home
        self._log_folder = log_folder
        self._processes = processes
        self._awake = AwakeClock()

    def run(self, launch: Launch, stop: Stop) -> Exited:
        given, budget = launch.stdin.encode(), _decimal(launch.budget_usd)
        variables = dict(launch.place.variables or agents_variables())
        # The last is where `remit` itself is, for `remit peer`.
        paths = (variables.get("PATH", os.defpath), launch.runner.search_path or "", os.path.dirname(sys.executable))
        folders = ":".join(paths).split(":")
        own = {"REMIT_RUN": launch.run_id, "REMIT_AGENT": launch.agent, "REMIT_BUDGET_USD": budget}
        variables |= {name: value for name, value in own.items() if value}
        variables |= {"REMIT_HOME": str(self._home), "PATH": ":".join(dict.fromkeys(filter(None, folders)))}
        if launch.agent:
            from remit.adapters.runners.sandboxes import require_sandbox  # An idle sweep needs no presets.

            require_sandbox(launch.runner, launch.place.folder, variables["PATH"])
        if launch.agent and (secrets := secret_variables(launch.runner, variables, stop)):
            variables |= secrets
            mask_secrets_too(secrets)
        with ExitStack() as made:
            packet = made.enter_context(packet_files.packet_file(self._log_folder, launch.log, given))
            values = {"packet_file": packet, "budget_usd": budget, "spec_dir": os.path.dirname(launch.runner.file)}
            values["variable_names"] = json.dumps(sorted(filter(str.isidentifier, variables)), ensure_ascii=False)
            if uses(launch.command, "gemini_home"):
                from remit.adapters.runners.gemini_home import HOME_VARIABLE, gemini_home

                home = made.enter_context(gemini_home(variables, launch.runner.spec.timeout_s))
                values["gemini_home"] = variables[HOME_VARIABLE] = home
            command, limit_s = filled(launch.command, values), launch.runner.spec.timeout_s
            ended = supervise(
                command,
                launch.place.folder,
                variables,
                limit_s,
                stdin=given,
                apart=True,
                sink=self._sink(launch),
                included=launch.place.included,
                stop=stop,
                temporary=[packet],
            )
        tails = (ended.tail(TAIL_CHARACTERS), tail_of(ended.stderr, TAIL_CHARACTERS))
        return Exited(ended.status, ended.timed_out, ended.stdout.decode(errors="replace"), *tails, ended.started)

    def start_worker(self, attempt_id: str, log: str, *, for_agent: bool = False) -> Process | None:
        """Start a worker. It holds none of the caller's pipes, so cron and a shell do not wait for it."""
        with self._file(log).open("ab") as crashes:
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "remit.adapters.worker", attempt_id],
                cwd="/",
                env=os.environ | {"REMIT_HOME": str(self._home)} | ({"AI_AGENT": "remit"} if for_agent else {}),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=crashes,
                start_new_session=True,
            )
        threading.Thread(target=worker.wait, daemon=True).start()  # The Hall lives on, and would gather zombies.
        return self._processes.identify(worker.pid)

    def crons_variables(self) -> dict[str, str]:
        kept = {name: os.environ[name] for name in ("HOME", "LOGNAME", "REMIT_DATABASE_URL") if name in os.environ}
        return kept | {"SHELL": "/bin/sh", "PATH": "/usr/bin:/bin", "AI_AGENT": "remit"}

    def tidy(self) -> None:
        packet_files.remove_abandoned(self._log_folder)

    def this_process(self) -> Process:
        process = self._processes.identify(os.getpid())
        assert process is not None
        return process

    def clock(self) -> float:
        return self._awake()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def note(self, log: str, line: str) -> None:
        logs.LogWriter(self._file(log)).write(f"[remit] {line.rstrip()}\n".encode())

    def log_size(self, log: str) -> int:
        try:
            return self._file(log).stat().st_size
        except OSError:
            return 0

    def read_log(self, log: str, more: Callable[[], bool]) -> Iterator[str]:
        return filter(None, logs.read(self._file(log), more))

    def _sink(self, launch: Launch) -> Callable[[bytes], None]:
        from remit.domain.runs.narration import Narrator  # An idle sweep runs nothing.

        log, form = logs.LogWriter(self._file(launch.log)), launch.runner.spec.output
        is_a_stream = launch.agent and form in Narrator.FORMS
        return logs.NarratedLog(log, Narrator(form).tell).write if is_a_stream else log.write

    def _file(self, log: str) -> Path:
        return self._log_folder / f"{log}.log"


def _decimal(amount: float) -> str:
    """Write an amount with no exponent, which few programs' flags accept."""
    text = f"{amount:.6f}".rstrip("0")
    return text + "0" * text.endswith(".")
