"""The lines that a runner wrote in its worktree during one call, committed or not."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from remit.adapters.git import program as git
from remit.adapters.git import reflogs
from remit.adapters.git.blames import commits_of_lines, file_text, texts_in
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.reflog import Step
from remit.domain.lines.differences import Changed, changed_stretches, source_of
from remit.domain.lines.digests import lines_of
from remit.domain.lines.edits import FileEdit, passages
from remit.domain.runs.edited_files import NamedEdit, written_by

MAX_FILES = 500
"""Of more changed files than this, the first are recorded."""
_WRITES = re.compile(r"commit(?!: Squashed commit of)|(rebase|pull).*\((pick|continue|squash|fixup|reword)\)")


class RunnerLines:
    def __init__(self, checkout: Checkout, runner: str, snapshot: Callable[[], Snapshot]) -> None:
        self._checkout, self._root, self._runner, self._snapshot = checkout, checkout.root, runner, snapshot
        self._start = snapshot()
        self._dirty = {path: file_text(self._root, path) for path in list(self._start.dirty)[:MAX_FILES]}

    def edits(self, named: Mapping[str, Sequence[NamedEdit]] | None) -> list[FileEdit]:
        start, end = self._start, self._snapshot()
        steps = reflogs.steps_after(self._checkout, start) or []
        own = {step.new for step in steps if step.new and self._is_own(step)}
        is_plain = all(step.new in own and step.message.startswith("commit:") for step in steps)
        is_plain = is_plain and (bool(steps) or start.head == end.head) and not self._has("MERGE_HEAD")
        # A squash or a cherry-pick that is not committed cannot be told from the runner's own work.
        uncommitted = () if self._has("SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD") else end.dirty
        changed = [path for path in uncommitted if end.dirty[path] != start.dirty.get(path, "")]
        paths = list(dict.fromkeys((*self._paths_of(own), *changed)))[:MAX_FILES]

        before = texts_in(self._root, start.head, paths) | {path: self._dirty.get(path) for path in start.dirty}
        after = {path: file_text(self._root, path) for path in dict.fromkeys((*paths, *self._dirty))}
        removed = {path: lines_of(text) for path, text in before.items() if text and after.get(path) == ""}
        found = []
        for path in (each for each in paths if named is None or each in named):
            if (was := before.get(path, "")) is None or not (new := lines_of(after[path] or "")):
                continue
            old = lines_of(was) or removed.get(source_of(new, removed) or "", [])
            stretches = changed_stretches(old, new)
            if stretches and not is_plain:
                commits = commits_of_lines(self._checkout, path, len(new))
                stretches = list(_only(stretches, [each is None or each.commit in own for each in commits]))
            if named is not None and not all(may_be_own := written_by(named[path], new)):
                stretches = list(_only(stretches, may_be_own))
            found.append(FileEdit(f"{self._root}/{path}", passages(old, new, stretches)))
        return found

    def _is_own(self, step: Step) -> bool:
        """Remit moves the head too: to what the runner had left uncommitted, or to a peer's work."""
        if step.message.endswith("kept by Remit"):
            return git.lookup(self._root, "log", "-1", "--format=%an", str(step.new), "--") == self._runner
        return _WRITES.match(step.message) is not None

    def _paths_of(self, commits: set[str]) -> list[str]:
        """Of a merge, only those that differ from every parent."""
        return git.changed_paths(self._root, "--stdin", "-c", "--root", stdin=git.as_lines(commits)) if commits else []

    def _has(self, *names: str) -> bool:
        return any(os.path.exists(f"{self._checkout.git_dir}/{name}") for name in names)


def _only(stretches: Sequence[Changed], is_own: Sequence[bool]) -> Iterator[Changed]:
    """Cut stretches down to the runner's own lines. What a mixed one removed may have been a merge's doing."""
    for each in stretches:
        if each.start < each.end and all(is_own[each.start : each.end]):
            yield each
            continue
        for kept, group in groupby(range(each.start, each.end), is_own.__getitem__):
            if kept and (numbers := list(group)):
                yield Changed(each.old_start, each.old_start, numbers[0], numbers[-1] + 1)
