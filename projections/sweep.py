"""What the sweep has already done."""

from remit.domain.attempts.events import QuestionAnswered, QuestionAsked
from remit.domain.missions.events import LetterPosted, MissionOpened, PullRequestOpened
from remit.domain.missions.letters import Phase
from remit.domain.sweep.events import Bookmark, Notified, Reconsidered, SpoolRead
from remit.projections.projection import Projection
from remit.projections.rows import Table, key


class SweepCheckpoints(Projection):
    folds = (SpoolRead, Reconsidered)
    bookmarks = Table(Bookmark)
    considered = Table(str)

    def apply(self, event: SpoolRead | Reconsidered, position: int) -> None:
        if isinstance(event, SpoolRead):
            self.bookmarks.put(event.host, event.bookmark)
        else:
            self.considered.put(key(event.host, event.brain_id), event.circumstances)

    def bookmark(self, host: str) -> Bookmark:
        return self.bookmarks.get(host) or Bookmark()

    def circumstances(self, host: str, brain_id: str | None) -> str:
        return self.considered.get(key(host, brain_id)) or ""


class Notices(Projection):
    """The missions of whose waiting candidate or question the owner has not been told."""

    folds = (MissionOpened, LetterPosted, QuestionAsked, QuestionAnswered, Notified, PullRequestOpened)
    untold = Table(str)
    told = Table(str)
    """The commit of each waiting candidate that was announced."""

    def apply(
        self,
        event: MissionOpened | LetterPosted | QuestionAsked | QuestionAnswered | Notified | PullRequestOpened,
        position: int,
    ) -> None:
        mission_id = event.mission_id
        if isinstance(event, Notified | PullRequestOpened):
            self.told.put(mission_id, event.commit if isinstance(event, Notified) else event.request.commit)
            self.untold.delete(mission_id)
        elif isinstance(event, QuestionAsked | QuestionAnswered):
            self.untold.put_or_delete(mission_id, mission_id if isinstance(event, QuestionAsked) else None)
        elif event.letter.phase is not Phase.MERGE_WAIT:
            if self.told.get(mission_id) or self.untold.get(mission_id):
                self.told.delete(mission_id)
                self.untold.delete(mission_id)
        elif event.letter.candidate and event.letter.candidate.commit != self.told.get(mission_id):
            self.untold.put(mission_id, mission_id)
