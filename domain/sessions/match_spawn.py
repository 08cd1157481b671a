"""Which spawn a sub-agent came from. The program says so late, and for one in the foreground only after it stops."""

from collections import Counter
from collections.abc import Callable

from remit.domain.delegation.packet import ANCHORS_HEADING, PACKET_HEADING, packet_id_in
from remit.domain.sessions.agents import digest
from remit.domain.sessions.events import Clue
from remit.domain.sessions.state import Child, Session, Spawn
from remit.domain.values import Value


class Tie(Value, frozen=True):
    child: Child
    spawn: Spawn
    clue: Clue


def task_digest(prompt: str) -> str:
    """The same with and without what Remit appends."""
    return digest(prompt.partition(PACKET_HEADING)[0].partition(ANCHORS_HEADING)[0].strip())


def ties(session: Session) -> dict[str, Tie]:
    """By sub-agent: the ties that were shown, and those that follow because no other is possible."""
    found = {
        name: Tie(child, session.spawns[child.spawn_id], child.clue)
        for name, child in session.children.items()
        if child.clue and child.spawn_id in session.spawns
    }
    while forced := _forced(session, found):
        found |= forced
    return found


def unsure(session: Session, known: dict[str, Tie]) -> dict[str, list[Spawn]]:
    """By sub-agent with no tie: the spawns that it may have come from, if there are any."""
    free = session.spawns.keys() - {tie.spawn.asked.spawn_id for tie in known.values()}
    untied = (child for child in session.children.values() if child.name not in known and child.spawn_id is None)
    options = {child.name: [session.spawns[name] for name in child.candidates if name in free] for child in untied}
    return {name: spawns for name, spawns in options.items() if spawns}


def recognise(session: Session, prompt: str | None, reported_id: str | None) -> tuple[str, Clue] | None:
    """The one free spawn that a sub-agent's own prompt, or else the id in its last message, points at."""
    taken = {child.spawn_id for child in session.children.values()}

    def only(fits: Callable[[Spawn], bool], clue: Clue) -> tuple[str, Clue] | None:
        found = [name for name, spawn in session.spawns.items() if name not in taken and fits(spawn)]
        return (found[0], clue) if len(found) == 1 else None

    held, task = (packet_id_in(prompt), task_digest(prompt)) if prompt else (None, None)
    return (
        only(lambda spawn: held is not None and spawn.delegation_id == held, Clue.TRANSCRIPT)
        or only(lambda spawn: spawn.asked.task_digest == task, Clue.TRANSCRIPT)
        or only(lambda spawn: reported_id is not None and spawn.delegation_id == reported_id, Clue.REPORT)
    )


def _forced(session: Session, known: dict[str, Tie]) -> dict[str, Tie]:
    """A spawn that is the only possible one for two sub-agents belongs to neither."""
    options = unsure(session, known).items()
    single = [Tie(session.children[name], only[0], Clue.ONLY_CANDIDATE) for name, only in options if len(only) == 1]
    wanted = Counter(tie.spawn.asked.spawn_id for tie in single)
    return {tie.child.name: tie for tie in single if wanted[tie.spawn.asked.spawn_id] == 1}
