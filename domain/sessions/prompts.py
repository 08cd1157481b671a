"""Where an agent's turn begins and ends, and what is kept of the prompt that began it."""

import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from remit.domain.delegation.packet import ANCHORS_HEADING, PACKET_HEADING, packet_id_in
from remit.domain.instants import Instant, elapsed
from remit.domain.secrets import mask
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.steps import MAX_PROMPT_CHARACTERS, EditSeen, PromptSeen, Stop, Turn, TurnEnded

COPY_WITHIN_S = 5
_MASKED_CHARACTERS = 10 * MAX_PROMPT_CHARACTERS
_FROM_REMIT = rf"{PACKET_HEADING} dlg_[0-9a-f]+|{ANCHORS_HEADING}\n"


def kept_words(prompt: str) -> str | None:
    """The start of a prompt, without a packet that follows it. Masking comes first: a cut can split a secret."""
    own = re.split(_FROM_REMIT, prompt.lstrip()[:_MASKED_CHARACTERS], maxsplit=1)[0]
    return mask(own).rstrip()[:MAX_PROMPT_CHARACTERS] or None


def note_prompt(
    brain_id: str, agent: Agent, prompt: str, at: Instant, *, keeps_words: bool, hides_tasks: bool
) -> list[PromptSeen]:
    """Begin a turn, unless the prompt is blank."""
    if not prompt.strip():
        return []
    text, brought = kept_words(prompt) if keeps_words else None, packet_id_in(prompt)
    return [PromptSeen(brain_id, agent.session_id, text, agent.name, brought, hides_tasks, at=at)]


def is_copy(typed: PromptSeen, last: PromptSeen | None, turns: Sequence[Turn], edit: EditSeen | None) -> bool:
    """Whether a hook that is installed twice has just recorded this prompt, and nothing has happened since."""
    if last is None or replace(last, at=typed.at) != typed or elapsed(last.at, typed.at) > COPY_WITHIN_S:
        return False
    return Turn(typed.brain_id, typed.agent) in turns and not (edit and edit.at >= last.at)


def end_turns(
    turns: Sequence[Turn], agent: Agent, finished: bool, running: Collection[str] | None, at: Instant
) -> list[TurnEnded]:
    """End an agent's open turns. A sub-agent that is not `running` sends no stop, so it was interrupted."""
    own = Stop.FINISHED if finished else Stop.INTERRUPTED
    over = (turn for turn in turns if turn.agent == agent.name or (running is not None and turn.agent not in running))
    stops = ((turn, own if turn.agent == agent.name else Stop.INTERRUPTED) for turn in over)
    return [TurnEnded(turn.brain_id, turn.agent, agent.session_id, stop, at=at) for turn, stop in stops]
