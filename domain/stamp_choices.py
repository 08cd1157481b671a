"""What the owner may choose beside a button, and which fact of the resulting event must bear each choice out."""

from collections.abc import Callable, Mapping
from typing import Any

from remit.domain.events import Event
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Act, Stamp, Verb

CHOICES: Mapping[Verb, Mapping[str, Callable[[Any], str]]] = {
    Verb.ARM: {"gate": lambda armed: "ready" if armed.gates_ready else "none"},
    Verb.CHARTER: {"place": lambda chartered: f"{chartered.brain_id}:{chartered.block_id}"},
    Verb.START_PLAN: {
        "runner": lambda started: f"{started.mandate.runner.runner_id}:{started.mandate.runner.revision}",
        "budget_usd": lambda started: amount_chosen(started.mandate.budget_usd),
    },
}
"""A choice reaches an act only if it is named here, which has it signed. Its value is the fact, or the start of it."""
UNTICKED: Mapping[Verb, Mapping[str, str]] = {Verb.ARM: {"gate": "none"}, Verb.START_PLAN: {"budget_usd": "none"}}
"""What a checkbox stands for when it is left empty, and so is not sent."""


def amount_chosen(usd: float | None) -> str:
    """Spell an amount of dollars in one way, however it was typed."""
    return "none" if usd is None else f"{usd:f}"


def follows_choices(act: Act, event: Event) -> bool:
    facts, chosen = CHOICES.get(act.verb, {}), {**UNTICKED.get(act.verb, {}), **dict(act.choices)}
    return all(name in facts and f"{facts[name](event)}:".startswith(f"{value}:") for name, value in chosen.items())


def require_as_chosen(stamp: Stamp | None, event: Event) -> None:
    """Refuse an event that departs from what the owner chose, as when the log moved on behind the page."""
    if stamp and stamp.act and not follows_choices(stamp.act, event):
        raise Refusal(Code.STALE_HEAD, "What you chose no longer applies.", "Reload the page.")
