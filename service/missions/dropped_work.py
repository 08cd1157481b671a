"""Seeking a mission's work among the commits that git still keeps of deleted branches."""

from collections import defaultdict
from collections.abc import Container, Sequence

from msgspec.structs import replace

from remit.domain.brains.events import Clone
from remit.domain.instants import plus
from remit.domain.missions import dropped_work
from remit.domain.missions.branches import BranchWork, DescribedCommit
from remit.domain.missions.observations import work_of
from remit.domain.missions.state import Mission
from remit.projections.steps import Steps
from remit.service.missions.clones import BrainClones
from remit.service.ports.branches import CloneReader
from remit.service.ports.log import View


def with_dropped_work(
    view: View, clones: BrainClones, clone: Clone, mission: Mission, work: BranchWork, of_others: Container[str]
) -> BranchWork:
    """Give a deleted branch's `work` with the commits that were squashed or picked before anyone saw them."""
    reader, tips, mission = clones.reader(clone), clones.tips(clone), replace(mission, work=work)
    if tips is None:
        return work
    lines = dropped_work.lines_of(reader.dropped, _paths(reader, reader.dropped))
    elsewhere: dict[str | None, set[str]] = defaultdict(set)
    for edit in view.of(Steps).edits_of_brain(mission.brain_id, plus(mission.opened_at, -dropped_work.EDITS_BEFORE_S)):
        elsewhere[edit.branch].add(edit.path)
    edited = elsewhere.pop(mission.branch, set())
    edited.update(*_paths(reader, reader.described([each.commit for each in work.commits])).values())
    possible = dropped_work.possibly_of(mission, [each for each in lines if each.tip not in of_others], edited)
    merged = {}
    for line in (each for each in possible if each.tip != work.commit):
        span = reader.span(line.tip, tips.known)
        if span and not span.changes_nothing and (holder := clones.merged_into(line.tip, span.base, clone)):
            merged[line] = replace(work_of(span.commits, span.base, work), merged_into=holder)
    if own := dropped_work.surely_of(mission, possible, list(merged), edited, elsewhere.values()):
        return replace(merged[own], is_gone=True, tip=work.tip, clone_id=work.clone_id)
    if merged or work.commit or not (mission.head and edited):
        return replace(work, may_be_merged=work.may_be_merged or bool(merged))
    in_target = [each for each in reader.commits(tips.known, [mission.head]) if each.commit not in of_others]
    arrived = dropped_work.arrived_unnamed(mission, in_target, reader.moves(f"refs/heads/{tips.branch}"))
    paths = _paths(reader, in_target)
    # With its own commits pruned, any commit that changes most of its files may be their squash.
    may_be_squashed = not possible and any(dropped_work.has_most_of(each, edited) for each in paths.values())
    return replace(work, may_be_merged=may_be_squashed or any(edited & paths.get(x.commit, set()) for x in arrived))


def _paths(reader: CloneReader, commits: Sequence[DescribedCommit]) -> dict[str, set[str]]:
    return reader.paths([(None, each.commit) for each in commits]) if commits else {}
