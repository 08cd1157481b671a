"""Plans whose tasks a shell script does."""

import json
from dataclasses import dataclass

import pytest
import tomlkit

from tests.support.command import Command
from tests.support.runners import Runners

# A task's brief is `do-KEY`. The script runs `KEY.sh` if the test wrote one, and else makes `KEY.txt`.
WORKER = r"""
prompt=$(cat); key=$(printf %s "$prompt" | grep -o 'do-[a-z]*' | head -1 | cut -c4-)
printf %s "$prompt" > "$D/$key.prompt"; ls > "$D/$key.saw"; echo "$key" >> "$D/paid"
id=$(printf %s "$prompt" | grep -o 'dlg_[0-9a-f]*' | head -1)
if [ -e "$D/$key.sh" ]; then . "$D/$key.sh"; else echo "$key" > "$key.txt"; fi
printf '{"status": "success", "cost_usd": 0.25, "output": "[remit %s]\\nOUTCOME: success\\nFINDINGS:\\n- %s"}\n' \
  "$id" "The $key needs care."
"""


@dataclass
class Plans:
    remit: Command
    runners: Runners
    plan_id: str = ""

    def file(self, **tasks):
        """Each task is given as the keys that it comes after, or as its fields."""
        fields = {key: each if isinstance(each, dict) else {"after": each.split()} for key, each in tasks.items()}
        usual = {
            key: {"key": key, "title": f"Add {key}", "brief": f"do-{key}", "paths": [f"{key}.txt"]} for key in tasks
        }
        document = {"title": "Gift cards", "task": [usual[key] | fields[key] for key in tasks]}
        (file := self.runners.folder / "plan.toml").write_text(tomlkit.dumps(json.loads(json.dumps(document))))
        return file

    def add(self, **tasks):
        added = self.remit("plan", "add", self.file(**tasks))
        self.plan_id = added["plan_id"]
        return {each["key"]: each["mission_id"] for each in added["missions"]}

    def script(self, key, text):
        (self.runners.folder / f"{key}.sh").write_text(text)

    def start(self, *flags):
        return self.remit("plan", "start", self.plan_id, "--runner", "worker", *flags)

    def tasks(self):
        return {each["key"]: each for each in self.remit("plan", "show", self.plan_id)["missions"]}

    def states(self):
        return {key: each["state"] for key, each in self.tasks().items()}

    def mission(self, key):
        return self.remit("mission", "show", self.tasks()[key]["mission_id"])

    def paid(self):
        """The tasks for which the runner was called, in order."""
        return self.runners.left("paid").split()


@pytest.fixture
def plans(remit, repo, runners, till):
    remit("brain", "set", "--target", repo.git("branch", "--show-current"))  # Guessing it takes many git calls.
    runners.add("worker", WORKER, output="json", max_cost_usd=1.0, retries=0)
    return Plans(remit, runners)
