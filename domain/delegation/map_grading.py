"""Grading a packet's predictions against what really changed."""

from remit.domain.delegation.grades import MapGrade, Offer, PlaceOffer, Seen
from remit.domain.delegation.packet import Packet, Scope
from remit.domain.values import Value


class ScopeAlone(Value, frozen=True):
    """Stands in for a packet that predicts nothing."""

    scope: Scope
    anchors: tuple[()] = ()
    expected_change: tuple[()] = ()
    known_static_dependents: tuple[()] = ()
    places: tuple[()] = ()
    companions: tuple[()] = ()


def named_by(packet: Packet | ScopeAlone) -> set[str]:
    """The files that a packet predicted. A declared scope predicts nothing."""
    offered = [*(each.path for each in packet.anchors), *(each.path for each in packet.places)]
    companions = (each.path for each in packet.companions)
    return {*offered, *companions, *packet.expected_change, *packet.known_static_dependents}


def companion_of(packet: Packet | ScopeAlone, path: str) -> str | None:
    """The companion that is this file, or its folder."""
    paths = (companion.path for companion in packet.companions)
    return next((each for each in paths if path == each or (each.endswith("/") and path.startswith(each))), None)


def grade_map(packet: Packet | ScopeAlone, seen: Seen) -> MapGrade:
    paths = [change.path for change in seen.changes]
    touched, named = set(paths), named_by(packet) | {path for path in paths if companion_of(packet, path)}
    offers = tuple(Offer(anchor.path, anchor.probability, anchor.path in touched) for anchor in packet.anchors)
    measured = dict(zip(packet.places, seen.places_changed, strict=False))
    places = tuple(
        PlaceOffer(place.path, place.name, place.line, place.probability, place.path in touched and measured.get(place))
        for place in packet.places
    )
    return MapGrade(
        anchors=offers,
        anchor_precision=sum(offer.touched for offer in offers) / len(offers) if offers else None,
        recall=len(touched & named) / (len(touched) + sum(seen.unlisted.values())) if touched else None,
        missed=tuple(path for path in paths if path not in named),
        expected_untouched=tuple(path for path in packet.expected_change if path not in touched),
        places=places,
        in_places=_fell_in(places) if places and touched else None,
    )


def _fell_in(places: tuple[PlaceOffer, ...]) -> bool | None:
    answers = {place.touched for place in places}
    return True if True in answers else None if None in answers else False
