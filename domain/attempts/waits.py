"""Why a mission waits. It stands apart so that the board imports none of the rules for runners."""

from remit.domain.refusals import Code
from remit.domain.values import Value


class Wait(Value, frozen=True):
    code: str
    """A refusal's code, or `paused`, `not_armed`, `queued`, `next_sweep` or `worker_gone`."""
    message: str
    next_move: str
    output_tail: str = ""

    @property
    def is_for_predecessor(self) -> bool:
        return self.code in (Code.PREDECESSOR_PENDING, "predecessor_failed")

    @property
    def is_for_room(self) -> bool:
        """Whether it waits only for money, its runner or its turn, so that time alone can end the wait."""
        return self.code in (Code.CAP_REACHED, Code.RUNNER_UNAVAILABLE, "queued", "next_sweep")


WORKER_GONE = Wait(
    "worker_gone", "Its runner's worker has died.", "`remit sweep` ends the attempt, and keeps what it wrote."
)
