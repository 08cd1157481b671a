"""A claim as a packet quotes it."""

import json
from enum import StrEnum

from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.values import Value
from remit.domain.wording import duration

NOTE_BYTES = 600
REASON_BYTES = 160


class Reach(StrEnum):
    """Whose claims are searched."""

    PROJECT = "project"
    MEDULLA = "medulla"
    ALL_BRAINS = "all-brains"


class ClaimKind(StrEnum):
    CODE = "code"
    PROCESS = "process"


class Tier(StrEnum):
    PROJECT = "project"
    MEDULLA = "medulla"


class ClaimState(StrEnum):
    AUTHORED = "authored"
    VERIFIED = "verified"
    STALE = "stale"
    """Never stored: it is how an authored or verified claim reads once its evidence or its time has gone."""
    OUTDATED = "outdated"
    WRONG = "wrong"
    PROPOSED = "proposed"
    """A merge that waits for another agent."""
    DEMOTED = "demoted"
    UNPLACED = "unplaced"
    """Its brain was split, and nothing tells in which half it was written."""


class EvidenceState(StrEnum):
    """How a cited file compares with its pin."""

    UNCHANGED = "unchanged"
    CHANGED = "changed"
    UNVERIFIABLE = "evidence_unverifiable"


class ClaimOrigin(Value, frozen=True):
    """Where a claim was made and, if it crossed through the medulla, who carried it, when and why."""

    brain: str
    brain_id: str
    claim_id: str
    promoted_by: str | None = None
    promoted_at: Instant | None = None
    reason: str | None = None

    def told(self) -> str:
        source = f"from brain {quote(self.brain)}"
        if self.promoted_at is None:
            return source
        why = f" because {quote(clip(self.reason, REASON_BYTES))}" if self.reason else ""
        return f"{source}, promoted {self.promoted_at[:10]} by {_named(self.promoted_by)}{why}"


class Note(Value, frozen=True):
    claim_id: str
    text: str
    tier: Tier
    origin: ClaimOrigin | None
    state: ClaimState
    age: int
    """Seconds since it was written."""
    author: str | None
    also_from: tuple[ClaimOrigin, ...] = ()
    """The other origins of a merged claim."""
    crossed: bool = False
    """Whether any of it comes from the medulla or from another brain than its reader's."""
    evidence_unverifiable: bool = False

    @property
    def origins(self) -> tuple[ClaimOrigin, ...]:
        return (self.origin, *self.also_from) if self.origin else ()

    def provenance(self) -> str:
        return "; ".join(dict.fromkeys(origin.told() for origin in self.origins)) or "origin unknown"

    def quoted(self, max_bytes: int = NOTE_BYTES) -> str:
        """One line for a prompt: who said it and how far it is proved, around words that cannot leave their quotes."""
        facts = [self.claim_id, self.state, f"{duration(self.age)} old"]
        if self.evidence_unverifiable:
            facts.append("evidence unverifiable")
        if self.crossed or self.tier is Tier.MEDULLA:
            facts.append(self.provenance())
        return f"{_named(self.author)} noted {quote(clip(self.text, max_bytes))} ({', '.join(facts)})"


def quote(text: str) -> str:
    """Quote a text as a JSON string on one line. A packet is found by its heading, so no quoted words may spell one."""
    line = json.dumps(text, ensure_ascii=False).replace("# Remit", "\\u0023 Remit")
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)


def _named(agent: str | None) -> str:
    return quote(agent) if agent else "an unnamed agent"
