"""What happens when the owner pushes."""

from remit.domain.events import Event
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class Push(Value, frozen=True):
    """A push as its page showed it. The owner's stamp holds its digest."""

    remote: str
    urls: tuple[str, ...]
    """With any login masked."""
    branch: str
    """The one that it moves or makes there."""
    commits: tuple[str, ...]
    """All that may leave, the newest first, beside those that a landing is yet to make."""
    into: str | None = None
    """Where its pull request goes, such as `github.com/acme/shop:main`."""


class PullRequestStamped(Event, frozen=True):
    """The owner asked for a pull request. It comes before anything leaves, so that a crash hides no push."""

    topic = "push.request_stamped"
    mission_id: str
    brain_id: str
    commit: str
    push: Push
    title: str
    text: str
    stamp: Stamp

    @property
    def stream(self) -> str:
        return request_stream(self.mission_id)


class TargetPushStamped(Event, frozen=True):
    """A batch has landed, and its last commit is about to be pushed, as the owner asked."""

    topic = "push.target_stamped"
    brain_id: str
    commit: str
    push: Push
    stamp: Stamp

    @property
    def stream(self) -> str:
        return f"push:{self.brain_id}"


def request_stream(mission_id: str) -> str:
    return f"push:{mission_id}"
