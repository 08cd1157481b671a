"""The claims that ride a packet or north, and the record that they did."""

from collections.abc import Iterable, Sequence
from itertools import islice

from remit.domain.brains.state import Brain
from remit.domain.memory.events import ClaimServed, Subject, TrialEntered, memory_stream
from remit.domain.memory.holdout import is_held_out
from remit.domain.memory.matching import terms_of_task
from remit.domain.memory.state import MEDULLA, Claim, statement_of
from remit.domain.notes import ClaimKind, ClaimState, Note
from remit.domain.values import Value
from remit.projections.claims import Claims
from remit.service.app import App
from remit.service.memory.reader import Reader, sight_from
from remit.service.ports.log import Transaction, View

MAX_NOTES = 5
_CONSIDERED = 3 * MAX_NOTES
_PAGES = 2


class Riding(Value, frozen=True):
    brain_id: str
    memory: tuple[Note, ...]
    process: tuple[Note, ...]
    mission_id: str | None = None
    held_out: bool | None = None
    """None unless lessons fitted a mission while its brain had a holdout."""


def context_for(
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
) -> Riding:
    """Up to five claims of each kind, from this brain and the medulla. It reads cited files, so hold no lock.

    `paths` are the likeliest files, best first. With nothing at all to go by, it gives the brain's newest claims.
    """
    reader = Reader(app, view, sight_from(view, brain.brain_id), root)
    terms = terms_of_task(task, Subject(tuple(paths), block_id, runner_id))
    newest = [] if terms or task.strip() else list(islice(reader.claims.descending(brain.brain_id), 2 * _CONSIDERED))

    def fitting(kind: ClaimKind) -> tuple[Note, ...]:
        found = reader.search((brain.brain_id, MEDULLA), (kind,), terms, depth=_PAGES, strict=True)
        # A claim leads to its merge, which may be of the other kind, and rides there.
        current = found if terms else map(reader.current, newest)
        return _best(reader, (claim for claim in current if claim.kind is kind))

    memory, process = fitting(ClaimKind.CODE), fitting(ClaimKind.PROCESS)
    share = brain.settings.process_holdout
    held_out = is_held_out(mission_id, share) if mission_id and share and process else None
    return Riding(brain.brain_id, memory, () if held_out else process, mission_id, held_out)


def record_riding(log: Transaction, riding: Riding, rode: Iterable[Note], agent: str | None) -> None:
    """`rode` is what was left after the budget. It appends nothing unless something rode here for the first time."""
    record_serving(log, riding.brain_id, _counted(riding, rode), agent)
    if riding.mission_id and riding.held_out is not None and not log.events(memory_stream(riding.mission_id)):
        log.append(TrialEntered(riding.mission_id, riding.brain_id, riding.held_out, at=log.now))


def is_news(view: View, riding: Riding, rode: Iterable[Note]) -> bool:
    """Whether `record_riding` has a claim to record, so that a mere read need not take the lock."""
    return any(not view.of(Claims).was_served(riding.brain_id, claim_id) for claim_id in _counted(riding, rode))


def record_serving(log: Transaction, brain_id: str, claim_ids: Iterable[str], agent: str | None) -> None:
    for claim_id in claim_ids:
        if not log.of(Claims).was_served(brain_id, claim_id):
            log.append(ClaimServed(claim_id, brain_id, agent, at=log.now))


def _counted(riding: Riding, rode: Iterable[Note]) -> list[str]:
    """Lessons and crossings are measured. A brain's own claims about its code are not."""
    return [note.claim_id for note in rode if note.crossed or note in riding.process]


def _best(reader: Reader, found: Iterable[Claim]) -> tuple[Note, ...]:
    """Each statement once, and the stale ones last. A brain has its own originals, so their copies stay out."""
    home = {reader.sight.own}
    riders = (c for c in found if c.stands and reader.reaches(c) and not (c.shelf == MEDULLA and c.givers == home))
    distinct: dict[str, Claim] = {}
    for claim in islice(riders, _CONSIDERED):
        distinct.setdefault(statement_of(claim.text), claim)
    notes = sorted(map(reader.note, distinct.values()), key=lambda note: note.state is ClaimState.STALE)
    return tuple(notes[:MAX_NOTES])
