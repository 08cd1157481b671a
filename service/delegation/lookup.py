"""Finding a delegation by its id."""

from remit.domain.brains.sight import Sight
from remit.domain.delegation.state import Delegation, delegation_of
from remit.domain.ids import id_prefix, only
from remit.domain.refusals import Code
from remit.projections.brains import Brains
from remit.projections.delegations import Delegations
from remit.service.ports.log import View


def find_delegation(view: View, sight: Sight, typed: str) -> Delegation:
    """Find a delegation by the start of its id. One that the caller may not see is unknown, and never a match."""
    prefix, delegations = id_prefix("dlg", typed), view.of(Delegations)
    visible = (brain.brain_id for brain in view.of(Brains).all() if sight.sees(brain.brain_id))
    found = (name for brain_id in visible for name in delegations.starting_with(brain_id, prefix) if sight.shows(name))
    return load_delegation(view, only(found, typed, Code.UNKNOWN_DELEGATION, "remit delegations"))


def load_delegation(view: View, delegation_id: str) -> Delegation:
    """Fold a delegation's events. The id is a whole one from the log, never from a caller."""
    return delegation_of(view.events(delegation_id))
