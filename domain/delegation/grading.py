"""Grading a change against its packet. Replay runs these same rules on the recorded facts."""

from collections.abc import Collection, Iterable, Iterator, Set

from msgspec.structs import replace

from remit.domain.delegation import grades
from remit.domain.delegation.changes import Change, ChangeStatus, CommittedElsewhere, Observation
from remit.domain.delegation.grades import (
    OUT_OF_SCOPE,
    Caveat,
    Grade,
    GradedPath,
    Outcome,
    PathClass,
    Seen,
    Source,
    Verdict,
)
from remit.domain.delegation.map_grading import ScopeAlone, companion_of, grade_map
from remit.domain.delegation.packet import Packet, Scope
from remit.domain.limits import MAX_FILES, clip, within
from remit.domain.paths import covering, require_from_root
from remit.domain.values import rechecked, require

MAX_DRIFTED_LISTED = 20


def charge(seen: Seen, found: Observation, edited_by_others: Set[str]) -> Seen:
    """Add what git found in the worktree, and charge the agent with every change but those of other agents."""
    if seen.source is Source.WORKTREE:
        seen = replace(seen, changes=found.changes, doubts=found.doubts, set_aside=found.set_aside)
    within("change", len(seen.changes), MAX_FILES, "files")
    charged = tuple(change for change in seen.changes if change.path not in edited_by_others)
    uncharged = tuple(change.path for change in seen.changes if change.path in edited_by_others)
    drifted = sorted(set(found.unlike_packet) - {change.path for change in charged})[:MAX_DRIFTED_LISTED]
    return replace(seen, changes=charged, uncharged=uncharged, drifted=tuple(drifted), head=found.head)


def charge_only(seen: Seen, own: Set[str]) -> Seen:
    """Charge an agent that worked beside others with what it is known to have edited, and nobody with the rest."""
    unknown = tuple(change.path for change in seen.changes if change.path not in own)
    doubt = f"Nothing showed which agent changed these, so none is charged: {clip(', '.join(unknown), 300)}."
    return replace(
        seen,
        changes=tuple(change for change in seen.changes if change.path in own),
        uncharged=tuple(sorted((*seen.uncharged, *unknown))),
        doubts=(*seen.doubts, doubt) if unknown else seen.doubts,
    )


def doubt_baseline(seen: Seen, edited: Set[str]) -> Seen:
    """Doubt a grade if files that the agent edited show no change from a baseline that may have come after them."""
    if not (missing := sorted(edited - {change.path for change in seen.changes})):
        return seen
    doubt = f"It edited these, perhaps before its worktree was measured: {clip(', '.join(missing), 300)}."
    return replace(seen, uncharged=tuple(sorted((*seen.uncharged, *missing))), doubts=(*seen.doubts, doubt))


def charge_outside(
    packet: Packet, seen: Seen, written: Iterable[str], unexplained: Iterable[str], worked_there: bool
) -> Seen:
    """Charge an agent that has its own worktree with the files that it was seen to write in the primary checkout.

    What changed there by an unseen hand may be the owner's. It raises a doubt only if it looks like this agent's work:
    the agent ran a program there, the packet names or fences it, or the agent has nothing else to show.
    """
    own, outside = {change.path: change for change in seen.changes}, tuple(sorted(set(written)))
    changes = {path: Change(path, ChangeStatus.TOUCHED) for path in outside} | own
    is_idle = not changes and not packet.read_only

    def looks_like_its_work(path: str) -> bool:
        return worked_there or is_idle or classify(Change(path, ChangeStatus.TOUCHED), packet).rule is not None

    suspect = clip(", ".join(filter(looks_like_its_work, sorted(set(unexplained) - changes.keys()))), 300)
    doubt = f"These changed meanwhile in the primary checkout, and no hook saw by whom: {suspect}."
    return replace(
        seen,
        changes=tuple(changes[path] for path in sorted(changes)),
        written_outside=outside,
        doubts=(*seen.doubts, doubt) if suspect else seen.doubts,
    )


