"""What an agent or a person does to a mission by hand."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.blocks.state import Block
from remit.domain.callers import Caller
from remit.domain.delegation.decide import require_same_brain
from remit.domain.missions import assignments, decide
from remit.domain.missions.events import MissionOpened
from remit.domain.missions.letters import Draft, Letter, Phase
from remit.domain.missions.state import Mission
from remit.domain.secrets import admit_required
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.service.app import App
from remit.service.blocks import find_block, main_block
from remit.service.brains.binding import Binding, bind, sight
from remit.service.brains.proof import target_of
from remit.service.delegation.lookup import find_delegation
from remit.service.missions.expected_changes import ExpectedChanges
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import assignment_of, letters_of, own_mission, predecessor
from remit.service.missions.observation import BranchObserver, observe_mission
from remit.service.missions.target_work import follow_target_work
from remit.service.ports.log import View
from remit.service.presences import agent_behind


class Posted(Value, frozen=True):
    """The answer of a command that posts a letter."""

    mission_id: str
    letter_id: str
    mission_seq: int
    phase: Phase
    block_id: str | None
    synthetic: bool
    deduped: bool = False
    """The same letter was already there, and nothing was appended."""
    existing: bool = False
    """The branch already had an open mission, and this is it."""

    @classmethod
    def of(cls, mission: Mission, repeated: Letter | None = None) -> "Posted":
        """Answer with the mission's last letter, or with the one that was `repeated`."""
        last = repeated or mission
        head = (last.letter_id, last.mission_seq, mission.phase)
        return cls(mission.mission_id, *head, mission.block_id, mission.synthetic, deduped=repeated is not None)


def open_mission(
    app: App,
    caller: Caller,
    title: str,
    block: str | None = None,
    delegation: str | None = None,
    brief: str | None = None,
    after: Sequence[str] = (),
) -> Posted:
    """Open a mission or, on a branch that already has an open one, go on with that."""
    title, binding = admit_required(title, "title"), bind(app, caller)
    brief = None if brief is None else admit_required(brief, "brief")
    brain_id, checkout = binding.brain.brain_id, binding.checkout
    branch = None if checkout.branch == target_of(app, binding.brain, checkout.root) else checkout.branch
    author = caller.agent if branch else _author_on_target(app, caller, checkout.branch)
    draft = Draft(Phase.JUDGING, author, title=title, branch=branch)
    draft = _with_block(app, caller, binding, draft, block, delegation)
    head = app.repositories.commit(checkout.root)
    expected = ExpectedChanges(app, binding).of(title, brief) if after else ()

    with app.log.transaction() as log:
        before = [predecessor(app, log, caller, brain_id, typed) for typed in after]
        given, holder = assignments.given(brief, before), log.of(Board).on_branch(brain_id, branch)
        if holder and assignments.is_other_work(holder, given):
            holder, draft = None, replace(draft, branch=None)
        mission_id = holder.mission_id if holder else app.new_id("msn")
        events = decide.open_or_amend(holder, mission_id, brain_id, draft, log.now, block_declared=block is not None)
        events = [
            replace(each, clone_id=binding.clone_id, head=head) if isinstance(each, MissionOpened) else each
            for each in events
        ]
        mission, had = append_events(log, mission_id, *events), assignment_of(log, mission_id)
        log.append(*assignments.assign(mission, had, given, log.of(Board).in_place_of, caller.agent, log.now))
        if given.plan_id:
            from remit.service.missions.plan_lookup import join_plan  # Most missions are in no plan.

            join_plan(log, log.of(Board)[mission_id], expected)
    observe_mission(app, mission_id)  # What the branch holds now is its work, even if it is merged and deleted unseen.
    return replace(Posted.of(mission), existing=holder is not None)


def post(
    app: App, caller: Caller, typed: str, phase: Phase, prev: str | None = None, note: str | None = None
) -> Posted:
    here = app.places.locate(caller.cwd) if phase is Phase.EXECUTING else None
    author = _author_on_target(app, caller, here.branch) if here else caller.agent
    draft, prev = decide.draft_by_hand(phase, author, note), prev and prev.strip().lower()
    with app.log.transaction() as log:
        mission = own_mission(app, log, caller, typed)
        if prev and (repeated := decide.posted_before(letters_of(log, mission.mission_id), draft, prev)):
            return Posted.of(mission, repeated)
        decide.check_mover(mission, caller)
        posted = decide.post_by_hand(mission, draft, prev, log.now)
        return Posted.of(append_events(log, mission.mission_id, posted))


def archive(app: App, caller: Caller, typed: str) -> Mission:
    with app.log.transaction() as log:
        mission = own_mission(app, log, caller, typed)
        decide.check_mover(mission, caller)
        return append_events(log, mission.mission_id, *decide.archive(mission, caller.agent, log.now))


def _author_on_target(app: App, caller: Caller, branch: str | None) -> str | None:
    """Name an agent that may be turning to another mission on the target, once its commits so far are recorded."""
    if author := agent_behind(app, caller, branch):
        follow_target_work(app, BranchObserver(app))
    return author


def _with_block(
    app: App, caller: Caller, binding: Binding, draft: Draft, block: str | None, delegation: str | None
) -> Draft:
    """Add the delegation, and the block: the one named, else the packet's, else the one that the title leads to."""
    brain_id = binding.brain.brain_id
    with app.log.read() as view:
        found = find_block(view, brain_id, block) if block is not None else None
        if delegation is not None:
            delegated = find_delegation(view, sight(app, view, caller), delegation)
            require_same_brain(delegated, brain_id, binding.checkout.root)
            draft = replace(draft, delegation_id=delegated.delegation_id)
            found = found or main_block(view, brain_id, delegated.packet.expected_change)
        found = found or _named_in(view, brain_id, draft.title or "")
    found = found or _surveyed(app, binding, draft.title or "")
    return replace(draft, block_id=found.block_id if found else None)


def _named_in(view: View, brain_id: str, title: str) -> Block | None:
    words = [word.strip("./") for word in re.findall(r"[\w./-]+", title)[:200]]
    lowered = {word.casefold() for word in words}
    by_name = (block for block in view.of(Blocks).of_brain(brain_id) if block.name.casefold() in lowered)
    return main_block(view, brain_id, (word for word in words if "/" in word)) or next(by_name, None)


def _surveyed(app: App, binding: Binding, title: str) -> Block | None:
    """Ask the code map for the title's block. If it cannot say, the block stays unknown until the gate."""
    expected = ExpectedChanges(app, binding).of(title)
    with app.log.read() as view:
        return main_block(view, binding.brain.brain_id, expected)
