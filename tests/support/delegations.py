"""A delegation's events, made with no repository."""

from remit.domain.checkouts import Snapshot
from remit.domain.delegation.calibration import Sums
from remit.domain.delegation.changes import Baseline, Change
from remit.domain.delegation.events import Debriefed, Delegated
from remit.domain.delegation.grades import Seen
from remit.domain.delegation.grading import grade
from remit.domain.delegation.learned_paths import Learned
from remit.domain.delegation.packet import Binding, Budget, Context, Packet, Scope, Staleness
from remit.domain.ranking.survey import Anchor, Parameters

NINE, TEN, ONE, TWO = (f"2026-03-01T{hour:02d}:00:00.000Z" for hour in (9, 10, 13, 14))


def a_packet(**fields):
    """It offers `a` and `b`, expects `a`, knows that `user` imports it, fences `fenced`, and lives from nine to one."""
    usual = Packet(
        *("dlg_1", "Fix a", False, None, NINE, ONE, Binding("shop", "brain", "/shop"), Staleness(None, "", (), 0)),
        *((Anchor("a", 0.75, ()), Anchor("b", 0.25, ())), Scope(("a", "b"), ("fenced",)), ("a",), ("user",), ()),
        *(None, Context(), "sufficient", (), Sums().calibration(), Parameters("", {}, {}), Budget()),
    )
    return Packet(**{name: getattr(usual, name) for name in usual.__struct_fields__} | fields)


def a_baseline(root="/shop"):
    return Baseline(root, "", Snapshot(None, 0, {}), {}, None, taken=0)


def changed(*paths):
    return tuple(Change(path, "modified") for path in paths)


def delegated(**fields):
    packet = a_packet(**fields)
    return Delegated(packet.delegation_id, "brain", packet, a_baseline(), "coder", "msn_1", at=packet.created_at)


def debriefed(given, *paths, claimed="success", at=TEN, **facts):
    seen = Seen(changed(*paths), claimed, **facts)
    return Debriefed(
        given.delegation_id, "brain", seen, grade(given.packet, seen), "editor", "coder", (), (), Learned(), at=at
    )
