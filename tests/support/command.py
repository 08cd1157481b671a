"""The `remit` command for tests: in this process for speed, or as a real one."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from click.testing import CliRunner

from remit.adapters.cli.root import remit

PROGRAM = str(Path(sys.executable).with_name("remit"))


@dataclass(frozen=True)
class Command:
    cwd: Path
    env: dict = field(default_factory=dict)

    def __call__(self, *args, stdin=None):
        """The JSON answer of a command that succeeds."""
        result = self.run("--json", *args, stdin=stdin)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def refused(self, *args, stdin=None):
        """The JSON of a command that exits 1."""
        result = self.run("--json", *args, stdin=stdin)
        assert result.exit_code == 1, result.output
        return json.loads(result.stdout)

    def text(self, *args, stdin=None):
        """What a person sees."""
        result = self.run(*args, stdin=stdin)
        assert result.exit_code == 0, result.output
        return result.stdout

    def run(self, *args, stdin=None):
        arguments = ["-C", str(self.cwd), *map(str, args)]
        return CliRunner().invoke(remit, arguments, input=stdin, env=self.env, catch_exceptions=False)

    def start(self, *args, **options):
        """A real process, with text pipes."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([PROGRAM, *map(str, args)], cwd=self.cwd, env=os.environ | self.env, **pipes | options)

    def at(self, place):
        """The same command in another folder or repository."""
        return replace(self, cwd=place if isinstance(place, Path) else place.root)

    def with_env(self, **variables):
        return replace(self, env=self.env | {name: str(value) for name, value in variables.items()})

    def as_agent(self, name):
        """Named, and in an agent's environment."""
        return self.with_env(REMIT_AGENT=name, AI_AGENT="1")
