"""Grading a change against its packet. Replay runs these same rules on the recorded facts."""

from collections.abc import Iterator

from remit.domain.delegation.changes import Change
from remit.domain.delegation.grades import (
    Caveat,
    Conformance,
    Grade,
    GradedPath,
    MapGrade,
    Offer,
    Outcome,
    PathClass,
    Seen,
    Source,
    Verdict,
)
from remit.domain.delegation.packet import Packet
from remit.domain.paths import covering


def grade(packet: Packet, seen: Seen) -> Grade:
    paths = tuple(classify(change, packet) for change in seen.changes)
    counts = {kind: sum(graded.path_class is kind for graded in paths) for kind in PathClass}
    verdict = _verdict(counts)
    return Grade(
        outcome=outcome_of(seen),
        verdict=verdict,
        paths=paths,
        counts=counts,
        conformance=_conformance(packet, paths, verdict),
        map_grade=_map_grade(packet, [change.path for change in seen.changes]),
        caveats=caveats_of(seen),
    )


def classify(change: Change, packet: Packet) -> GradedPath:
    """The first class that fits wins, so a fence outranks a prediction."""
    path, scope = change.path, packet.scope

    def named(paths: tuple[str, ...]) -> str | None:
        return path if path in paths else None

    in_scope = covering(scope.may_touch, path) if scope.declared else named(scope.may_touch)
    rules = (
        (PathClass.BREACH, "must_not_touch", covering(scope.must_not_touch, path)),
        (PathClass.EXPECTED_CHANGE, "expected_change", named(packet.expected_change)),
        (PathClass.IN_SCOPE, "may_touch", in_scope),
        (PathClass.DEPENDENT_CONTACT, "known_static_dependents", named(packet.known_static_dependents)),
    )
    for path_class, rule, pattern in rules:
        if pattern is not None:
            return GradedPath(path, change.status, path_class, rule, pattern)
    return GradedPath(path, change.status, PathClass.UNPREDICTED, None, None)


def outcome_of(seen: Seen) -> Outcome:
    """A check can refute a claim of success, but never makes one."""
    return Outcome.FAILURE if _contradicted(seen) else seen.claimed or Outcome.PARTIAL


def caveats_of(seen: Seen) -> tuple[Caveat, ...]:
    holds = {
        Caveat.OUTCOME_UNSTATED: seen.claimed is None,
        Caveat.OUTCOME_UNVERIFIED: seen.evidence is None and not seen.checks,
        Caveat.CLAIM_CONTRADICTED: _contradicted(seen),
        Caveat.EMPTY_DIFF: not seen.changes,
        Caveat.GRAPH_DRIFTED: bool(seen.drifted),
        Caveat.SIBLING_OVERLAP: bool(seen.siblings),
        Caveat.ATTRIBUTION_UNCERTAIN: bool(seen.doubts),
        Caveat.EXPIRED: seen.expired,
    }
    return tuple(caveat for caveat, held in holds.items() if held)


def non_claims_of(seen: Seen) -> Iterator[str]:
    yield "The grade is of which paths changed, not of whether the change is right."
    if not seen.checks:
        yield "No command was run, so the outcome rests on what was said."
    if seen.source is not Source.WORKTREE:
        yield f"The paths are those given with --{seen.source}, and were not checked against the worktree."
    if seen.uncharged:
        yield f"Not charged, since only other agents were seen to edit them: {len(seen.uncharged)} of the paths."
    yield from seen.doubts


def _contradicted(seen: Seen) -> bool:
    """Only the latest run of a command counts, so that work mended after a red gate is not a failure for ever."""
    latest = {check.command: check.exit_status for check in seen.checks}
    return seen.claimed is Outcome.SUCCESS and any(latest.values())


def _verdict(counts: dict[PathClass, int]) -> Verdict:
    if counts[PathClass.BREACH]:
        return Verdict.BREACH
    return Verdict.UNPREDICTED if counts[PathClass.UNPREDICTED] else Verdict.STAYED


def _conformance(packet: Packet, paths: tuple[GradedPath, ...], verdict: Verdict) -> Conformance:
    outside = (PathClass.DEPENDENT_CONTACT, PathClass.UNPREDICTED)
    return Conformance(
        verdict=verdict,
        breached=tuple(graded.path for graded in paths if graded.path_class is PathClass.BREACH),
        outside_scope=tuple(graded.path for graded in paths if graded.path_class in outside),
        ruled_out=tuple(graded.path for graded in paths if covering(packet.scope.ruled_out, graded.path)),
    )


def _map_grade(packet: Packet, paths: list[str]) -> MapGrade:
    """A declared scope earns the map nothing: it is judged by the files that it named."""
    touched = set(paths)
    offers = tuple(Offer(anchor.path, anchor.probability, anchor.path in touched) for anchor in packet.anchors)
    named = {*(offer.path for offer in offers), *packet.expected_change, *packet.known_static_dependents}
    return MapGrade(
        anchors=offers,
        anchor_precision=sum(offer.touched for offer in offers) / len(offers) if offers else None,
        recall=len(touched & named) / len(touched) if touched else None,
        missed=tuple(path for path in paths if path not in named),
        expected_untouched=tuple(path for path in packet.expected_change if path not in touched),
    )
