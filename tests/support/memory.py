"""Missions that end, and the owner's acts, for tests of memory."""

from contextlib import closing, contextmanager

from remit.adapters.bootstrap import Remit
from remit.service.owner.rulings import rule_on_claim
from tests.support.owner import Owner
from tests.support.repository import Repository

DEPOT = {
    "depot/shipping.py": "def ship_parcel(parcel, carrier):\n    '''Retry failed uploads of labels.'''\n    return 1\n",
    "depot/rounding.py": "def round_discount(price):\n    return round(price, 2)\n",
}


def another_brain(remit, name="depot"):
    """The command in a second, registered repository."""
    other = remit.at(Repository.copied(remit.cwd.parent / name, DEPOT | {"README.md": name}))
    other("block", "list")
    return other


@contextmanager
def the_owner():
    with closing(Remit()) as app:
        yield Owner(app)


def owner_rules(claim_id, holds=True):
    with the_owner() as owner:
        rule_on_claim(owner.app, claim_id, owner.stamp(), holds=holds)


def owner_lifts(brain):
    with the_owner() as owner:
        owner.lift_isolation(brain)


def owner_lands(mission_id):
    """The target stays where it is, so that the next mission can make the same change."""
    with the_owner() as owner:
        owner.stamp_only(mission_id)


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
