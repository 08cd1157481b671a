"""A brain in which every name and every text holds one marker."""

import json

from remit.domain.memory.promotion import copy_id_of
from tests.support.memory import owner_rules
from tests.support.probes import TOPIC
from tests.support.repository import SHOP, Repository


class MarkedBrain:
    def __init__(self, remit, folder, marker):
        self.marker = marker
        self.repo = Repository.create(folder / marker, SHOP | {f"{marker}/uploads.py": "retries = 0\n"})
        self.owner = remit.at(self.repo)
        self.agent = self.owner.as_agent(f"{marker}-agent")
        self.prober = self.owner.as_agent("prober")
        self.said = f"{TOPIC} at {marker}."
        self.ids = {}
        self._plant()

    def _plant(self):
        agent, said, ids = self.agent, self.said, self.ids
        self.owner("brain", "set", "--gate", f"echo {self.marker}")
        ids["block"] = agent("block", "set", self.marker, "--path", self.marker)["block_id"]
        ids["claim"] = agent("memory", "add", said, "--evidence", f"{self.marker}/uploads.py")["claim_id"]
        owner_rules(ids["claim"])
        ids["copy"] = copy_id_of(ids["claim"])
        agent("presence", "beat", "--theme", said, "--path", "shop/uploader.py", "--ttl", 600)
        ids["delegation"] = self.delegate()
        agent("debrief", "--outcome", "failure", "--touched", f"{self.marker}/other.py", "--finding", f"Found: {said}")
        ids["report"] = agent("report", "add", "--class", "bug", "--what", said)["report_id"]
        ids["failed"] = agent("mission", "open", said)["mission_id"]
        agent("mission", "post", ids["failed"], "--phase", "failed", "--note", said)
        tree = self.repo.worktree(f"{self.marker}-work")
        tree.commit(said, {f"{self.marker}/uploads.py": "retries = 3\n"})
        ids["mission"] = agent.at(tree)("mission", "open", said)["mission_id"]
        agent.at(tree)("mission", "gate", ids["mission"])
        plan = f'title = "{said}"\n[[task]]\nkey = "{self.marker}"\ntitle = "{said}"\nbrief = "{said}"\n'
        ids["plan"] = agent("plan", "add", "-", stdin=plan)["plan_id"]
        ids["runner"] = self._add_runner()
        ids["run"] = self.owner("run", self.marker, said)["run_id"]

    def _add_runner(self):
        """It prints what it is told, and may work in this brain alone."""
        spec = {"name": self.marker, "description": self.said, "capability": "build-runner", "command": ["cat"]}
        spec |= {"output": "text", "brains": [self.marker]}
        file = self.repo.root.parent / f"{self.marker}.toml"
        file.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in spec.items()))
        return self.owner("runner", "add", file)["runner_id"]

    def delegate(self):
        packet = self.agent("delegate", self.said)
        self.ids["brain"] = packet["binding"]["brain_id"]
        return packet["delegation_id"]

    def promote(self):
        """Refused while it is isolated."""
        result = self.agent.run("--json", "memory", "promote", self.ids["claim"], "--reason", self.said)
        assert json.loads(result.stdout).get("refused") in (None, "isolated_brain")

    def take_from(self, other):
        """Be given the other's promoted claim in a packet, and merge it with its own in both tiers."""
        self.ids["delegation"] = self.delegate()
        assert other.marker in json.dumps(self.agent("replay", self.ids["delegation"]))
        for own in (self.ids["claim"], self.ids["copy"]):
            merged = self.agent("memory", "consolidate", own, other.ids["copy"])["claim_id"]
            self.owner.as_agent(f"{self.marker}-second")("memory", "approve", merged)

    def letter(self, brain):
        """A file that another tool might write for this brain's mission, naming `brain` as its own."""
        fields = {"schema": "m1nd-mission-letter-v0", "mission_id": self.ids["mission"], "mission_seq": 1}
        fields |= {"block_id": "sb_0", "brain_ref": brain, "seat": "hand", "capability": "build-runner"}
        fields |= {"phase": "executing", "tokens_total": 0, "synthetic": True}
        file = self.repo.root.parent / "letter.json"
        file.write_text(json.dumps(fields | dict.fromkeys(("started_at", "updated_at"), "2026-01-01T00:00:00Z")))
        return file

    def leaked_in(self, answer, asked):
        """Its marker or its ids. What the asker itself typed is no news to it."""
        answer = answer.replace(str(self.repo.root), "") if str(self.repo.root) in asked else answer
        untyped = (name for name in self.ids.values() if name not in asked)
        return [secret for secret in (self.marker, *untyped) if secret in answer.lower()]
