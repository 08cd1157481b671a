"""Past changes to test the ranker on: a commit's message is the task, and the files that it changed the answer."""

import re
from array import array
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from remit.domain.paths import covering
from remit.domain.ranking.candidates import Candidates, gather
from remit.domain.ranking.function_matching import Functions
from remit.domain.ranking.history import Commit, History
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.ranking.links import Link, Links
from remit.domain.ranking.precedents import likenesses, needed
from remit.domain.ranking.ranker import support_of
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.shortlist import Guidance
from remit.domain.ranking.signals import Signals
from remit.domain.ranking.survey import MAX_ANCHORS, Precedent
from remit.domain.ranking.tasks import read_task
from remit.domain.ranking.tree import Tree
from remit.domain.ranking.vocabulary import listed
from remit.domain.values import Value

MIN_TASK_WORDS = 4

_ROBOT = re.compile(r"\bbot\b|bot@|dependabot|renovate|github-actions|pre-commit", re.IGNORECASE)
_ROUTINE_OPENINGS = listed("release releasing version merge style format formatting fmt lint prepare")
_ROUTINE_WORDS = ("bump", "revert", "typo", "spelling", "misspel", "reformat", "prettier", "gofmt", "rustfmt")
_TRAILER = re.compile(r"\s*(?:\w+(?:-\w+)+|cc|refs?|fixes|closes|resolves):\s|\(cherry picked|-{3}", re.IGNORECASE)
_REFERENCE = re.compile(r"https?://\S+|\(?#\d+\)?")
_LINKS = tuple(Link)


class Case(Value, frozen=True):
    task: str
    paths: tuple[str, ...]
    weight: float = 1.0
    """Less for an outcome that is in doubt."""
    commit: str = ""
    functions: frozenset[tuple[str, str]] = frozenset()
    """The path and qualified name of each function that was changed, where that was looked up."""


class Stretch(Value, frozen=True):
    """Cases that are all ranked against one earlier commit, oldest first."""

    base: str
    cases: tuple[Case, ...]


def stretches(commits: Sequence[Commit], length: int) -> Iterator[Stretch]:
    """Cut commits, given newest first, into runs, oldest first. No commit of a run is an ancestor of its base."""
    ordered = [commit for commit in reversed(commits) if commit.parent]
    seen: set[str] = set()
    for start in range(0, len(ordered), length):
        run = ordered[start : start + length]
        cases = []
        for case in filter(None, map(case_of, run)):
            if case.task not in seen:  # A cherry-pick would find its own answer in the history.
                seen.add(case.task)
                cases.append(case)
        if cases:
            yield Stretch(run[0].parent, tuple(cases))


def case_of(commit: Commit) -> Case | None:
    """Make a case of a commit, unless it is a robot's, routine, sweeping or without code: nobody delegates those."""
    subject, *body = _REFERENCE.sub("", commit.message).strip().splitlines() or [""]
    task = "\n".join((subject, *(line for line in body if not _TRAILER.match(line)))).strip()
    kinds = {path: kind_of(path) for path in (*commit.modified, *commit.deleted)}
    paths = tuple(path for path, kind in kinds.items() if kind != FileKind.BOOKKEEPING)
    has_code = not {FileKind.SOURCE, FileKind.TEST, FileKind.EXAMPLE}.isdisjoint(kinds.values())
    if _ROBOT.search(commit.author) or _is_routine(subject) or len(task.split()) < MIN_TASK_WORDS:
        return None
    return Case(task, paths, commit=commit.id) if has_code and len(paths) <= MAX_ANCHORS else None


def _is_routine(subject: str) -> bool:
    words = re.findall(r"\w+", subject.lower())
    return not words or words[0] in _ROUTINE_OPENINGS or any(word.startswith(_ROUTINE_WORDS) for word in words)


class Trial(Value, frozen=True):
    """A case with its candidates gathered, so that it can be ranked under any weights without its repository."""

    candidates: Candidates
    answer: frozenset[str]
    support: float
    weight: float = 1.0
    function_labels: Sequence[bool] = ()
    """Whether each of the candidates' functions was changed."""
    unjudged: frozenset[str] = frozenset()
    """Files of which the answer says nothing, so that offering them is neither right nor wrong."""


class _PackedLinks:
    """Links in arrays. Thousands of trials are held at once, and dictionaries would take ten times the memory."""

    def __init__(self, candidates: Candidates) -> None:
        self._starts, self._slots, self._strengths = array("I", [0]), array("H"), array("f")
        for position in range(len(candidates.paths)):
            for link, others in candidates.links(position).items():
                self._slots.extend(other * len(_LINKS) + _LINKS.index(link) for other in others)
                self._strengths.extend(others.values())
            self._starts.append(len(self._slots))

    def __call__(self, position: int) -> Links:
        links: Links = {link: {} for link in _LINKS}
        for index in range(self._starts[position], self._starts[position + 1]):
            other, link = divmod(self._slots[index], len(_LINKS))
            links[_LINKS[link]][other] = self._strengths[index]
        return links


def trial_of(tree: Tree, history: History, case: Case, precedents: Sequence[Precedent] = ()) -> Trial | None:
    """Gather a case's candidates. None if none of its files was there yet: no packet could have named them."""
    answer = frozenset(path for path in case.paths if path in tree.numbers)
    if not answer:
        return None
    task = read_task(tree, history, case.task)
    alike = likenesses(precedents, case.task, task)

    def is_open(file: int) -> bool:
        return not covering(task.forbidden, tree.paths[file])

    found = gather(tree, history, task, Guidance(is_open, needed(alike)), SHIPPED.weights)
    read = found.functions
    labels = [
        (found.paths[file], function.qualified_name) in case.functions
        for file, function in zip(read.files, read.functions, strict=True)
    ]
    functions = Functions(array("H", read.files), (), _packed(read.signals))
    packed = replace(found, signals=_packed(found.signals), links=_PackedLinks(found), functions=functions)
    return Trial(packed, answer, support_of(tree, task, alike), case.weight, labels)


def _packed(signals: Signals) -> Signals:
    return {name: array("f", column) for name, column in signals.items()}
