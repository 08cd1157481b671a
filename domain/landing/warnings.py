"""Warnings that follow from how a candidate stands in git today, where its own were fixed when it was gated."""

from collections.abc import Iterable, Sequence

from remit.domain.landing.review import CommitFacts, Merge
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.letters import Candidate
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.wording import counted, some_of

MAX_NAMED = 5


def newer_commits(mission_id: str, candidate: Candidate, newer: Sequence[CommitFacts]) -> list[CandidateWarning]:
    """Warn of what the branch has gained since the gate, by a commit, an amend or a rebase."""
    if not newer:
        return []
    commits = counted(len(newer), "commit")
    text = f"{candidate.branch} has {commits} beyond {candidate.commit[:8]}, up to {newer[0].commit[:8]}."
    return [warning(WarningKind.NEWER_COMMITS, text=f"{text} Gate the newest with `remit mission gate {mission_id}`.")]


def conflict(merge: Merge | None) -> list[CandidateWarning]:
    return [warning(WarningKind.CONFLICT, merge.conflicts)] if merge and merge.conflicts else []


def rejected_work(mission_ids: Sequence[str]) -> list[CandidateWarning]:
    return [warning(WarningKind.REJECTED_WORK, text=f"See {some_of(mission_ids, MAX_NAMED)}.")] if mission_ids else []


def of_target(tips: TargetTips, merge: Merge) -> list[CandidateWarning]:
    """Warn of a revert, and of a target that a landing will leave diverged from its upstream."""
    found = []
    if merge.reverted:
        can = merge.tree and not merge.needs_pull
        found.append(warning(WarningKind.REVERTED, text="Landing brings it back." if can else ""))
    if merge.needs_pull:
        found.append(warning(WarningKind.NEEDS_PULL, text=f"Pull into {tips.branch}, then land."))
    if tips.diverged and not merge.arrived:
        counts = f"{tips.ahead:,} ahead of {tips.upstream} and {tips.behind:,} behind"
        text = f"{tips.branch} was {counts} at the last fetch. Pull before you push."
        found.append(warning(WarningKind.TARGET_DIVERGED, text=text))
    return found


def brought_back(paths: Sequence[str]) -> list[CandidateWarning]:
    """Warn of a part of the work that was squashed or picked into the target, and then taken out of it."""
    return [warning(WarningKind.REVERTED, paths, "Landing brings that part back.")] if paths else []


def built_on_reverted(earlier: Candidate) -> CandidateWarning:
    """Warn of an earlier candidate that was merged and reverted. git counts it as the target's, and not this one's."""
    text = f"Landing adds only what follows {earlier.commit[:8]}."
    return warning(WarningKind.REVERTED, text=f"{text} To bring back the rest, merge the target and revert the revert.")


def undone(candidate: Candidate, tips: TargetTips, merge: Merge, *, holds_landing: bool) -> list[CandidateWarning]:
    """Warn of landed work that was taken out in git. Its mission stays landed, since its receipt is a fact."""
    if merge.arrived or (holds_landing and not merge.reverted):
        return []
    cause = "It was reverted." if merge.reverted else f"{tips.branch} was reset or rewritten."
    next_move = f"To land it again, open a mission on a branch that has {candidate.commit[:8]}."
    return [warning(WarningKind.LANDING_UNDONE, text=f"{cause} {next_move}")]


def unsigned(commits: Iterable[CommitFacts]) -> list[CandidateWarning]:
    """Name the unsigned ones of the commits that land in a repository that asks for signatures."""
    names = [each.commit[:8] for each in commits if not each.signed]
    return [warning(WarningKind.UNSIGNED, text=f"Unsigned: {some_of(names, MAX_NAMED)}.")] if names else []
