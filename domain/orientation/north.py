"""North: where an agent is, what matters there, and what to do next."""

from msgspec.structs import replace

from remit.domain.limits import clip, tokens
from remit.domain.missions.letters import Phase
from remit.domain.notes import Note
from remit.domain.orientation.budget import json_tokens
from remit.domain.orientation.text import north_text
from remit.domain.ranking.survey import Anchor
from remit.domain.values import Value

NORTH_TOKENS = 2_000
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


def next_move(*, collides: bool, mission: OwnMission | None, anchored: bool, asked: bool) -> str:
    if collides:
        return "Settle the collision below before you edit: take other files, or a worktree of your own."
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
