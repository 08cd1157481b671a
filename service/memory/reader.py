"""Claims as one caller may see them today: within its sight, and checked against their evidence."""

from collections.abc import Iterable, Iterator, Sequence

from remit.domain.brains.sight import Sight
from remit.domain.ids import id_prefix, only
from remit.domain.memory.events import Pin
from remit.domain.memory.matching import scores
from remit.domain.memory.state import MEDULLA, Claim
from remit.domain.notes import ClaimKind, EvidenceState
from remit.domain.refusals import Code
from remit.projections.brains import Brains
from remit.projections.claims import Claims, RecordedClaims
from remit.service.app import App
from remit.service.ports.log import View

_MAX_PREFIX_MATCHES = 200


class ClaimReader(RecordedClaims):
    """Reads claims within a sight, and checks their evidence on disk.

    `root` is the caller's worktree. Any other brain's evidence is checked in that brain's primary checkout.
    """

    def __init__(self, app: App, view: View, sight: Sight, root: str | None = None) -> None:
        super().__init__(view.of(Claims), view.present.of(Brains), sight, view.now)
        self._app = app
        self.view = view
        self._root = root
        self._digests: dict[tuple[str, str], str | None] = {}

    def find(self, typed: str) -> Claim:
        """Find a claim by the start of its id. One out of sight is as unknown as one that was never made."""
        found = self.claims.starting(id_prefix("clm", typed), _MAX_PREFIX_MATCHES)
        ids = (claim.claim_id for claim in found if self.reaches(claim))
        return self.claims[only(ids, typed, Code.UNKNOWN_CLAIM, "remit memory list")]

    def reaches(self, claim: Claim) -> bool:
        return claim.open_to(self.sight) and (claim.shelf == MEDULLA or self.sight.sees(claim.brain_id))

    def current(self, claim: Claim) -> Claim:
        """Find the merge that stands for a claim, or the claim itself if that merge has fallen or is out of sight."""
        merge = self.claims[claim.merged_into] if claim.merged_into and claim.stands else None
        return self.current(merge) if merge and merge.stands and self.reaches(merge) else claim

    def search(
        self, shelves: Iterable[str], kinds: Sequence[ClaimKind], terms: Sequence[str], *, depth: int, strict: bool
    ) -> Iterator[Claim]:
        """Yield the claims that have the terms, the best first and, among equals, those of the first shelf."""
        ranked: list[tuple[float, int, str]] = []
        for place, shelf in enumerate(shelves):
            for kind in kinds:
                found = scores(self.claims.postings(shelf, kind, terms, depth), strict=strict)
                ranked += ((-score, place, name) for name, score in found.items())
        seen = set()
        for _, _, name in sorted(ranked):
            claim = self.current(self.claims[name])
            if claim.claim_id not in seen and self.reaches(claim):
                seen.add(claim.claim_id)
                yield claim

    def evidence_state(self, pin: Pin) -> EvidenceState:
        """Compare a cited file with its pin. Files are as they are today, so a view of the past cannot."""
        root = self._root_of(pin.brain_id) if self.view.present is self.view else None
        if root is None:
            return EvidenceState.UNVERIFIABLE
        return EvidenceState.UNCHANGED if self._digest(root, pin.path) == pin.digest else EvidenceState.CHANGED

    def repinned(self, claim: Claim) -> tuple[Pin, ...]:
        """Pin a claim's evidence as it stands now, without the files that are gone."""
        pins = []
        for pin in claim.evidence:
            root = self._root_of(pin.brain_id)
            if digest := self._digest(root, pin.path) if root else pin.digest:
                pins.append(Pin(pin.brain_id, pin.path, digest))
        return tuple(dict.fromkeys(pins))

    def _root_of(self, brain_id: str) -> str | None:
        if self._root and brain_id == self.sight.own:
            return self._root
        clone = self.brains[brain_id].primary(self._app.host)
        return clone.root if clone and self._app.places.exists(clone.common_dir) else None

    def _digest(self, root: str, path: str) -> str | None:
        if (root, path) not in self._digests:
            self._digests[root, path] = self._app.places.digest(root, path)
        return self._digests[root, path]
