"""What hooks have seen of agents' steps, and what each agent has yet to hear."""

from remit.domain.instants import Instant
from remit.domain.presences.events import Presence
from remit.domain.sessions.steps import (
    AgentSeen,
    CommitBegun,
    EditSeen,
    NoticeLeft,
    NoticesGiven,
    Pause,
    PromptSeen,
    ShellSeen,
    StepEvent,
    Stop,
    TargetSeen,
    TitleNoted,
    TitleUsed,
    Turn,
    TurnEnded,
    evolve,
)
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key


class Steps(Projection):
    version = 6
    folds = (
        *(AgentSeen, PromptSeen, TurnEnded, EditSeen, CommitBegun, ShellSeen),
        *(TitleNoted, TitleUsed, TargetSeen, NoticeLeft, NoticesGiven),
    )
    agents = Table(AgentSeen)
    last_prompts = Table(PromptSeen)
    open_turns = Table(Turn)
    last_stops = Table(Instant)
    pauses = Table(Pause)
    """Each agent's latest."""
    edits = Table(EditSeen, order=lambda edit: key(edit.worktree, edit.at))
    last_edits = Table(EditSeen)
    unmade = Table(Instant)
    """By brain, agent and path, when an edit was last found not to have been made."""
    shells = Table(ShellSeen, order=lambda shell: key(shell.worktree, shell.at))
    last_commits = Table(CommitBegun)
    edits_on_targets = Table(EditSeen, order=lambda edit: key(edit.brain_id, edit.branch, edit.at))
    commits = Table(CommitBegun, order=lambda begun: key(begun.brain_id, begun.branch, begun.at))
    unused_titles = Table(TitleNoted)
    targets = Table(TargetSeen)
    notices = Table(list[NoticeLeft])

    def apply(self, event: StepEvent, position: int) -> None:
        match event:
            case AgentSeen():
                self.agents.put(key(event.brain_id, event.agent), event)
                if event.parent:
                    self._open_turn(event.session_id, event)
            case PromptSeen():
                self._begin_turn(event)
            case TurnEnded():
                self._end_turn(event)
            case EditSeen():
                self.edits.put(key(event.worktree, event.path, event.agent), event)
                self.last_edits.put(key(event.brain_id, event.agent), event)
                if seen := self.agent(event.brain_id, event.agent):
                    self._open_turn(seen.session_id, event)
                if event.head:
                    self.edits_on_targets.put(key(event.agent, event.head, event.path), event)
            case CommitBegun():
                self.last_commits.put(key(event.brain_id, event.agent), event)
                self.commits.put(key(event.agent, event.branch, event.head), event)
            case TitleNoted():
                self.unused_titles.put(key(event.brain_id, event.agent), event)
            case TitleUsed():
                self.unused_titles.delete(key(event.brain_id, event.agent))
            case ShellSeen():
                self.shells.put(key(event.worktree, event.agent), event)
            case TargetSeen():
                self.targets.put(event.brain_id, event)
            case NoticeLeft(brain_id=brain_id, agent=agent) | NoticesGiven(brain_id=brain_id, agent=agent):
                waiting = evolve(self.waiting(brain_id, agent), event)
                self.notices.put_or_delete(key(brain_id, agent), waiting or None)

    def _begin_turn(self, event: PromptSeen) -> None:
        self.last_prompts.put(who := key(event.brain_id, event.agent), event)
        if stopped_at := self.last_stops.get(who):
            self.pauses.put(who, Pause(stopped_at, event.at))
            self.last_stops.delete(who)
        self._open_turn(event.session_id, event)

    def _end_turn(self, event: TurnEnded) -> None:
        self.open_turns.delete(key(event.session_id, event.agent, event.brain_id))
        if event.stop is Stop.FINISHED:
            self.last_stops.put(key(event.brain_id, event.agent), event.at)
        for path in event.unmade:
            self.unmade.put(key(event.brain_id, event.agent, path), event.at)

    def _open_turn(self, session_id: str, event: AgentSeen | PromptSeen | EditSeen) -> None:
        self.open_turns.put(key(session_id, event.agent, event.brain_id), Turn(event.brain_id, event.agent))

    def agent(self, brain_id: str, name: str) -> AgentSeen | None:
        return self.agents.get(key(brain_id, name))

    def turns_of(self, session_id: str) -> list[Turn]:
        """The turns of a session's agents that have not ended, one for each brain that they reached."""
        return self.open_turns.under(key(session_id))

    def last_prompt(self, brain_id: str, agent: str) -> PromptSeen | None:
        return self.last_prompts.get(key(brain_id, agent))

    def last_pause(self, brain_id: str, agent: str) -> Pause | None:
        return self.pauses.get(key(brain_id, agent))

    def last_edit_of(self, editor: Presence, path: str) -> EditSeen | None:
        return self.edits.get(key(editor.worktree, path, editor.agent_id))

    def last_edit(self, brain_id: str, agent: str) -> EditSeen | None:
        return self.last_edits.get(key(brain_id, agent))

    def was_unmade(self, edit: EditSeen) -> bool:
        return (self.unmade.get(key(edit.brain_id, edit.agent, edit.path)) or "") >= edit.at

    def last_commit(self, brain_id: str, agent: str) -> CommitBegun | None:
        return self.last_commits.get(key(brain_id, agent))

    def unused_title(self, brain_id: str, agent: str) -> TitleNoted | None:
        return self.unused_titles.get(key(brain_id, agent))

    def signs_on(self, brain_id: str, target: str, since: Instant) -> list[EditSeen | CommitBegun]:
        """What shows which of the target's commits are an agent's, oldest first."""
        ends = (key(brain_id, target, since), key(brain_id, target) + LAST)
        signs: list[EditSeen | CommitBegun] = [*self.edits_on_targets.range(*ends), *self.commits.range(*ends)]
        return sorted(signs, key=lambda sign: sign.at)

    def edits_in(self, worktree: str, since: Instant) -> list[EditSeen]:
        return self.edits.range(key(worktree, since), key(worktree) + LAST)

    def edits_of_brain(self, brain_id: str, since: Instant) -> list[EditSeen]:
        """It reads every worktree's, so it is for rare questions."""
        return [edit for edit in self.edits.range() if edit.brain_id == brain_id and edit.at >= since]

    def shell_in(self, worktree: str, agent: str) -> ShellSeen | None:
        return self.shells.get(key(worktree, agent))

    def shell_users(self, worktree: str, since: Instant) -> set[str]:
        return {shell.agent for shell in self.shells.range(key(worktree, since), key(worktree) + LAST)}

    def waiting(self, brain_id: str, agent: str) -> list[NoticeLeft]:
        """The notices that an agent has yet to hear, oldest first."""
        return self.notices.get(key(brain_id, agent)) or []
