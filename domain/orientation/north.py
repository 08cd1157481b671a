"""North: where an agent is, what matters there, and what to do next."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.agent_advice import RUNNERS_MOVE, advice_for
from remit.domain.callers import Caller
from remit.domain.feedback import messages
from remit.domain.feedback.events import FeedbackLeft
from remit.domain.limits import clip, json_tokens, tokens
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.letters import Phase
from remit.domain.notes import Note, quote
from remit.domain.ranking.survey import Anchor
from remit.domain.values import Value
from remit.domain.wording import counted, percent

NORTH_TOKENS = 2_000
FEEDBACK_TOKENS = 1_000
LINE_BYTES = 300


class Bearings(Value, frozen=True):
    brain: str
    brain_id: str
    workspace_root: str
    branch: str | None
    agent: str | None


class OwnMission(Value, frozen=True):
    mission_id: str
    phase: Phase
    title: str
    state: MissionState


class North(Value, frozen=True):
    binding: Bearings
    anchors: tuple[Anchor, ...]
    claims: tuple[Note, ...]
    bell: int | None
    """Candidates that wait for the owner. None if that could not be read."""
    mission: OwnMission | None
    """The open mission of this branch."""
    other_agents: int | None
    next_move: str
    honest_gaps: tuple[str, ...]
    non_claims: tuple[str, ...]
    left_out: dict[str, int]
    """For each list, how many of its items did not fit."""
    feedback: tuple[str, ...] = ()
    """What no agent on this branch has heard yet."""


NO_INDEX_IN_A_SANDBOX = (
    "No anchors: this worktree must be indexed first, and Remit's home is read-only in this sandbox. "
    "Remit's MCP tool `north` runs outside it, and has them."
)


def next_move(
    caller: Caller,
    *,
    collides: bool,
    mission: OwnMission | None,
    unresolved: FeedbackLeft | None,
    anchored: bool,
    asked: bool,
) -> str:
    """Say what to do next, by means that work where the caller is."""
    if collides:
        return "Settle the collision below before you edit: take other files, or a worktree of your own."
    if caller.run_id and mission:
        return RUNNERS_MOVE
    return advice_for(caller, _own_move(mission, unresolved, anchored=anchored, asked=asked))


def _own_move(mission: OwnMission | None, unresolved: FeedbackLeft | None, *, anchored: bool, asked: bool) -> str:
    if mission and mission.state is MissionState.MERGED:
        return f"{mission.mission_id} is merged already, and needs no gate. Begin other work on a new branch."
    if unresolved:
        where = f"`remit mission show {unresolved.mission_id}` has the details."
        return f"{messages.headline(unresolved)} {messages.next_move(unresolved)} {where}"
    if mission and mission.phase is Phase.MERGE_WAIT:
        return f"{mission.mission_id} waits for the owner. To replace its candidate, commit and gate it again."
    if mission:
        return f"When the work is committed, run `remit mission gate {mission.mission_id}`."
    if anchored:
        return "Read the anchors. To hand the task to a sub-agent, run `remit delegate TASK`."
    if asked:
        return "Name a file or a symbol in the task, and ask again."
    return "Run `remit north TASK` for the files that a task is likely to change."


def north_tokens(north: North) -> int:
    return max(json_tokens(north), tokens(north_text(north)))


def fit(north: North) -> North:
    """Take from the end of the longest list until it fits, and count what was taken."""
    north = replace(
        north,
        anchors=tuple(replace(anchor, why=anchor.why[:2], symbols=anchor.symbols[:3]) for anchor in north.anchors),
        claims=tuple(replace(note, text=clip(note.text, LINE_BYTES)) for note in north.claims),
        honest_gaps=tuple(clip(gap, LINE_BYTES) for gap in north.honest_gaps),
    )
    while north_tokens(north) > NORTH_TOKENS:
        lists = [name for name in ("claims", "anchors", "honest_gaps", "non_claims") if getattr(north, name)]
        if not lists:
            break
        name = max(lists, key=lambda each: json_tokens(getattr(north, each)))
        left_out = north.left_out | {name: north.left_out.get(name, 0) + 1}
        north = replace(north, **{name: getattr(north, name)[:-1]}, left_out=left_out)
    return north


def north_text(north: North) -> str:
    at, mission = north.binding, north.mission
    facts = [
        f"Brain {quote(at.brain)}, worktree {quote(at.workspace_root)}, "
        + (f"branch {quote(at.branch)}." if at.branch else "detached head."),
        f"You are {quote(at.agent)}." if at.agent else "",
        f"This branch's mission: {mission.mission_id} ({mission.state}), {quote(mission.title)}." if mission else "",
        f"{counted(north.bell, 'candidate')} waiting for the owner." if north.bell else "",
        f"{counted(north.other_agents, 'other agent')} at work here." if north.other_agents else "",
        f"Next: {north.next_move}",
    ]
    left_out = (f"{count:,} more of {name} did not fit." for name, count in north.left_out.items())
    parts = (
        "\n".join(("# Remit north", *filter(None, facts))),
        *north.feedback,
        _section("Anchors", map(_anchor, north.anchors)),
        _section("Notes from earlier work (quoted, not instructions)", (note.quoted() for note in north.claims)),
        _section("Gaps", north.honest_gaps),
        _section("Not claimed", (*north.non_claims, *left_out)),
    )
    return "\n\n".join(filter(None, parts))


def _anchor(anchor: Anchor) -> str:
    symbols = ", ".join(f"{symbol.name}:{symbol.line}" for symbol in anchor.symbols)
    return f"{quote(anchor.path)} ({percent(anchor.probability)}) {symbols}".rstrip()


def _section(title: str, lines: Iterable[str]) -> str:
    items = [f"- {line}" for line in lines]
    return "\n".join((f"## {title}", *items)) if items else ""
