"""A scratch home and repository, and the real `remit` and `git` run in them."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from remit.adapters.demo import project
from remit.domain.callers import AGENT_MARKERS
from remit.domain.refusals import Code, Refusal

T = TypeVar("T")


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.home = self.folder / "home"
        self.repository = self.folder / project.NAME
        # Nothing of the user's own home, database or git settings may reach the demo. An agent may run it too:
        # all that it then sets up is this scratch home, with the demo's own gate and runner.
        kept = (name for name in os.environ if not name.startswith(("REMIT_", "GIT_")) and name not in AGENT_MARKERS)
        self.environment = {name: os.environ[name] for name in kept} | {
            "REMIT_HOME": str(self.home),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def start_repository(self, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            self.append(path, text)
        self.git("init", "--initial-branch", "main")
        self.git("config", "user.name", "Remit demo")
        self.git("config", "user.email", "demo@example.invalid")
        self.commit("Copy some of the standard library")

    def append(self, path: str, text: str) -> None:
        file = self.repository / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a", encoding="utf-8") as opened:
            opened.write(text)

    def commit(self, message: str) -> None:
        self.git("add", "--all")
        self.git("commit", "--message", message)

    def git(self, *args: str) -> str:
        return self._run(("git",), args).decode(errors="replace")

    def remit(self, *args: str) -> bytes:
        return self._run((sys.executable, "-P", "-m", "remit.adapters.main", "--json"), args)

    def ask(self, answer: type[T], *args: str) -> T:
        return msgspec.json.decode(self.remit(*args), type=answer)

    def _run(self, program: tuple[str, ...], args: tuple[str, ...]) -> bytes:
        done = subprocess.run(
            (*program, *args), cwd=self.repository, env=self.environment, input=b"", capture_output=True, check=False
        )
        if done.returncode:
            raise stopped(f"Its step `{args[0]}` failed.", (done.stdout + done.stderr).decode(errors="replace"))
        return done.stdout


def stopped(cause: str, output: str = "") -> Refusal:
    next_move = "Run `remit demo --keep`, and look into the folder that it leaves."
    return Refusal(Code.CHECK_FAILED, f"The demo has stopped. {cause}", next_move, output=output[-4000:])
