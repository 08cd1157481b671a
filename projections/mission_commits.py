"""The missions that a commit or a branch has belonged to, including those that are over."""

from remit.domain.instants import Instant
from remit.domain.landing.events import ReceiptImported
from remit.domain.missions.events import BranchObserved, LetterPosted, MissionOpened
from remit.projections.projection import Projection
from remit.projections.rows import Table, key

MAX_MISSIONS_OF_A_COMMIT = 8


class MissionCommits(Projection):
    folds = (MissionOpened, LetterPosted, BranchObserved, ReceiptImported)
    by_commit = Table(str)
    by_branch = Table(tuple[str, str], order=lambda row: row[0])
    """By brain, branch and the time at which the mission came to it."""

    def apply(self, event: MissionOpened | LetterPosted | BranchObserved | ReceiptImported, position: int) -> None:
        match event:
            case BranchObserved(work=work, branch=branch):
                commits = [work.commit, *(each.commit for each in work.commits)]
            case ReceiptImported(receipt=receipt):
                commits, branch = [receipt.commit, receipt.landed_commit], None
            case _:
                commits, branch = (
                    [candidate.commit] if (candidate := event.letter.candidate) else [],
                    event.letter.branch,
                )
        for commit in filter(None, commits):
            self.by_commit.put(key(commit, event.mission_id), event.mission_id)
        if branch and self.by_branch.get(row_key := key(event.mission_id, branch)) is None:
            self.by_branch.put(row_key, (key(event.brain_id, branch, event.at), event.mission_id))

    def with_commit(self, commit: str) -> list[str]:
        return self.by_commit.under(key(commit), limit=MAX_MISSIONS_OF_A_COMMIT)

    def on_branch(self, brain_id: str, branch: str, limit: int) -> list[str]:
        """The last missions to have come to a branch, the latest first."""
        return [mission_id for _, mission_id in self.by_branch.under(key(brain_id, branch), reverse=True, limit=limit)]

    def around(self, brain_id: str, branch: str, moment: Instant) -> list[str]:
        """The last mission to have come to a branch before a moment, and the first after it."""
        return [mission_id for _, mission_id in self.by_branch.around(key(brain_id, branch), moment)]
