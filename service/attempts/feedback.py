"""What a runner is told of its mission's feedback, and the merge that it finds under way because of it."""

from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.attempts.tries import is_told_in_full
from remit.domain.feedback import decide, messages
from remit.domain.feedback.events import FeedbackKind
from remit.domain.feedback.state import Delivery, asks_for_merge
from remit.domain.missions.events import is_sent_back
from remit.domain.runs.prompts import followed_by, merging_prompt
from remit.domain.runs.retries import Retries
from remit.service.app import App
from remit.service.brains.proof import target_of
from remit.service.feedback import feedback_of
from remit.service.ports.log import Transaction


def target_to_merge(app: App, base: AttemptBase) -> str | None:
    """Give the target's newest commit, if the work that an attempt goes on from failed to merge with the target."""
    with app.log.read() as view:
        history = feedback_of(view, base.mission)
    target = target_of(app, base.brain, base.root) if asks_for_merge(history) else None
    tip = app.repositories.target_tips(base.root, target).newest if target else None
    return tip if tip != base.fork_point else None


def added_to(prompt: str, log: Transaction, base: AttemptBase, retries: Retries, *, merging: bool) -> str:
    """Add the feedback to a runner's prompt, and record it as delivered.

    Each run is a new agent, so it is told all that the owner ever said of the mission.
    """
    history = feedback_of(log, base.mission, base.start)
    returns = [event.letter for event in log.events(base.mission.mission_id) if is_sent_back(event)]
    in_format_1 = len(returns) - sum(each.kind is FeedbackKind.SENT_BACK for each in history)
    for letter in returns[:in_format_1]:
        prompt = followed_by(prompt, "The owner sent it back", "The owner said:", letter.note or "")
    for each in history:
        if is_told_in_full(each, history, base.start, retries):
            prompt = f"{prompt.rstrip()}\n\n{messages.section(each, base.start)}\n"
        else:
            for lead, text in messages.owners_words(each):
                prompt = followed_by(prompt, "Earlier, from the owner", lead, text)
        if each.delivery is Delivery.PENDING:
            log.append(decide.delivered(each, base.runner.name, log.now))
    return merging_prompt(prompt) if merging and asks_for_merge(history) else prompt
