"""The claims that ride a packet or north, and the record that they did."""

from collections.abc import Iterable, Sequence
from itertools import islice

from remit.domain.brains.state import Brain
from remit.domain.memory import decide, holdout
from remit.domain.memory.events import Subject, memory_stream
from remit.domain.memory.matching import terms_of_task
from remit.domain.memory.packet_notes import NotePicker
from remit.domain.memory.state import MEDULLA, Claim, statement_of
from remit.domain.notes import ClaimKind, ClaimState, Note
from remit.domain.values import Value
from remit.projections.claims import Claims
from remit.service.app import App
from remit.service.brains.binding import sight_from
from remit.service.memory.reader import ClaimReader
from remit.service.ports.log import Transaction, View

MAX_NOTES = 5
_CONSIDERED = 3 * MAX_NOTES
_PAGES = 2


class FittingClaims(Value, frozen=True):
    """The claims that fit one task."""

    brain_id: str
    memory: tuple[Note, ...]
    process: tuple[Note, ...]
    mission_id: str | None = None
    held_out: bool | None = None
    """None unless lessons fitted a mission while its brain had a holdout."""


def claims_for(
    app: App,
    view: View,
    brain: Brain,
    task: str,
    paths: Sequence[str] = (),
    *,
    root: str | None = None,
    mission_id: str | None = None,
    block_id: str | None = None,
    runner_id: str | None = None,
) -> FittingClaims:
    """Find up to five claims of each kind, from this brain and the medulla. It reads cited files, so hold no lock.

    `paths` are the likeliest files, best first. With nothing at all to go by, it gives the brain's newest claims.
    """
    reader = ClaimReader(app, view, sight_from(view, brain.brain_id), root)
    subject = Subject(tuple(paths), block_id, runner_id)
    terms, picker = terms_of_task(task, subject), NotePicker(task, subject)
    newest = [] if terms or task.strip() else list(islice(reader.claims.descending(brain.brain_id), 2 * _CONSIDERED))

    def of_kind(kind: ClaimKind) -> tuple[Note, ...]:
        found = reader.search((brain.brain_id, MEDULLA), (kind,), terms, depth=_PAGES, strict=True)
        # A claim leads to its merge, which may be of the other kind, and rides there.
        current = found if terms else map(reader.current, newest)
        return _best(reader, picker, (claim for claim in current if claim.kind is kind))

    memory, process = of_kind(ClaimKind.CODE), of_kind(ClaimKind.PROCESS)
    share = brain.settings.process_holdout
    held_out = holdout.is_held_out(mission_id, share) if mission_id and share and process else None
    return FittingClaims(brain.brain_id, memory, () if held_out else process, mission_id, held_out)


def record_served(log: Transaction, fitting: FittingClaims, rode: Iterable[Note], agent: str | None) -> None:
    """Record the claims that reached this brain for the first time. `rode` is what was left after the budget."""
    log.append(*decide.serve(log.of(Claims), _counted(fitting, rode), fitting.brain_id, agent, log.now))
    if fitting.mission_id and fitting.held_out is not None:
        history = log.events(memory_stream(fitting.mission_id))
        log.append(*holdout.enter(history, fitting.mission_id, fitting.brain_id, fitting.held_out, log.now))


def is_news(view: View, fitting: FittingClaims, rode: Iterable[Note]) -> bool:
    """Whether `record_served` has a claim to record, so that a mere read need not take the lock."""
    return bool(decide.serve(view.of(Claims), _counted(fitting, rode), fitting.brain_id, None, view.now))


def _counted(fitting: FittingClaims, rode: Iterable[Note]) -> list[str]:
    """Pick the claims whose use is measured: lessons and crossings, but not a brain's own claims about its code."""
    return [note.claim_id for note in rode if note.crossed or note in fitting.process]


def _best(reader: ClaimReader, picker: NotePicker, found: Iterable[Claim]) -> tuple[Note, ...]:
    """Take each statement once, the stale ones last. A brain has its own originals, so their copies stay out."""
    riders = (
        c for c in found if c.stands and reader.reaches(c) and (c.shelf != MEDULLA or c.is_foreign_to(reader.sight.own))
    )
    distinct: dict[str, Claim] = {}
    for claim in islice(riders, _CONSIDERED):
        distinct.setdefault(statement_of(claim.text), claim)
    notes = {claim.claim_id: reader.note(claim) for claim in distinct.values()}
    fresh_first = sorted(distinct.values(), key=lambda claim: notes[claim.claim_id].state is ClaimState.STALE)
    return tuple(notes[claim.claim_id] for claim in islice(picker.worth_reading(fresh_first), MAX_NOTES))