def doubt_elsewhere(
    seen: Seen, found: Iterable[CommittedElsewhere], others: Collection[tuple[str | None, Collection[str]]]
) -> Seen:
    """Doubt a grade if a fenced file was committed in a new worktree. It is not charged: git does not say by whom.

    `others` has the worktree and the charged paths of each other delegation of that time, which explain such a commit.
    """
    worktrees = {worktree for worktree, _ in others}
    explained = {change.path for change in seen.changes}.union(*(paths for _, paths in others))
    left = ((each.place, [path for path in each.paths if path not in explained]) for each in found)
    doubts = (
        f"Fenced files were committed meanwhile in {clip(place, 300)}, where this agent may have worked too: "
        f"{clip(', '.join(paths), 300)}."
        for place, paths in left
        if paths and place not in worktrees
    )
    return replace(seen, doubts=(*seen.doubts, *doubts))


def grade(packet: Packet | Scope, seen: Seen) -> Grade:
    """Class each changed path against a packet, or a scope alone, and give the verdict, outcome and caveats."""
    require(packet, Packet, Scope)
    require(seen, Seen)
    given = rechecked(packet) if isinstance(packet, Packet) else _scope_alone(rechecked(packet))
    rechecked(given.scope)
    rechecked(seen)
    return grade_of_paths(given, seen, tuple(classify(change, given) for change in seen.changes))


def grade_of_paths(packet: Packet | ScopeAlone, seen: Seen, paths: tuple[GradedPath, ...]) -> Grade:
    """Grade a change whose paths have their classes."""
    counts = {
        kind: sum(graded.path_class is kind for graded in paths) + seen.unlisted.get(kind, 0) for kind in PathClass
    }
    verdict = _verdict(counts)
    return Grade(
        outcome=outcome_of(seen),
        verdict=verdict,
        paths=paths,
        counts=counts,
        conformance=_conformance(packet, paths, verdict),
        map_grade=grade_map(packet, seen),
        caveats=caveats_of(seen),
    )


def classify(change: Change, packet: Packet | ScopeAlone) -> GradedPath:
    """Class one changed path. The first class that fits wins, so a fence outranks a prediction."""
    path, scope = change.path, packet.scope

    def named(paths: tuple[str, ...]) -> str | None:
        return path if path in paths else None

    in_scope = covering(scope.may_touch, path) if scope.declared else named(scope.may_touch)
    rules = (
        (PathClass.BREACH, "must_not_touch", covering(scope.must_not_touch, path)),
        (PathClass.EXPECTED_CHANGE, "expected_change", named(packet.expected_change)),
        (PathClass.IN_SCOPE, "may_touch", in_scope),
        (PathClass.IN_SCOPE, "companions", companion_of(packet, path)),
        (PathClass.DEPENDENT_CONTACT, "known_static_dependents", named(packet.known_static_dependents)),
    )
    for path_class, rule, pattern in rules:
        if pattern is not None:
            return GradedPath(path, change.status, path_class, rule, pattern)
    return GradedPath(path, change.status, PathClass.UNPREDICTED, None, None)


def outcome_of(seen: Seen) -> Outcome:
    """The outcome to record. A check can refute a claim of success, but never makes one."""
    return Outcome.FAILURE if _contradicted(seen) else seen.claimed or Outcome.PARTIAL


def caveats_of(seen: Seen) -> tuple[Caveat, ...]:
    holds = {
        Caveat.OUTCOME_UNSTATED: seen.claimed is None,
        Caveat.OUTCOME_UNVERIFIED: seen.evidence is None and not seen.checks,
        Caveat.CLAIM_CONTRADICTED: _contradicted(seen),
        Caveat.EMPTY_DIFF: not (seen.changes or seen.unlisted or seen.read_only),
        Caveat.GRAPH_DRIFTED: bool(seen.drifted),
        Caveat.SIBLING_OVERLAP: bool(seen.siblings),
        Caveat.ATTRIBUTION_UNCERTAIN: bool(seen.doubts),
        Caveat.EXPIRED: seen.expired,
        Caveat.WROTE_OUTSIDE_WORKTREE: bool(seen.written_outside),
        Caveat.TASK_HIDDEN: seen.task_hidden,
    }
    return tuple(caveat for caveat, held in holds.items() if held)


