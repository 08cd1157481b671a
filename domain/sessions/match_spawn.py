"""Which spawn a sub-agent came from. The program may say so late, or not at all."""

from collections import Counter

from remit.domain.delegation.packet import ANCHORS_HEADING, PACKET_HEADING
from remit.domain.limits import clip
from remit.domain.secrets import mask
from remit.domain.sessions.agents import digest
from remit.domain.sessions.events import Clue
from remit.domain.sessions.state import Child, Session, Spawn
from remit.domain.values import Value

MAX_TITLE_BYTES = 120


class SpawnMatch(Value, frozen=True):
    child: Child
    spawn: Spawn
    clue: Clue


def task_digest(prompt: str) -> str:
    """Digest a prompt, without the packet or the anchors that Remit appends."""
    return digest(prompt.partition(PACKET_HEADING)[0].partition(ANCHORS_HEADING)[0].strip())


def title_of(words: str) -> str:
    return clip(mask(words), MAX_TITLE_BYTES)


def matches(session: Session) -> dict[str, SpawnMatch]:
    """Each sub-agent's spawn, where a clue showed it or no other is possible."""
    found = {
        name: SpawnMatch(child, session.spawns[child.spawn_id], child.clue)
        for name, child in session.children.items()
        if child.clue and child.spawn_id in session.spawns
    }
    while deduced := _by_elimination(session, found):
        found |= deduced
    return found


def possible_spawns(session: Session, known: dict[str, SpawnMatch]) -> dict[str, list[Spawn]]:
    """For each sub-agent that is not matched, the spawns that it may have come from, if there are any."""
    free = session.spawns.keys() - {each.spawn.asked.spawn_id for each in known.values()}
    unmatched = (child for child in session.children.values() if child.name not in known and child.spawn_id is None)
    options = {child.name: [session.spawns[name] for name in child.candidates if name in free] for child in unmatched}
    return {name: spawns for name, spawns in options.items() if spawns}


def _by_elimination(session: Session, known: dict[str, SpawnMatch]) -> dict[str, SpawnMatch]:
    """Match those with one possible spawn. A spawn that is the only possible one for two belongs to neither."""
    options = possible_spawns(session, known).items()
    single = [
        SpawnMatch(session.children[name], only[0], Clue.ONLY_CANDIDATE) for name, only in options if len(only) == 1
    ]
    wanted = Counter(each.spawn.asked.spawn_id for each in single)
    return {each.child.name: each for each in single if wanted[each.spawn.asked.spawn_id] == 1}
