"""What happens to a brain's ranker, and the parameters that follow from it."""

from remit.domain.events import Event
from remit.domain.ranking.survey import Parameters
from remit.domain.values import Value


class Scores(Value, frozen=True):
    """How often a ranking was right, as shares of the cases from 0 to 1. An abstention is a miss."""

    first_file_right: float
    right_file_in_5: float
    recall_in_8: float
    all_files_in_8: float


class Contest(Value, frozen=True):
    """The present parameters against newly fitted ones, on later cases that the fit did not see."""

    fitted_on: int
    tested_on: int
    present: Scores
    tuned: Scores
    gain: float
    """In the mean of the four scores."""
    standard_error: float
    present_calibration_error: float | None
    tuned_calibration_error: float | None


class RankingEvent(Event, frozen=True):
    brain_id: str
    by: str | None

    @property
    def stream(self) -> str:
        return f"ranking:{self.brain_id}"


class Tuned(RankingEvent, frozen=True):
    """The brain's ranker took new parameters, which won this contest."""

    topic = "ranking.tuned"
    parameters: Parameters
    contest: Contest


class TuningReset(RankingEvent, frozen=True):
    """The brain's ranker went back to the shipped parameters."""

    topic = "ranking.reset"


def evolve(adopted: Parameters | None, event: RankingEvent) -> Parameters | None:
    """Follow a brain's parameters. None stands for the shipped ones."""
    return event.parameters if isinstance(event, Tuned) else None
