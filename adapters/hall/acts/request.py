"""A press, as an act gets it."""

from collections.abc import Mapping
from dataclasses import dataclass

from remit.adapters.hall.state import Hall
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp
from remit.service.app import App
from remit.service.ports.processes import Stop


@dataclass(frozen=True)
class ActRequest:
    hall: Hall
    stamp: Stamp
    typed: Mapping[str, str]
    """The form's free text."""

    @property
    def app(self) -> App:
        return self.hall.app

    @property
    def stop(self) -> Stop:
        """True once the Hall is closing, which ends a gate or a push."""
        return self.hall.jobs.closing.is_set

    @property
    def subject(self) -> str:
        if len(self.stamp.subjects) != 1:
            raise Refusal(Code.INVALID_INPUT, "This act takes one subject.", "Reload the page.")
        return self.stamp.subjects[0]

    def choice(self, name: str) -> str:
        """Give what was chosen beside the button, from the stamp itself, so that no choice goes unsigned."""
        return dict(self.stamp.act.choices if self.stamp.act else ()).get(name, "")

    def parts(self, count: int) -> list[str]:
        if len(parts := self.subject.split(":")) != count:
            raise Refusal(Code.INVALID_INPUT, "That is no subject of this act.", "Reload the page.")
        return parts
