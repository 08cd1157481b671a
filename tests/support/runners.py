"""Runners whose agent is a shell script, and a small project for them to work on."""

import json
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
import tomlkit

from remit.adapters.bootstrap import Remit
from remit.adapters.runners.programs import HostPrograms
from remit.domain.stamps import digest
from remit.projections.brains import Brains
from remit.service.attempts.worker import work
from remit.service.owner import arming
from remit.service.queries.runners import arming_of
from tests.support.command import Command
from tests.support.owner import Owner
from tests.support.repository import Repository

TILL = {
    "README.md": "# Till\n",
    "lib/total.sh": 'total() { echo "$(($1 - $2))"; }\n',
    "bin/receipt.sh": "echo receipt\n",
    "tests/test_total.sh": '. lib/total.sh && [ "$(total 3 0)" = 3 ]\n',
}
GATE = 'for t in tests/*.sh; do sh "$t" || { echo "$t is red"; exit 1; }; done'
FAULT = "total in lib/total.sh subtracts, and should add"
MEND = "sed s/-/+/ lib/total.sh > mended && mv mended lib/total.sh"
ADD_TEST = """echo '. lib/total.sh && [ "$(total 1 2)" = 3 ]' > tests/test_sum.sh"""


def says(output="done", cost=None, status="success", turns=1):
    """A command that prints a result in the `json` format."""
    return f"echo '{json.dumps({'status': status, 'output': output, 'cost_usd': cost, 'turns': turns})}'"


@dataclass
class Runners:
    """Each script has `$D`, a folder in which it can leave what it saw. Every call is noted there."""

    remit: Command
    folder: Path

    def write(self, name, script="true", *, ask=None, verify=None, **keys):
        def shell(role, text):
            return ["sh", "-c", f'D="$0"; echo {role} >> "$D/{name}.calls"; {text}', "{spec_dir}"]

        spec = {"name": name, "description": f"The {name}", "command": shell("work", script)}
        spec |= {"ask": shell("ask", ask)} if ask else {}
        spec |= {"verify": [["sh", "-c", verify]]} if verify else {}
        (file := self.folder / f"{name}.toml").write_text(tomlkit.dumps(spec | keys))
        return file

    def add(self, name, script="true", **keys):
        return self.remit("runner", "add", self.write(name, script, **keys))

    def priced(self, name, answer="done", cost=None, status="success", first="true", **keys):
        return self.add(name, f"{first}; {says(answer, cost, status)}", output="json", **keys)

    def calls(self, name):
        return self.left(f"{name}.calls").split()

    def left(self, name):
        file = self.folder / name
        return file.read_text() if file.exists() else ""

    def pid(self, name="pid"):
        """The process whose id a script writes with `echo $$ > "$D/pid"`, once it has."""
        eventually(lambda: self.left(name).endswith("\n"))
        return int(self.left(name))


@pytest.fixture
def runners(remit, tmp_path):
    (tmp_path / "specs").mkdir()
    return Runners(remit, tmp_path / "specs")


@pytest.fixture
def repo(tmp_path):
    """In place of the usual `shop`: one in shell, whose gate takes no time."""
    return Repository.copied(tmp_path / "shop", TILL)


@pytest.fixture
def till(app, remit):
    """The owner of that project, who has set its gate and ratified its blocks."""
    remit("brain", "set", "--gate", GATE)
    owner = Owner(app)
    owner.ratify()
    return owner


@pytest.fixture
def workers_inline(monkeypatch):
    """A worker's own code, without the second that it takes to start Python. Other tests start real ones."""

    def start_worker(programs, attempt_id, log, **_):
        with closing(Remit()) as app:
            work(app, attempt_id)

    monkeypatch.setattr(HostPrograms, "start_worker", start_worker)


def arm(owner, runner, brain="shop"):
    with owner.app.log.read() as view:
        offers = arming_of(owner.app, view, view.of(Brains).named(brain)).offers
    offer = next(offer for offer in offers if offer.runner == runner)
    return arming.arm(owner.app, offer.brain_id, offer.runner_id, digest(offer), owner.stamp())


def eventually(look):
    """Wait until `look` finds something, and give that."""
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
