"""Which of a worktree's changes are a sub-agent's. Where nothing shows who made one, nobody is charged with it."""

from collections.abc import Sequence, Set

from remit.domain.sessions.hook_events import Authors
from remit.domain.sessions.state import Child
from remit.domain.sessions.steps import EditSeen, split_edits
from remit.domain.values import Value


class Authorship(Value, frozen=True):
    own: frozenset[str]
    by_others: frozenset[str]
    rest_is_own: bool
    """Whether a change that no hook saw can only be this sub-agent's, among the agents."""


def authorship(child: Child, parent: str, authors: Authors, edits: Sequence[EditSeen], shells: Set[str]) -> Authorship:
    """Divide the edits that were seen while it worked. `shells` are the agents whose shell may have written too.

    Where a program names no sub-agent, an edit of unknown author stands under the parent's name.
    """
    own, by_others = split_edits(edits, child.name)
    is_named, is_alone = authors is Authors.NAMED, child.beside_others_since is None
    unknown = set() if is_named else {edit.path for edit in edits if edit.agent == parent} - own
    rivals = shells - {child.name} if is_named else shells - {child.name, parent}
    rest_is_own = not (rivals or unknown) and (is_alone or (is_named and child.name in shells))
    return Authorship(frozenset(own), by_others - unknown, rest_is_own)


def continued(charged: Set[str], again: Authorship, changed_again: Set[str], edited_ever: Set[str]) -> Authorship:
    """Add a continued sub-agent's further work to what it was `charged` with, but not what changed in between."""
    own = again.own | charged | (changed_again - again.by_others if again.rest_is_own else set())
    return Authorship(own, frozenset(edited_ever - own), rest_is_own=False)
