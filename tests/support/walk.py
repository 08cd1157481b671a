"""A seeded walk through Remit's commands in two brains, with the little that it remembers to aim them."""

import json
import random
from datetime import timedelta

from remit.domain.refusals import Refusal
from remit.service.owner.erasure import erase, preview
from remit.service.owner.rulings import rule_on_claim
from tests.support.owner import Owner

PATHS = ("shop/prices.py", "shop/cart.py", "billing/invoice.py")
WORDS = {"shop": "walrus", "vault": "quokka"}
"""Each brain's texts hold its own word, by which a leak is known."""


class Walk:
    """Each step is a method. One that is refused returns the refusal's document."""

    AGENTS_STEPS = ("delegate", "debrief", "open", "post", "archive", "gate", "beat", "leave", "remember", "promote")
    STEPS = (
        *AGENTS_STEPS * 2,
        "report",
        "report",
        "sweep",
        "sweep",
        "run_task",
        "spawn",
        "isolate",
        "rebuild",
        "wait",
        "set_clock_back",
    )
    OWNERS_STEPS = ("land", "land", "send_back", "ratify", "vouch", "lift_isolation", "erase")

    def __init__(self, seed, app, remit, repositories, clock):
        self.chance, self.app, self.owner, self.clock = random.Random(seed), app, Owner(app), clock
        self.commands = {name: remit.at(repository) for name, repository in repositories.items()}
        self.known = {(brain, kind): [] for brain in repositories for kind in ("delegation", "mission", "claim")}
        self.isolated = set()

    def take(self, step):
        self.brain = self.chance.choice(list(self.commands))
        self.clock.tick(1)
        try:
            return getattr(self, step)() or {}
        except Refusal as refusal:
            return refusal.document()

    def run(self, *arguments, keep=None):
        agent = self.commands[self.brain].as_agent(self.chance.choice(("coder", "editor", "linter")))
        answer = json.loads(agent.run("--json", *arguments).stdout)
        if keep and "refused" not in answer:
            self.known[self.brain, keep].append(answer[f"{keep}_id"])
        return answer

    def any(self, kind):
        return self.chance.choice(self.known[self.brain, kind][-2:] or ["000000"])

    def words(self):
        return f"The discount in shop/prices.py is {WORDS[self.brain]} in case {self.chance.randrange(9)}, hunter2"

    def delegate(self):
        return self.run("delegate", self.words(), keep="delegation")

    def debrief(self):
        outcome, path = self.chance.choice(("success", "failure", "partial")), self.chance.choice(PATHS)
        return self.run(
            "debrief", self.any("delegation"), "--outcome", outcome, "--touched", path, "--finding", self.words()
        )

    def open(self):
        return self.run("mission", "open", self.words(), keep="mission")

    def post(self):
        phase = self.chance.choice(("executing", "review", "merge_wait", "landed", "failed"))
        return self.run("mission", "post", self.any("mission"), "--phase", phase, "--note", self.words())

    def archive(self):
        return self.run("mission", "archive", self.any("mission"))

    def gate(self):
        return self.run("mission", "gate", self.any("mission"))

    def beat(self):
        return self.run("presence", "beat", "--path", self.chance.choice(PATHS), "--theme", self.words())

    def leave(self):
        return self.run("presence", "leave")

    def remember(self):
        return self.run("memory", "add", self.words(), "--evidence", PATHS[0], keep="claim")

    def promote(self):
        return self.run("memory", "promote", self.any("claim"), "--reason", self.words())

    def report(self):
        return self.run("report", "add", "--class", "bug", "--what", self.words())

    def sweep(self):
        assert self.run("sweep")["failures"] == []

    def run_task(self):
        return json.loads(self.commands[self.brain].run("--json", "run", "fixer", self.words()).stdout)

    def spawn(self):
        spawn = ("mission", "spawn", self.any("mission"), "--runner", "fixer")
        self.commands[self.brain].run(*spawn)

    def isolate(self):
        self.run("brain", "isolate")
        self.isolated.add(self.brain)

    def rebuild(self):
        return self.run("log", "rebuild")

    def wait(self):
        self.clock.tick(timedelta(hours=self.chance.choice((1, 5, 24 * 8))))

    def set_clock_back(self):
        self.clock.tick(timedelta(seconds=-5))

    def waiting(self):
        missions = self.commands[self.brain]("board")["missions"]
        return [mission["mission_id"] for mission in missions if mission["phase"] == "merge_wait"][:1]

    def land(self):
        for mission_id in self.waiting():
            self.owner.land(mission_id)

    def send_back(self):
        for mission_id in self.waiting():
            self.owner.send_back(mission_id, self.words())

    def ratify(self):
        self.owner.ratify()

    def vouch(self):
        rule_on_claim(self.app, self.any("claim"), self.owner.stamp(), holds=True)

    def lift_isolation(self):
        self.owner.lift_isolation(self.brain)
        self.isolated.discard(self.brain)

    def erase(self):
        erase(self.app, "hunter2", preview(self.app, "hunter2").subject, self.owner.stamp())
