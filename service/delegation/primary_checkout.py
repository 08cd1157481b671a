"""Looking for an agent's work in the primary checkout, where one that has its own worktree should leave none."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.delegation.grades import Seen
from remit.domain.delegation.grading import charge_outside
from remit.domain.delegation.state import Delegation
from remit.domain.instants import Instant
from remit.domain.refusals import Refusal
from remit.domain.sessions.steps import EditSeen, split_edits
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.ports.log import View


def with_writes_outside(app: App, delegation: Delegation, seen: Seen, worktree: str, subagent: str | None) -> Seen:
    """Add what was written outside `worktree`: where the delegation was made, and in that clone's primary checkout."""
    origin, fences = delegation.delegated.baseline, delegation.packet.scope.must_not_touch
    made_in = app.places.locate(origin.root)
    # A mission's packet can be days older than its work, and its runner is watched by its attempt.
    if delegation.mission_id or made_in is None or made_in.root != origin.root:
        return seen
    primary = app.places.clone(made_in).root
    written: list[str] = []
    unexplained: set[str] = set()
    worked_there = False
    for root in () if worktree == primary else {primary, origin.root} - {worktree}:
        with app.log.read() as view:
            own, by_others = split_edits(edits_in(view, root, origin.nested, delegation.created_at), subagent)
            worked_there |= bool(subagent and view.of(Steps).shell_in(root, subagent))
        written += app.changes.written_since(root, own, origin)  # A hook also sees an edit that is then denied.
        if root == origin.root:
            try:
                found = app.changes.since(made_in, origin, fences, origin.snapshot)
            except Refusal as refusal:
                seen = replace(seen, doubts=(*seen.doubts, f"{root} could not be read: {refusal.message}"))
                continue
            unexplained = {change.path for change in found.changes} - by_others
            written += own & unexplained  # What it deleted has no time to go by.
    return charge_outside(delegation.packet, seen, written, unexplained, worked_there)


def edits_in(view: View, root: str, nested: Iterable[str], since: Instant) -> list[EditSeen]:
    """The edits that hooks saw in a worktree and in the repositories inside it, with paths from its root."""
    found = view.of(Steps).edits_in
    inner = (replace(edit, path=f"{name}/{edit.path}") for name in nested for edit in found(f"{root}/{name}", since))
    return [*found(root, since), *inner]
