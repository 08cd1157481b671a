"""How far a run has got through its retries."""

from remit.domain.values import Value


class Retries(Value, frozen=True):
    used: int = 0
    remark: str = ""
    """What the last check showed, which the next try is to mend."""
    peer_id: str | None = None
    """The held peer that they wait for, once they are spent."""