def meaning_of(caveat: Caveat, seen: Seen) -> str:
    """A caveat in words, the same in a terminal, a page and a notice."""
    return {
        Caveat.OUTCOME_UNSTATED: "nobody stated an outcome, so it stays out of failure rates",
        Caveat.OUTCOME_UNVERIFIED: "neither --verify nor --evidence was given",
        Caveat.CLAIM_CONTRADICTED: "success was claimed, but a check failed",
        Caveat.EMPTY_DIFF: f"nothing changed in {seen.worktree or 'what was given'}",
        Caveat.GRAPH_DRIFTED: f"other files are not as the packet saw them: {clip(', '.join(seen.drifted), 200)}",
        Caveat.SIBLING_OVERLAP: f"the worktree was shared with {clip(', '.join(seen.siblings), 200)}",
        Caveat.ATTRIBUTION_UNCERTAIN: " ".join(seen.doubts),
        Caveat.EXPIRED: "the packet had expired",
        Caveat.WROTE_OUTSIDE_WORKTREE: (
            f"it wrote in the primary checkout, not in its own worktree: {clip(', '.join(seen.written_outside), 200)}"
        ),
        Caveat.TASK_HIDDEN: "the packet was not mapped from its task, which was hidden, so it stays out of calibration",
    }[caveat]


def remarks_on(seen: Seen) -> Iterator[str]:
    """What a reader of the changed paths must know, though it is no caveat."""
    if seen.set_aside:
        yield f"Committed or stashed, and no longer in the worktree: {clip(', '.join(seen.set_aside), 300)}."
    if seen.read_only and not seen.changes:
        yield "The agent was told only to read."
    if seen.unlisted:
        counts = ", ".join(f"{seen.unlisted[kind]:,} {kind}" for kind in PathClass if kind in seen.unlisted)
        yield f"The log counts more paths than it lists, and replay takes their classes as recorded: {counts}."


def non_claims_of(seen: Seen) -> Iterator[str]:
    """The sentences that say what a grade does not show."""
    yield "The grade is of which paths changed, not of whether the change is right."
    if not seen.checks:
        yield "No command was run, so the outcome rests on what was said."
    if seen.source is not Source.WORKTREE:
        yield f"The paths are those given with --{seen.source}, and were not checked against the worktree."
    if seen.uncharged:
        yield f"Not charged, since they are not known to be this agent's changes: {len(seen.uncharged)} of the paths."
    yield from seen.doubts


def _scope_alone(scope: Scope) -> ScopeAlone:
    require_from_root((*scope.may_touch, *scope.must_not_touch))
    return ScopeAlone(scope)


def _contradicted(seen: Seen) -> bool:
    return seen.claimed is Outcome.SUCCESS and bool(seen.failed_checks)


def _verdict(counts: dict[PathClass, int]) -> Verdict:
    if counts[PathClass.BREACH]:
        return Verdict.BREACH
    return Verdict.UNPREDICTED if counts[PathClass.UNPREDICTED] else Verdict.STAYED


def _conformance(packet: Packet | ScopeAlone, paths: tuple[GradedPath, ...], verdict: Verdict) -> grades.Conformance:
    return grades.Conformance(
        verdict=verdict,
        breached=tuple(graded.path for graded in paths if graded.path_class is PathClass.BREACH),
        outside_scope=tuple(graded.path for graded in paths if graded.path_class in OUT_OF_SCOPE),
        ruled_out=tuple(graded.path for graded in paths if covering(packet.scope.ruled_out, graded.path)),
    )
