"""Whether the target holds a piece of work, worked out again only when the target has touched the work's files.

Trying a merge takes several git processes. Each answer is kept with the paths that could change it, so that when the
target moves, one reading of its new commits answers for hundreds of branches.
"""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from remit.adapters.git import scratch_files
from remit.domain.landing.review import Merge
from remit.domain.landing.upstream import TargetTips, merge_with
from remit.domain.refusals import Refusal
from remit.domain.values import Value

if TYPE_CHECKING:
    from remit.adapters.git.previews import GitPreviews

MAX_ANSWERS_KEPT = 2_000
MAX_PATHS_WATCHED = 100


class _Answer(Value, frozen=True, array_like=True):
    tips: TargetTips
    holder: str | None
    untouched: frozenset[str]
    """Paths of the work that the target has not changed since its base. While there is one, it lacks the work."""
    watched: frozenset[str] | None
    """The paths where a change in the target can change the answer. None stands for any."""
    resembled: bool = False


class _Work(Value, frozen=True):
    clones: tuple[str, ...]
    commit: str
    base: str | None


class MergedWorkCache:
    def __init__(self, root: str, common_dir: str, file: Path) -> None:
        self._root, self._common_dir, self._file = root, common_dir, file
        self._has_news = False

    def holder(self, tips: TargetTips, commit: str, base: str | None, source: str) -> str | None:
        return self._answer(tips, commit, base, source).holder

    def is_resembled(self, tips: TargetTips, commit: str, base: str | None, source: str) -> bool:
        return self._answer(tips, commit, base, source).resembled

    def save(self) -> None:
        if self._has_news:
            with suppress(OSError):
                kept = dict(list(self._answers.items())[-MAX_ANSWERS_KEPT:])
                scratch_files.write_table(self._file, kept)
        self._has_news = False

    @cached_property
    def _previews(self) -> "GitPreviews":
        from remit.adapters.git.previews import GitPreviews  # Most looks find every answer kept.

        return GitPreviews()

    @cached_property
    def _answers(self) -> dict[str, _Answer]:
        return scratch_files.read_table(self._file, dict[str, _Answer])

    def _answer(self, tips: TargetTips, commit: str, base: str | None, source: str) -> _Answer:
        name = f"{base} {commit}"
        if (answer := self._answers.get(name)) is None or answer.tips != tips:
            work = _Work(tuple(dict.fromkeys((self._common_dir, source))), commit, base)
            answer = (answer and self._carried_over(answer, tips)) or self._worked_out(work, tips)
            self._answers.pop(name, None)  # The newest are last, and are the ones that are kept.
            self._answers[name], self._has_news = answer, True
        return answer

    def _carried_over(self, answer: _Answer, tips: TargetTips) -> _Answer | None:
        """Give an earlier answer for the target's new tips, unless what lies between them could change it."""
        if (touched := self._touched_between(answer.tips, tips)) is None:
            return None
        untouched = answer.untouched - touched
        if untouched or (answer.watched is not None and answer.watched.isdisjoint(touched)):
            return msgspec.structs.replace(answer, tips=tips, untouched=untouched)
        return None

    def _touched_between(self, old: TargetTips, new: TargetTips) -> frozenset[str] | None:
        """Find the paths of the commits that either tip has gained or lost. None if that cannot be told."""
        if (old.branch, old.upstream, bool(old.local)) != (new.branch, new.upstream, bool(new.local)):
            return None
        touched = frozenset[str]()
        for ends in ((old.local, new.local), (old.fetched, new.fetched)):
            for one, other in (ends, ends[::-1]):
                if one and other and one != other:
                    if (paths := self._touched((self._common_dir,), one, other)) is None:
                        return None
                    touched |= paths
        return touched

    def _touched(self, clones: tuple[str, ...], base: str, *tips: str) -> frozenset[str] | None:
        try:
            return self._previews.paths_touched(self._root, clones, base, *tips)
        except Refusal:  # An old tip may have been pruned.
            return None

    def _worked_out(self, work: _Work, tips: TargetTips) -> _Answer:
        root, previews, base = self._root, self._previews, work.base
        if base is None or tips.newest is None:
            return self._by_merging(work, tips, None)
        paths = list(previews.changes(root, work.clones, base, work.commit))
        watched = frozenset(paths) if len(paths) <= MAX_PATHS_WATCHED else None
        touched = self._touched(work.clones, base, *tips.known)
        untouched = [] if touched is None else [path for path in paths if path not in touched]
        if untouched or not paths:
            return _Answer(tips, None, frozenset(untouched[:MAX_PATHS_WATCHED]), watched)
        # A file that the target has renamed would take the work under its new name.
        gone = (path for path, entry in previews.changes(root, work.clones, base, tips.newest).items() if entry is None)
        return self._by_merging(work, tips, watched if set(paths).isdisjoint(gone) else None)

    def _by_merging(self, work: _Work, tips: TargetTips, watched: frozenset[str] | None) -> _Answer:
        only_upstream = tips.upstream if tips.local is None else None
        merge = merge_with(
            msgspec.structs.replace(tips, local=tips.local or tips.fetched),
            lambda tip: self._merge(work, tip),
            carries_upstream=lambda: False,
        )
        holder = (only_upstream or merge.upstream or tips.branch) if merge and merge.arrived else None
        return _Answer(tips, holder, frozenset(), watched, bool(merge and merge.resembled))

    def _merge(self, work: _Work, tip: str) -> Merge:
        """Most merged work still stands in the target exactly as it was written, which takes no trial merge to see."""
        previews, place = self._previews, (self._root, work.clones)
        if work.base:
            own, targets = (previews.changes(*place, work.base, each) for each in (work.commit, tip))
            is_all_there = own.items() <= targets.items()
            # Otherwise the two parted at some other commit, and a merge would bring more than the work's own change.
            if is_all_there and previews.meeting_points(*place, tip, work.commit) in ([work.base], [work.commit]):
                return Merge(None, arrived=True)
        return previews.merge(*place, tip, work.commit, work.base)
