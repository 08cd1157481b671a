"""Sub-agents whose program gives them no id: which of them has stopped."""

from collections.abc import Sequence

from remit.domain.delegation.last_message import read_last_message
from remit.domain.delegation.packet import packet_id_in
from remit.domain.sessions.match_spawn import matches, task_digest, title_of
from remit.domain.sessions.state import Session


def who_stopped(session: Session, task: str | None, report: str) -> str | None:
    """The one sub-agent that a stop can be of, by its packet's id or its task.

    Being the last one left shows nothing once another has stopped, since a hook that is installed twice reports that
    stop again.
    """
    held, reported = packet_id_in(task or ""), read_last_message(report).delegation_id
    spawns = {name: known.spawn for name, known in matches(session).items()}
    if packet_id := held or reported:
        fitting = [name for name, spawn in spawns.items() if spawn.delegation_id == packet_id]
        if fitting or session.settled:
            return _only(fitting)
    digest, title = task_digest(task or ""), title_of(task or "")
    fitting = [
        name for name, spawn in spawns.items() if digest == spawn.asked.task_digest or title == spawn.asked.title
    ]
    return _only(fitting if fitting or session.settled else list(spawns))


def _only(names: Sequence[str]) -> str | None:
    return names[0] if len(names) == 1 else None
