"""The files that changes here nearly always need beside the work itself, such as a changelog."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind, kind_of, split
from remit.domain.ranking.survey import Companion, Precedent
from remit.domain.ranking.tree import Tree

RECENT = 30
MIN_COMMITS = 3
CHANGELOG_SHARE = 0.5
"""Tidying leaves a changelog alone, so one that half of all changes touch is needed by nearly every task."""
PARTNER_SHARE = 0.8
MIN_PARTNER_COMMITS = 5
MIN_PRECEDENTS = 2
PRECEDENT_SHARE = 0.6

_SOURCE, _TEST = 1 << FileKind.SOURCE, 1 << FileKind.TEST


def companions(
    tree: Tree, history: History, expected: Sequence[str], precedents: Sequence[Precedent]
) -> tuple[Companion, ...]:
    """Find them in history and in graded tasks. One that ends in a slash is a folder that gets a new file each time."""
    changes_code = any(kind_of(path) is FileKind.SOURCE for path in expected)
    of_any_code = (*_changelogs(history), *_needed_before(precedents)) if changes_code else ()
    found: dict[str, Companion] = {}
    for each in (*of_any_code, *(partner for path in expected for partner in _partners(history, path))):
        if each.path not in expected and (each.path in tree.numbers or each.path.endswith("/")):
            found.setdefault(each.path, each)
    return tuple(found.values())


def is_changelog(path: str) -> bool:
    _, stem, suffix = split(path)
    is_lock = suffix in ("lock", "lockb", "sum") or stem.endswith(("-lock", "-shrinkwrap"))
    return kind_of(path) is FileKind.BOOKKEEPING and not is_lock


def _changelogs(history: History) -> Iterator[Companion]:
    for kinds, what in ((_SOURCE | _TEST, "code and tests"), (_SOURCE, "code")):
        ages = [age for age, changed in enumerate(history.kinds) if changed & kinds == kinds][:RECENT]
        logged = (history.files_of(age) for age in ages if history.kinds[age] >> FileKind.BOOKKEEPING & 1)
        changes = ({_or_its_folder(history, path) for path in paths if is_changelog(path)} for paths in logged)
        for path, count in _usual(changes, max(MIN_COMMITS, CHANGELOG_SHARE * len(ages))):
            yield Companion(path, f"{count} of the last {len(ages)} commits to {what} changed it")


def _or_its_folder(history: History, path: str) -> str:
    """A fragment of a changelog is written once, so it is its folder that recurs."""
    folder = split(path)[0]
    is_fragment = folder and len(history.record_of(path).ages) < MIN_COMMITS and is_changelog(f"{folder}/entry")
    return f"{folder}/" if is_fragment else path


def _partners(history: History, path: str) -> Iterator[Companion]:
    """What changes whenever one file does, such as its lock file or a generated copy. Its tests are listed apart."""
    ages = history.record_of(path).ages[:RECENT]
    for other, count in _usual(map(history.files_of, ages), max(MIN_PARTNER_COMMITS, PARTNER_SHARE * len(ages))):
        if kind_of(other) is not FileKind.TEST:
            yield Companion(other, f"it changed in {count} of the last {len(ages)} commits to {path}")


def _needed_before(precedents: Sequence[Precedent]) -> Iterator[Companion]:
    least = max(MIN_PRECEDENTS, PRECEDENT_SHARE * len(precedents))
    for path, count in _usual((each.paths for each in precedents), least):
        if kind_of(path) not in (FileKind.SOURCE, FileKind.TEST):
            yield Companion(path, f"{count} of {len(precedents)} like tasks needed it")


def _usual(changes: Iterable[Iterable[str]], least: float) -> list[tuple[str, int]]:
    counts = Counter(path for paths in changes for path in paths)
    return sorted((each for each in counts.items() if each[1] >= least), key=lambda each: (-each[1], each[0]))
