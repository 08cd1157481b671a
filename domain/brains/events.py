"""What happens to a brain."""

from hashlib import sha256

from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class Clone(Value, frozen=True):
    """One clone of a brain, on one host. All of its worktrees share `common_dir`."""

    host: str
    common_dir: str
    root: str
    birthmark: str
    """Tells this clone from another that is made later in the same folder."""

    @property
    def clone_id(self) -> str:
        """Names its host and folder, in the records that are made in it."""
        return sha256(f"{self.host}\n{self.common_dir}".encode(errors="replace")).hexdigest()[:12]

    def shares_folder(self, other: "Clone | None") -> bool:
        return other is not None and (other.host, other.common_dir) == (self.host, self.common_dir)


class CloneOrigin(Value, frozen=True):
    """Where a clone's `origin` pointed when it was last seen, in normal form."""

    clone_id: str
    origin: str | None
    """As git gave it, or the last that it had."""
    written: str | None
    """As its configuration file spelled it, which can be read again without git."""


class Parting(Value, frozen=True):
    """When a brain was split off another, and the origin that the two shared until then."""

    origin: str | None
    at: Instant


class Settings(Value, frozen=True):
    """What the owner has set. None leaves the choice to the repository."""

    gate: str | None = None
    setup: str | None = None
    target: str | None = None
    search_path: str | None = None
    """`PATH` when the gate or set-up was set in format 1. It holds until a host's environment is recorded."""
    squash: bool = False
    judge: str | None = None
    process_holdout: float = 0.0
    env: tuple[str, ...] = ()
    """The names of the variables that a gate gets from its caller."""
    fetch: bool = False
    """The sweep fetches the target's upstream."""
    prompts: bool = True
    """What people type to their agents is kept."""


class BrainEvent(Event, frozen=True):
    brain_id: str

    @property
    def stream(self) -> str:
        return self.brain_id


class BrainRegistered(BrainEvent, frozen=True):
    """A repository was used for the first time, and became a brain."""

    topic = "brain.registered"
    name: str
    origin: str | None
    first_commit: str | None
    """The head at registration, by which the repository is known again."""
    clone: Clone
    family_id: str | None = None
    """If the clone has left another brain: the first brain from which that one, or its forebears, came."""
    parting: Parting | None = None


class CloneJoined(BrainEvent, frozen=True):
    """Another clone was recognised as the brain's."""

    topic = "brain.clone_joined"
    clone: Clone
    origin: str | None
    primary: bool


class CloneLeft(BrainEvent, frozen=True):
    """A clone no longer belongs to the brain."""

    topic = "brain.clone_left"
    clone: Clone


class OriginsSeen(BrainEvent, frozen=True):
    """The brain's origin, and what is known of its clones', were replaced by these."""

    topic = "brain.origins_seen"
    origin: str | None
    origins: tuple[CloneOrigin, ...]


class BrainConfigured(BrainEvent, frozen=True):
    """The brain's settings were replaced by these."""

    topic = "brain.configured"
    settings: Settings


class BrainIsolated(BrainEvent, frozen=True):
    """The brain was isolated: from now on nothing enters or leaves it."""

    topic = "brain.isolated"
    by: str | None


class IsolationLifted(BrainEvent, frozen=True):
    """The owner ended the brain's isolation."""

    topic = "brain.isolation_lifted"
    stamp: Stamp


def arming_stream(brain_id: str) -> str:
    """It is named here so that a hook can see that a brain was never armed, and load nothing about runners."""
    return f"arming_{brain_id}"
