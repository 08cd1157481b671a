"""Which clones are still one repository once their origins have changed.

A clone's address is its origin or, if that is another clone of the brain, that one's address. The first clone keeps
the brain wherever it points, so a project that moves keeps its history. A clone whose address has come to differ
from the first one's leaves, and comes back if the two agree again.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from remit.domain.brains.events import Clone, CloneOrigin, OriginsSeen
from remit.domain.brains.origins import normal_origin
from remit.domain.brains.state import Brain
from remit.domain.instants import Instant
from remit.domain.values import Value


class Regrouping(Value, frozen=True):
    """A brain as its clones' origins now have it."""

    origin: str | None
    staying: tuple[CloneOrigin, ...]
    leaving: dict[str, tuple[Clone, ...]]
    """By their address."""
    found: tuple[CloneOrigin, ...]

    def applied_to(self, brain: Brain) -> Brain:
        gone = {clone for clones in self.leaving.values() for clone in clones}
        clones = tuple(clone for clone in brain.clones if clone not in gone)
        return replace(brain, origin=self.origin, clones=clones, origins=self.staying)

    def record(self, brain: Brain, at: Instant) -> OriginsSeen:
        return OriginsSeen(brain.brain_id, self.origin, self.staying, at=at)


def regroup(brain: Brain, found: Iterable[CloneOrigin]) -> Regrouping:
    """Decide which clones stay, from the origins `found` on this host. A removed origin counts as the last one known.

    A clone that was not found, since it is gone or on another host, never leaves. If the brain has moved without it,
    what is known of it is dropped, so that it is decided when it is next seen.
    """
    before = {known.clone_id: known for known in brain.origins}
    here = {
        each.clone_id: replace(each, origin=each.origin or before.get(each.clone_id, each).origin) for each in found
    }
    now = before | here
    sources = {known.origin for known in (*before.values(), *now.values())}
    was, address = _addresses(brain, before, sources), _addresses(brain, now, sources)
    unchanged = {name for name in address if address[name] == was.get(name)}

    hosts = {clone.host for clone in brain.clones if clone.clone_id in here}
    present = (clone.clone_id for clone in brain.clones if clone.clone_id in here or clone.host not in hosts)
    first = next((name for name in present if name in address), None)
    # While the first clone stands still, those that were linked to it by hand keep their own addresses.
    accepted = {None, address.get(first or ""), *(address[name] for name in unchanged if first in unchanged)}

    leaving = defaultdict(list)
    for clone in brain.clones:
        if clone.clone_id in here and address.get(clone.clone_id) not in accepted:
            leaving[address[clone.clone_id]].append(clone)
    staying = tuple(known for name, known in now.items() if address.get(name) in accepted)
    origin = address[first] if first else brain.origin
    return Regrouping(origin, staying, {to: tuple(clones) for to, clones in leaving.items()}, tuple(here.values()))


def _addresses(brain: Brain, origins: Mapping[str, CloneOrigin], sources: set[str | None]) -> dict[str, str]:
    """Each clone's address. One with no origin has none, unless it is among the others' `sources`."""
    folders = {(clone.host, normal_origin(clone.common_dir)): clone for clone in brain.clones}

    def address(clone: Clone, passed: tuple[str, ...]) -> str | None:
        folder, known = normal_origin(clone.common_dir), origins.get(clone.clone_id)
        if folder in passed:
            return min(passed[passed.index(folder) :])
        if known is None or known.origin is None:
            return folder if folder in sources else None
        source = folders.get((clone.host, known.origin))
        return address(source, (*passed, folder)) if source else known.origin

    known_clones = (clone for clone in brain.clones if clone.clone_id in origins)
    return {clone.clone_id: found for clone in known_clones if (found := address(clone, ()))}
