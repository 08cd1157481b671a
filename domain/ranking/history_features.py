"""What a repository's history, and a task's manner, say of where the work will be."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest

from remit.domain.ranking.history import MAX_COMMITS, History
from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.signals import Signals, relative
from remit.domain.ranking.tasks import Task, rarity
from remit.domain.ranking.words import WORD

SIMILAR_COMMITS = 30
VOTE_HALF_AGE = 300
TYPICAL_MESSAGE_TERMS = 9
RECENT_COMMITS = 600

_CUES = {
    "tests": "test tests testing flaky coverage",
    "docs": "doc docs document documentation readme docstring",
    "examples": "example examples sample samples bench benchmark benchmarks",
    "fix": "fix fixes fixed bug handle",
    "feature": "add added feat support allow implement",
}
_CROSSED = (
    ("tests", FileKind.TEST),
    ("tests", FileKind.CONFIG),
    ("docs", FileKind.TEST),
    ("docs", FileKind.DOC),
    ("docs", FileKind.CONFIG),
    ("examples", FileKind.EXAMPLE),
    ("fix", FileKind.TEST),
    ("fix", FileKind.DOC),
    ("feature", FileKind.DOC),
    ("only_tests", FileKind.TEST),
    ("tests_anywhere", FileKind.TEST),
)


def votes(history: History, task: Task) -> dict[str, float]:
    """Score files by the commits whose messages are most like the task, the recent and narrow ones counting most."""
    shared: defaultdict[int, float] = defaultdict(float)
    for term in task.terms:
        ages = history.mentions_of(term.text)
        worth = term.emphasis * rarity(len(ages), len(history.lengths))
        for age in ages:
            shared[age] += worth
    likeness = {age: worth / (1.5 + history.lengths[age] / TYPICAL_MESSAGE_TERMS) for age, worth in shared.items()}
    tally: defaultdict[str, float] = defaultdict(float)
    for age in nlargest(SIMILAR_COMMITS, likeness, key=likeness.__getitem__):
        paths = history.files_of(age)
        for path in paths:
            tally[path] += likeness[age] ** 3 / math.sqrt(len(paths)) / (1 + age / VOTE_HALF_AGE)
    return tally


def history_signals(
    history: History, task: Task, voted: dict[str, float], paths: Sequence[str], kinds: Sequence[int]
) -> Signals:
    records = [history.record_of(path) for path in paths]
    ages = [record.ages for record in records]
    by_folder: defaultdict[str, float] = defaultdict(float)
    for path, vote in voted.items():
        by_folder[path.rpartition("/")[0]] += vote
    company = [math.log(0.1 + record.company) for record in records]
    return {
        "history.votes": [math.sqrt(vote) for vote in relative([voted.get(path, 0.0) for path in paths])],
        "history.folder_votes": relative([by_folder[path.rpartition("/")[0]] for path in paths]),
        "history.association": _association(history, task, ages),
        "activity.heat": [math.log(0.1 + record.heat) for record in records],
        "activity.company_of_other": [
            value * (kind > FileKind.TEST) for value, kind in zip(company, kinds, strict=True)
        ],
        "activity.never": [not changes for changes in ages],
        "activity.age": [math.log1p(changes[-1] if changes else MAX_COMMITS) / 4 for changes in ages],
    }


def kind_signals(history: History, task: Task, kinds: Sequence[int], lengths: Sequence[int]) -> Signals:
    cues = _cues(task)
    usual, lift = _kind_rates(history, task, set(kinds))
    plain = (kind for kind in FileKind if kind not in (FileKind.SOURCE, FileKind.BOOKKEEPING))
    return {
        **{f"kind.{kind.name.lower()}": [own == kind for own in kinds] for kind in plain},
        **{
            f"kind.{kind.name.lower()}_if_{cue}": [own == kind for own in kinds] if cue in cues else [0.0] * len(kinds)
            for cue, kind in _CROSSED
        },
        "kind.test_size": [
            (own == FileKind.TEST) * (math.log(size + 10) / 5 - 1.3) for own, size in zip(kinds, lengths, strict=True)
        ],
        "kind.usual": [usual[kind] for kind in kinds],
        "kind.for_these_words": [lift[kind] for kind in kinds],
    }


def _association(history: History, task: Task, ages: Sequence[Sequence[int]]) -> list[float]:
    """How much more often than chance each file changed under the task's words."""
    changes = [(_bits(own), len(own) / max(1, len(history.lengths))) for own in ages]
    scale = math.sqrt(1 + sum(term.emphasis for term in task.terms))
    scores = [0.0] * len(ages)
    for term in task.terms:
        if mentions := history.mentions_of(term.text):
            said, count, emphasis = _bits(mentions), len(mentions), term.emphasis / scale
            for index, (changed, rate) in enumerate(changes):
                if changed:
                    scores[index] += emphasis * math.log(((said & changed).bit_count() + 0.5) / (count * rate + 0.5))
    return scores


def _kind_rates(history: History, task: Task, kinds: Iterable[int]) -> tuple[dict[int, float], dict[int, float]]:
    """How often each kind of file has changed lately, and how much more often under the title's words."""

    def share(commits: Counter[int], kind: int, prior: float, strength: float) -> float:
        touching = sum(count for bits, count in commits.items() if bits >> kind & 1)
        return (touching + prior * strength) / (commits.total() + strength)

    recent, ever = Counter(history.kinds[:RECENT_COMMITS]), Counter(history.kinds)
    titled = [term.text for term in task.terms if term.is_in_title]
    by_term = [Counter(map(history.kinds.__getitem__, history.mentions_of(term))) for term in titled]
    usual, lift = {}, {}
    for kind in kinds:
        prior = {FileKind.SOURCE: 0.6, FileKind.TEST: 0.3}.get(FileKind(kind), 0.1)
        usual[kind] = math.log(share(recent, kind, prior, 20) / prior)
        base = share(ever, kind, prior, 4)
        lift[kind] = sum(math.log(share(said, kind, base, 8) / base) for said in by_term) / math.sqrt(len(titled) or 1)
    return usual, lift


def _cues(task: Task) -> set[str]:
    title = WORD.findall(task.title.lower())
    cues = {cue for cue, words in _CUES.items() if not set(words.split()).isdisjoint(title)}
    opening = title[:4] if title[:1] in (["add"], ["adds"], ["added"], ["write"]) else title[:1]
    if "test" in opening or "tests" in opening:
        cues.add("only_tests")
    if not set(_CUES["tests"].split()).isdisjoint(map(str.lower, task.words)):
        cues.add("tests_anywhere")
    return cues


def _bits(ages: Iterable[int]) -> int:
    bits = bytearray(MAX_COMMITS // 8 + 1)
    for age in ages:
        bits[age >> 3] |= 1 << (age & 7)
    return int.from_bytes(bits, "little")
