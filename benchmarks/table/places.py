"""A home with the repository in which the table's work is done, and the ids that this work has made."""

import json
import os
import re
import shlex
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

from benchmarks.figures import PROGRAM
from benchmarks.ranking.synthetic import Project
from benchmarks.scale import LIVE_AGENTS, Home
from benchmarks.sessions import Session
from remit.adapters.bootstrap import Remit
from remit.domain.stamps import Stamp, StampOrigin
from remit.service.owner.rulings import rule_on_claim

FILES, COMMITS = 2_000, 60_000
"""Of the large repository that is made if none is named. SymPy has about as many."""
FILE, TASK = "domain/paths.py", "Let a glob in a fence match a folder's files"
_RUNNERS = {
    "fixer": {"command": ["sh", "-c", "cat > /dev/null; echo $REMIT_RUN > fix.txt; echo Fixed"], "max_cost_usd": 0.1},
    "asker": {"command": ["sh", "-c", 'cat > /dev/null; echo "QUESTION: Which one?"']},
    "holder": {"command": ["sh", "-c", "echo $REMIT_RUN > {spec_dir}/run; cat {spec_dir}/end"]},
}
_PLAN = 'title = "Globs"\n[[task]]\nkey = "a"\ntitle = "Match"\n[[task]]\nkey = "b"\ntitle = "Say so"\nafter = ["a"]\n'


def made_up_repository(folder: Path) -> Path:
    if not (root := folder / "large").exists():
        Project(FILES, functions=4).write(draft := folder / "large.draft", COMMITS)
        draft.rename(root)
    return root


class Place:
    def __init__(self, home: Home, large: Path | None) -> None:
        """With `large`, the brain's repository takes in that one's history and files, and keeps its own past."""
        self.home, self.files = home, home.folder / "table"
        self.files.mkdir()
        self.names = {"files": str(self.files), "file": FILE, "task": TASK, "earlier": str(home.events)}
        if large:
            self._merge(large)
        for name, spec in _RUNNERS.items():
            lines = [f"{key} = {json.dumps(value)}" for key, value in ({"name": name} | spec).items()]
            (self.files / f"{name}.toml").write_text("\n".join([*lines, "[delegation]", "enabled = true"]))
        (self.files / "plan.toml").write_text(_PLAN)
        (self.files / "issues.json").write_text(json.dumps([{"number": 1, "title": TASK, "body": FILE}]))
        with patch.dict(os.environ, home.environment):
            session = Session(home.root, self.files, "table", "claude-sonnet-4-5")
            session.turn(TASK, (FILE, "GLOB_MARKS = '*?['\n"))
            session.end()
        self.git("commit", "-qam", TASK)
        for name in ("tree", "other_tree"):
            tree = self.names[name] = str(self.files / name)
            self.git("worktree", "add", "-qb", name, tree)
            self.git("-C", tree, "mv", "domain/wording.py", "domain/words.py")
            self.git("-C", tree, "commit", "-qm", f"Rename a module in the {name}")

    def remit(self, line: str, says: str) -> float:
        """Run a command line, whose `NAME=VALUE` words come first, and check what it prints. It gives the seconds."""
        words, environment = [self.filled(word) for word in shlex.split(line)], dict(self.home.environment)
        while re.match(r"[A-Z_]+=", words[0]):
            environment.update([words.pop(0).split("=", 1)])
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        started = time.perf_counter()
        done = subprocess.run([PROGRAM, *words], cwd=self.home.root, env=environment, text=True, **streams)
        seconds = time.perf_counter() - started
        self.require(line, done.stdout, says, succeeded=done.returncode == 0)
        return seconds

    def require(self, work: str, answer: str, says: str, *, succeeded: bool) -> None:
        """A refusal is quick, so each answer must match `says`. What its named groups match is kept for later work."""
        if not succeeded or not (found := re.search(self.filled(says), answer, re.DOTALL)):
            raise SystemExit(f"`{work}` did not do its job, or did not say {says!r}:\n{answer[-2000:]}")
        self.names |= found.groupdict()

    def filled(self, text: str) -> str:
        """Put in the value of each `{name}`."""
        return re.sub(r"{(\w+)}", lambda found: self.names[found[1]], text)

    def git(self, *words: str) -> str:
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
        return subprocess.check_output(
            ["git", *identity, *words], cwd=self.home.root, env=self.home.environment, text=True
        ).strip()

    def verify_claim(self) -> None:
        with closing(Remit(self.home.environment)) as app:
            with app.log.read() as view:
                stamp = Stamp(StampOrigin.UI, view.head)
            rule_on_claim(app, self.names["claim"], stamp, holds=True)

    def have_a_question_asked(self) -> None:
        self.remit("runner add {files}/asker.toml", "is trusted")
        self.remit("mission open Ask", r"(?P<asking>msn_\w+)")
        self.remit("mission spawn {asking} --runner asker --wait", "Which one")

    def settle(self) -> None:
        """Give both homes the same agents at work, and the sweep nothing to do, so that only their past differs."""
        self.remit("log head", r"(?P<lately>\d+):")
        self.remit("cost", "total")  # The first closes the transcripts of the whole year.
        self.remit("sweep", "")
        for number in range(LIVE_AGENTS):
            self.remit(f"--agent=live-{number} presence beat --ttl=600 --path=part{number}", "live")

    def export(self) -> None:
        self.home.run("sh", "-c", '"$0" log export > "$1"', PROGRAM, f"{self.files}/export")()

    def edit(self) -> None:
        with (self.home.root / FILE).open("a") as file:
            file.write("FOLDER_MARK = '/'\n")

    @contextmanager
    def during_a_run(self) -> Iterator[None]:
        """Only a live run has peers, so one waits meanwhile."""
        for pipe in ("run", "end"):
            os.mkfifo(self.files / pipe)
        self.remit("runner add {files}/holder.toml", "is trusted")
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = (PROGRAM, "run", "holder", "Wait")
        with subprocess.Popen(command, cwd=self.home.root, env=self.home.environment, **streams):
            self.names["live_run"] = (self.files / "run").read_text().strip()
            try:
                yield
            finally:
                (self.files / "end").write_text("Done")

    def _merge(self, large: Path) -> None:
        """Its objects are borrowed, and its history becomes the first parent's."""
        objects = self.git("-C", str(large), "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (self.home.root / ".git/objects/info/alternates").write_text(f"{objects}\n")
        own = self.git("rev-parse", "HEAD")
        self.git("reset", "-q", "--hard", self.git("-C", str(large), "rev-parse", "HEAD"))
        self.git("merge", "-q", "--allow-unrelated-histories", "--strategy-option=theirs", "-m", "Merge", own)
