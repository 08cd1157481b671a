"""Missions that end, and the owner's acts, for tests of memory."""

from contextlib import closing

from remit.adapters.bootstrap import Remit
from remit.domain.missions.letters import Draft, Phase
from remit.domain.owner.stamps import Origin, Stamp
from remit.service.missions.writing import write
from remit.service.owner.memory import lift_isolation, rule_on_claim
from tests.support.repository import Repository

DEPOT = {
    "depot/shipping.py": "def ship_parcel(parcel, carrier):\n    '''Retry failed uploads of labels.'''\n    return 1\n",
    "depot/rounding.py": "def round_discount(price):\n    return round(price, 2)\n",
}


def another_brain(remit, name="depot"):
    """The command in a second, registered repository."""
    other = remit.at(Repository.create(remit.cwd.parent / name, DEPOT | {"README.md": name}))
    other("block", "list")
    return other


def _stamp(app):
    with app.log.read() as view:
        return Stamp(Origin.UI, view.head)


def owner_rules(claim_id, holds=True):
    with closing(Remit()) as app:
        rule_on_claim(app, claim_id, _stamp(app), holds=holds)


def owner_lifts(brain):
    with closing(Remit()) as app:
        lift_isolation(app, brain, _stamp(app))


def letter(mission_id, draft, *, owners=False):
    """A letter that no command lets an agent write: a runner's, or with `owners` one from the Hall."""
    with closing(Remit()) as app:
        stamp = _stamp(app) if owners else None
        with app.log.transaction() as log:
            write(app, log, mission_id, draft, stamp=stamp)


def owner_lands(mission_id):
    letter(mission_id, Draft(Phase.LANDED), owners=True)


def verified(remit, text, *options):
    claim_id = remit("memory", "add", text, *options)["claim_id"]
    owner_rules(claim_id)
    return claim_id


def promoted(remit, text, *options, reason="Every service meets this"):
    """The id of the copy."""
    return remit("memory", "promote", verified(remit, text, *options), "--reason", reason)["claim_id"]


def recalled(remit, query, *options):
    return {claim["claim_id"]: claim for claim in remit("memory", "recall", query, *options)["claims"]}


def riding(remit, task):
    context = remit("delegate", task)["context"]
    return {note["claim_id"]: note for note in context["memory"] + context["process"]}


def gate_that_fails_once(remit):
    """Sets a gate that is red on its first run after each call of the function returned."""
    flag = remit.cwd.parent / "fail-once"
    remit("brain", "set", "--gate", f"if [ -e {flag} ]; then rm {flag}; echo 'port 5432 was busy'; exit 1; fi")
    return flag.touch


def gated_mission(remit, repo, agent, files, title="Round the discount", *, reds=0, options=()):
    """A mission of `agent` in a worktree of its own, waiting after `reds` red gates on the same commit."""
    tree = repo.worktree(f"work-{len(repo.git('branch').splitlines())}")
    hand = remit.at(tree).as_agent(agent)
    mission_id = hand("mission", "open", title, *options)["mission_id"]
    tree.commit(title, files)
    for _ in range(reds):
        assert hand.refused("mission", "gate", mission_id)["refused"] == "gate_failed"
    hand("mission", "gate", mission_id)
    return mission_id
