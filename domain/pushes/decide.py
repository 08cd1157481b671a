"""What the owner may push, and what is recorded of it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from remit.domain.instants import Instant
from remit.domain.landing.decide import subject_of
from remit.domain.landing.events import LandingPushed
from remit.domain.landing.presses import Press, is_left_unpushed
from remit.domain.landing.upstream import TargetTips
from remit.domain.limits import within
from remit.domain.missions.events import PullRequest, PullRequestOpened, RequestOutcome
from remit.domain.missions.letters import Candidate, Phase
from remit.domain.missions.state import Mission
from remit.domain.pushes.events import PullRequestStamped, Push, TargetPushStamped
from remit.domain.pushes.remotes import Remote
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit, admit_required
from remit.domain.stamps import Stamp, digest
from remit.domain.values import Value
from remit.domain.wording import counted

MAX_COMMITS = 500
"""Of one push. Nobody reads a longer list, and its event has no room for one."""
MAX_TITLE_CHARACTERS = 256
MAX_BODY_BYTES = 20_000
_MAX_NAMED = 20


class OutgoingCommit(Value, frozen=True):
    commit: str
    parents: tuple[str, ...]
    author: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def stretches(commits: Sequence[OutgoingCommit]) -> Iterator[tuple[str | None, str]]:
    """Give each line of these commits as the commit before its first, if there is one, and its last."""
    first_parents = {each.commit: next(iter(each.parents), None) for each in commits}
    followed = {parent for each in commits for parent in each.parents}
    for last in (each.commit for each in commits if each.commit not in followed):
        base = first_parents[last]
        while base in first_parents:
            base = first_parents[base]
        yield base, last


def push_of(remote: Remote, branch: str, commits: Sequence[OutgoingCommit], into: str | None = None) -> Push:
    """Describe a push, or refuse one that is too long to show."""
    if len(commits) > MAX_COMMITS:
        message = f"More than {MAX_COMMITS} commits would leave for {remote.name}, as it was last fetched."
        next_move = f"Run `git fetch {remote.name}`. If it does lack them, push the older ones with git."
        raise Refusal(Code.TOO_LARGE, message, next_move, limit=MAX_COMMITS)
    return Push(remote.name, remote.urls, branch, tuple(each.commit for each in commits), into)


def request_subject(mission_id: str, commit: str, push: Push) -> str:
    return f"{mission_id}:{commit}:{digest(push)}"


def target_subject(brain_id: str, push: Push) -> str:
    return f"{brain_id}:{digest(push)}"


def pushable(mission: Mission) -> Candidate:
    """Give the mission's candidate, or refuse if it has none that could land."""
    if mission.phase is not Phase.MERGE_WAIT or mission.candidate is None:
        message = f"No candidate waits: the mission is now {mission.phase}."
        raise Refusal(Code.STALE_HEAD, message, "Look at the mission again.", mission_id=mission.mission_id)
    if mission.synthetic:
        raise Refusal(Code.INVALID_TRANSITION, "A synthetic smoke test is never pushed.", "Reject it.")
    return mission.candidate


def require_as_shown(mission: Mission, subject: str) -> None:
    pushable(mission)
    if subject_of(mission) != subject:
        raise changed_since_shown()


def require_signed(pushes: Mapping[str, Push], subjects: Collection[str]) -> None:
    """Refuse unless the owner's subjects name each brain's push just as it would be now."""
    if not pushes or any(target_subject(brain_id, push) not in subjects for brain_id, push in pushes.items()):
        raise changed_since_shown()


def require_same_remote(push: Push, remotes: Iterable[Remote]) -> None:
    if not any((each.name, each.urls) == (push.remote, push.urls) for each in remotes):
        raise changed_since_shown()


def require_pushable_target(tips: TargetTips) -> None:
    if tips.diverged:
        message = f"{tips.branch} and {tips.upstream} have diverged, so a push would be rejected."
        raise Refusal(Code.TARGET_DIVERGED, message, f"Pull into {tips.branch}, then press again.")


def before_landing(refusal: Refusal) -> Refusal:
    return Refusal(refusal.code, f"{refusal.message} Nothing was landed.", refusal.next_move, **refusal.evidence)


def after_landing(refusal: Refusal) -> Refusal:
    next_move = f"{refusal.next_move} The work stays landed, so then push again."
    return Refusal(refusal.code, f"It has landed here. {refusal.message}", next_move, **refusal.evidence)


def require_left_unpushed(mission: Mission, press: Press | None) -> None:
    if not is_left_unpushed(mission, press):
        raise Refusal(Code.STALE_HEAD, "No push of this mission is left to repeat.", "Look at the mission again.")


def stamp_target_push(brain_id: str, push: Push, commit: str, stamp: Stamp, at: Instant) -> TargetPushStamped:
    return TargetPushStamped(brain_id, commit, push, stamp, at=at)


def record_pushed(mission: Mission, push: Push, commit: str, at: Instant) -> LandingPushed:
    return LandingPushed(mission.mission_id, mission.brain_id, f"{push.remote}/{push.branch}", commit, at=at)


def require_not_landing(press: Press | None) -> None:
    if press and press.queued:
        raise Refusal(Code.TARGET_BUSY, "This candidate is being landed.", "Let that finish first.")


def stamp_request(
    mission: Mission, push: Push, subject: str, title: str, body: str, stamp: Stamp, at: Instant
) -> PullRequestStamped:
    """Record the wish for a pull request, if `push` is still the very one that its page showed."""
    commit = pushable(mission).commit
    if subject != request_subject(mission.mission_id, commit, push):
        raise changed_since_shown()
    within("title", len(title), MAX_TITLE_CHARACTERS, "characters")
    within("body", len(body.encode()), MAX_BODY_BYTES)
    title, body = admit_required(title, "title"), admit(body, "body")
    return PullRequestStamped(mission.mission_id, mission.brain_id, commit, push, title, body, stamp, at=at)


def changed_since_shown() -> Refusal:
    message = "What would leave, or where it would go, has changed since the page showed it. Nothing was pushed."
    return Refusal(Code.STALE_HEAD, message, "Open the page again, and read it.")


def require_shown(push: Push, leaving: Iterable[str], made: Iterable[str] = ()) -> None:
    """Refuse a push by which more would leave than the owner saw, or a landing of theirs has `made` since."""
    known = {*push.commits, *made}
    if unseen := [commit for commit in leaving if commit not in known]:
        message = (
            f"{push.remote} lacks {counted(len(unseen), 'commit')} that the page did not show. Nothing was pushed."
        )
        next_move = f"Run `git fetch --prune {push.remote}`, and look at what would leave again."
        raise Refusal(Code.STALE_HEAD, message, next_move, commits=unseen[:_MAX_NAMED])


def record_request(stamped: PullRequestStamped, request: PullRequest, at: Instant) -> PullRequestOpened:
    return PullRequestOpened(stamped.mission_id, stamped.brain_id, request, stamped.stamp, at=at)


def left_unfinished(mission: Mission, stamped: Sequence[PullRequestStamped]) -> PullRequestStamped | None:
    """Find the owner's last wish for a request of the waiting candidate, unless the forge has that request."""
    is_open = mission.in_review and mission.pull_request and mission.pull_request.outcome is not RequestOutcome.PUSHED
    if is_open or mission.candidate is None or not stamped:
        return None
    return stamped[-1] if stamped[-1].commit == mission.candidate.commit else None
