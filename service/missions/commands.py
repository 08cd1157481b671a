"""What an agent or a person does to a mission by hand."""

import re

from msgspec.structs import replace

from remit.domain.blocks.state import Block
from remit.domain.callers import Caller
from remit.domain.missions import decide as rules
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Letter, Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.ranking.survey import Query
from remit.domain.refusals import Refusal
from remit.domain.secrets import admit, admit_required
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board
from remit.service.app import App
from remit.service.blocks import find_block, main_block
from remit.service.brains.binding import Binding, bind, sight
from remit.service.brains.proof import target_of
from remit.service.delegation import lookup
from remit.service.delegation.lifecycle import require_same_brain
from remit.service.missions.lifecycle import append_letter, archive_mission, start_mission
from remit.service.missions.lookup import letters_of, own_mission
from remit.service.ports.log import View


class Posted(Value, frozen=True):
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
    def of(cls, mission: Mission) -> "Posted":
        head = (mission.letter_id, mission.mission_seq, mission.phase)
        return cls(mission.mission_id, *head, mission.block_id, mission.synthetic)

    @classmethod
    def again(cls, mission: Mission, letter: Letter) -> "Posted":
        return replace(cls.of(mission), letter_id=letter.letter_id, mission_seq=letter.mission_seq, deduped=True)


def open_mission(
    app: App, caller: Caller, title: str, block: str | None = None, delegation: str | None = None
) -> Posted:
    """On a branch that already has an open mission, this goes on with that one."""
    title, binding = admit_required(title, "title"), bind(app, caller)
    brain_id, checkout = binding.brain.brain_id, binding.checkout
    branch = None if checkout.branch == target_of(app, binding.brain, checkout.root) else checkout.branch
    draft = _first_draft(app, caller, binding, Draft(Phase.JUDGING, caller.agent, title=title), block, delegation)

    with app.log.transaction() as log:
        holder = log.of(Board).on_branch(brain_id, branch)
        if holder is None:
            draft = replace(draft, branch=branch)
            return Posted.of(start_mission(app, log, brain_id, Opener.AGENT, draft, block_declared=block is not None))
        if amendment := rules.amendment(holder, draft, block_declared=block is not None):
            holder = append_letter(app, log, holder.mission_id, amendment, block_declared=block is not None)
        return replace(Posted.of(holder), existing=True)


def post(
    app: App, caller: Caller, typed: str, phase: Phase, prev: str | None = None, note: str | None = None
) -> Posted:
    rules.check_landing(phase, stamp=None)
    reason = Reason.AGENT_FAILED if phase is Phase.FAILED else None
    draft = Draft(phase, caller.agent, admit(note, "note") if note else None, reason=reason)
    with app.log.transaction() as log:
        mission = own_mission(app, log, caller, typed)
        if prev is not None:
            prev = prev.strip().lower()
            for letter in letters_of(log, mission.mission_id):
                if prev and (letter.prev_letter_id or "").startswith(prev) and rules.says(letter, draft):
                    return Posted.again(mission, letter)
            rules.check_head(mission, prev)
        rules.check_transition(mission, phase)
        return Posted.of(append_letter(app, log, mission.mission_id, draft))


def archive(app: App, caller: Caller, typed: str) -> Mission:
    with app.log.transaction() as log:
        return archive_mission(app, log, own_mission(app, log, caller, typed).mission_id, caller.agent)


def _first_draft(
    app: App, caller: Caller, binding: Binding, draft: Draft, block: str | None, delegation: str | None
) -> Draft:
    """The block is the one named, else that of the packet's expected change, else the one that the title names."""
    brain_id = binding.brain.brain_id
    with app.log.read() as view:
        found = find_block(view, brain_id, block) if block is not None else None
        if delegation is not None:
            delegated = lookup.load_delegation(view, lookup.resolve(view, sight(app, view, caller), delegation))
            require_same_brain(delegated, binding)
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
    """If the code map can say nothing of the title, the block stays unknown until the gate."""
    try:
        survey = app.codemap.survey(binding.checkout, app.changes.snapshot(binding.checkout), Query(title))
    except Refusal:
        return None
    with app.log.read() as view:
        return main_block(view, binding.brain.brain_id, survey.expected_change)
