"""The owner's acts for tests, through the same use cases as the Hall's buttons."""

import json

from remit.domain.blocks.state import block_subject
from remit.domain.landing.decide import subject_of
from remit.domain.refusals import Refusal
from remit.domain.stamps import Stamp, StampOrigin, Verb
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts
from remit.service.owner import declining, landing, rulings


class Owner:
    def __init__(self, app):
        self.app = app

    def stamp(self):
        with self.app.log.read() as view:
            return Stamp(StampOrigin.UI, view.head)

    def subject(self, mission_id):
        """The waiting candidate, as a page would show it now."""
        with self.app.log.read() as view:
            return subject_of(view.of(Board)[mission_id])

    def ratify(self, *names):
        """The named blocks, or all that wait, in every brain."""
        with self.app.log.read() as view:
            blocks = [block for brain in view.of(Brains).all() for block in view.of(Blocks).of_brain(brain.brain_id)]
        chosen = [block for block in blocks if block.awaiting and (not names or block.name in names)]
        return rulings.ratify(self.app, [block_subject(b.block_id, b.awaiting) for b in chosen], self.stamp())

    def land(self, mission_id):
        return land_one(self.app, self.subject(mission_id), self.stamp())

    def land_all(self, *mission_ids):
        """By mission, its receipt or its refusal."""
        batches = landing.queue(self.app, [self.subject(name) for name in mission_ids], self.stamp())
        return {name: outcome for batch in batches for name, outcome in landing.land(self.app, batch).items()}

    def stamp_only(self, mission_id):
        return land_one(self.app, self.subject(mission_id), self.stamp(), Verb.STAMP)

    def send_back(self, mission_id, note, *comments):
        return declining.send_back(self.app, self.subject(mission_id), note, self.stamp(), comments)

    def reject(self, mission_id, note=""):
        return declining.reject(self.app, self.subject(mission_id), note, self.stamp())

    def lift_isolation(self, name):
        with self.app.log.read() as view:
            brain_id = view.of(Brains).named(name).brain_id
        return rulings.lift_isolation(self.app, brain_id, self.stamp())


def land_one(app, subject, stamp, verb=Verb.LAND, stop=None):
    """Queue one candidate and work it off. Give its receipt, or raise its refusal."""
    name = subject.partition(":")[0]
    for batch in landing.queue(app, [subject], stamp, verb):
        if isinstance(outcome := landing.land(app, batch, stop)[name], Refusal):
            raise outcome
    with app.log.read() as view:
        return view.of(Receipts).by_mission[name].receipt


def offer(remit, repo, branch, files, title=None, on=()):
    """A waiting candidate on a new branch: its mission's id, and its worktree. The brain needs a gate."""
    worktree = repo.worktree(branch)
    for below in on:
        worktree.git("merge", "--no-edit", below)
    worktree.commit(f"Work on {branch}", files)
    agent = remit.at(worktree)
    mission_id = agent("mission", "open", title or f"Work on {branch}")["mission_id"]
    agent("mission", "gate", mission_id)
    return mission_id, worktree


def offer_by_letter(remit, worktree, command="true", **fields):
    """A candidate whose gate a letter merely reports."""
    letter = {
        "schema": "m1nd-mission-letter-v0",
        "mission_id": "msn_0123456789ab",
        "mission_seq": 1,
        "block_id": remit("block", "list")["blocks"][0]["block_id"],
        "brain_ref": "shop",
        "seat": "hand",
        "capability": "build-runner",
        "phase": "merge_wait",
        "gate": {"command": command, "exit_status": 0, "artifact_hash": "sha256:ab"},
        "tokens_total": 0,
        "started_at": "2026-01-01T10:00:00Z",
        "updated_at": "2026-01-01T10:05:00Z",
    }
    return remit.at(worktree)("mission", "post", "--file", "-", stdin=json.dumps(letter | fields))["mission_id"]
