"""Which events name an agent or a path."""

from itertools import filterfalse

from remit.domain.activity.filters import Paths, names_any
from remit.domain.events import Event
from remit.domain.paths import EVERYTHING, is_glob
from remit.domain.values import texts

AGENT_FIELDS = frozenset(
    {"agent", "agent_id", "agents", "author", "by", "child", "grader", "judge", "parent", "peer", "runner", "subagent"}
)
PATH_FIELDS = frozenset({"expected_change", "file", "overlap", "path", "paths", "working_set"})


def words_of(by: str | None, paths: Paths | None) -> list[str]:
    """Texts that every such event holds, by which a database can pass over the others."""
    patterns = paths.patterns if paths else ()
    shared = (each for each in patterns if each != EVERYTHING and all(each in other for other in patterns))
    return list(filter(None, (by, next(filterfalse(is_glob, shared), None), paths.brain_id if paths else None)))


def is_about(event: Event, by: str | None, paths: Paths | None) -> bool:
    """Whether an event names this agent and this path in fields that are for that. Prose does not count."""
    if by is None and paths is None:
        return True
    fields = list(texts(event))
    if by and not names_any(by, *(text for field, text in fields if field in AGENT_FIELDS)):
        return False
    if paths is None:
        return True
    is_its_brain = paths.brain_id is None or ("brain_id", paths.brain_id) in fields
    return is_its_brain and any(field in PATH_FIELDS and paths.covers(text) for field, text in fields)
