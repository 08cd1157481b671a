"""What a sub-agent is told about its task."""

import re

from remit.domain.delegation.calibration import Calibration
from remit.domain.instants import HOUR, Instant
from remit.domain.limits import within
from remit.domain.notes import Note
from remit.domain.ranking.survey import Anchor, Companion, Parameters, PastCommit, Place, Sufficiency
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Checked, Value

LIFETIME_S = 4 * HOUR
DEFAULT_TOKENS = 2_000
MAX_TOKENS = 8_000
DEFAULT_NODES = 40
MAX_PATTERNS = 1_000


class Binding(Value, frozen=True):
    brain: str
    brain_id: str
    workspace_root: str


class Staleness(Value, frozen=True):
    git_head: str | None
    fingerprint: str
    changed_since_head: tuple[str, ...]
    """The first of the files that differ from the head."""
    changed_count: int


class Scope(Checked, frozen=True):
    """The files, folders and globs that an agent may touch, and those that it must not."""

    may_touch: tuple[str, ...]
    must_not_touch: tuple[str, ...] = ()
    declared: bool = True
    """False where `may_touch` is only the anchors."""
    ruled_out: tuple[str, ...] = ()
    """What the task's own words seem to forbid. A reading of prose can be wrong, so it is no fence."""


class Context(Value, frozen=True):
    memory: tuple[Note, ...] = ()
    process: tuple[Note, ...] = ()


class Excerpt(Value, frozen=True):
    """The opening lines of a place, which the prompt shows. The log holds where they are, and never their text."""

    path: str
    name: str
    line: int
    end_line: int
    """The last line that is shown."""
    commit: str | None
    """None if the file had uncommitted changes."""
    digest: str
    """Of the lines as they are shown, to tell whether the file still has them."""


class Budget(Value, frozen=True):
    tokens: int = DEFAULT_TOKENS
    """For the prompt, beyond the task."""
    max_nodes: int = DEFAULT_NODES
    """A node is an anchor, a dependent, a test file or a claim."""

    def check(self) -> None:
        within("token budget", self.tokens, MAX_TOKENS, "tokens")
        if min(self.tokens, self.max_nodes) < 1:
            raise Refusal(Code.INVALID_INPUT, "A budget cannot be less than 1.", "Raise --tokens or --max-nodes.")


class Packet(Checked, frozen=True):
    """What a sub-agent is told about its task: the likely files, its scope, notes, and the prompt that says it all."""

    delegation_id: str
    task: str
    masked: bool
    """Whether a secret in the task was masked."""
    subagent: str | None
    created_at: Instant
    expires_at: Instant | None
    """None while it waits for a worktree."""
    binding: Binding
    staleness: Staleness
    anchors: tuple[Anchor, ...]
    scope: Scope
    expected_change: tuple[str, ...]
    known_static_dependents: tuple[str, ...]
    tests: tuple[str, ...]
    gate: str | None
    context: Context
    sufficiency: Sufficiency
    honest_gaps: tuple[str, ...]
    calibration: Calibration
    parameters: Parameters
    budget: Budget
    non_claims: tuple[str, ...] = ()
    prompt_markdown: str = ""
    read_only: bool = False
    """Whether the agent is told only to read, so that changing nothing is no fault."""
    places: tuple[Place, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    test_command: str | None = None
    """Runs only the tests that cover the change."""
    similar_commits: tuple[PastCommit, ...] = ()
    companions: tuple[Companion, ...] = ()


PACKET_HEADING = "# Remit packet"
ANCHORS_HEADING = "# Remit anchors"


def unforged(text: str) -> str:
    """Spell out the first character of whatever in other people's text would be read as a packet's heading or id."""
    for mark in (PACKET_HEADING, ANCHORS_HEADING, "[remit dlg_"):
        text = text.replace(mark, f"\\u{ord(mark[0]):04x}{mark[1:]}")
    return text


def packet_id_in(prompt: str) -> str | None:
    """The id of the packet that a prompt holds. Of several, it is the one whose report is asked for last."""
    headed = dict.fromkeys(re.findall(rf"{PACKET_HEADING} (dlg_[0-9a-f]+)", prompt))
    # A task can quote another packet, and the task comes after the heading but before the protocol.
    asked = [name for name in re.findall(r"\[remit (dlg_[0-9a-f]+)\]", prompt) if name in headed]
    return next(reversed(asked or list(headed)), None)


def holds_packet(prompt: str) -> bool:
    """Whether a prompt already has a packet, or the anchors that stand in for one."""
    return any(ANCHORS_HEADING + end in prompt for end in ("\n", "\r\n")) or packet_id_in(prompt) is not None
