"""The words in which the command line and the Hall both tell of a piece of work."""

from remit.adapters.moments import local
from remit.adapters.phrases import TONES
from remit.domain.activity.pieces import Kind
from remit.domain.instants import Instant
from remit.domain.wording import counted
from remit.service.queries.activity import WORKING, Activity, WorkLine

_UNASKED = {Kind.TURN: "(no prompt was kept)", Kind.SUBAGENT: "(its task was not seen)"}
_ROLES = {
    Kind.TURN: "turn",
    Kind.SUBAGENT: "sub-agent",
    Kind.DELEGATION: "delegation",
    Kind.RUN: "runner",
    Kind.HAND_OFF: "hand-off",
    Kind.REVIEW: "judge",
}
_WORDS = {
    "green": "gate green",
    "red": "gate red",
    "stayed": "in scope",
    "verify_failed": "check failed",
    "uncommitted": "branch dirty",
    "gone": "not on its branch",
}
_UNDER_WAY = "mission under way"
_TONES = {"open": "live", "sent_back": "warn", "rejected": "bad"}


def day_of(moment: Instant) -> str:
    day = local(moment)
    return f"{day:%A} {day.day} {day:%B %Y}"


def summary(found: Activity) -> str:
    """Count the work and give its cost, with how much of the work that leaves out."""
    if not found.work:
        return f"No work matches{_span(found)}."
    work = f"{counted(len(found.work), 'piece')} of work{_span(found)}"
    unknown = sum(line.cost_usd is None and not _is_only_asked(line) for line in found.work)
    if all(line.cost_usd is None for line in found.work):
        return f"{work}, at an unknown cost." if unknown else f"{work}."
    return f"{work}: {found.total}." + (f" The cost of {unknown:,} is unknown." if unknown else "")


def _span(found: Activity) -> str:
    """Say which times words such as `monday` were taken for."""
    ends = ((word, local(moment)) for word, moment in (("from", found.since), ("before", found.until)) if moment)
    return ",".join(f" {word} {at:%a} {at.day} {at:%b %Y %H:%M}" for word, at in ends)


def who(line: WorkLine) -> str:
    return line.agent or (f"for {line.parent}" if line.parent else "unnamed")


def role(line: WorkLine) -> str:
    given_by = (
        f" from {line.parent}" if line.parent and line.agent and not line.agent.startswith(f"{line.parent}/") else ""
    )
    return _ROLES[line.kind] + given_by


def asked(line: WorkLine) -> str:
    words = " ".join(line.prompt.split()) if line.prompt else _UNASKED.get(line.kind, "")
    return f"Review: {words}" if line.kind is Kind.REVIEW else words


def cost(line: WorkLine) -> str:
    if _is_only_asked(line):
        return "no run seen"
    return line.usage.amount if line.usage and line.cost_usd is not None else "cost unknown"


def _is_only_asked(line: WorkLine) -> bool:
    """Whether it is a packet, such as a charter's, that no agent was seen to take up."""
    return line.kind is Kind.DELEGATION and not (line.outcome or line.usage)


def endings(line: WorkLine) -> list[tuple[str, str]]:
    """How it ended and what became of it, each in a word or two and with its tone."""
    words = [line.outcome if line.outcome and line.status == "finished" else line.status or "end unknown", line.verdict]
    if fate := line.fate:
        is_others_work = fate.state == WORKING and line.status != WORKING
        words += [fate.gate, "sent_back" if fate.sent_back else None, _UNDER_WAY if is_others_work else fate.state]
    told = dict.fromkeys(map(str, filter(None, words)))
    return [(_WORDS.get(word, word.replace("_", " ")), _TONES.get(word, TONES.get(word, ""))) for word in told]
