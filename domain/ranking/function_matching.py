"""How well a task matches each function of a few files."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from heapq import nlargest
from itertools import accumulate, chain

from msgspec import field

from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.matching import K1, B
from remit.domain.ranking.references import References, Site
from remit.domain.ranking.signals import Signals, relative
from remit.domain.ranking.tasks import Task, rarity
from remit.domain.ranking.tree import Function, Tree
from remit.domain.ranking.words import mark, marks_of, name_key, parts_of
from remit.domain.values import Value

KEPT_OF_A_FILE = 24
TYPICAL_TERMS = 100


class Functions(Value, frozen=True):
    """The functions that are worth a close look. Each list has one entry for each, as each signal does."""

    files: Sequence[int] = ()
    """Its file's position among the candidates."""
    functions: Sequence[Function] = ()
    signals: Signals = field(default_factory=dict)


def function_signals(tree: Tree, task: Task, references: References, opened: Mapping[int, int]) -> Functions:
    """Match the functions of the `opened` files, which are given with their positions among the candidates."""
    sites = [(file, index) for file in opened for index in range(len(tree.functions(file)))]
    if not sites:
        return Functions()
    every = [function for file in opened for function in tree.functions(file)]
    sequences = {file: tree.wording(file).sequence for file in opened}
    texts = [sequences[file][each.start : each.stop] for (file, _), each in zip(sites, every, strict=True)]
    body = _bm25(texts, {mark(term.text): term.weight for term in task.terms})
    said = set("".join(map(marks_of, task.words)))
    names = [_share_said(each.name_marks, said) for each in every]
    best = max(body) or 1.0
    kept = _worth_a_look(sites, references, lambda at: (body[at] / best + names[at], len(texts[at])))
    functions, sites = [every[at] for at in kept], [sites[at] for at in kept]
    phrases = {mark(first) + mark(second): emphasis for (first, second), emphasis in task.phrases.items()}
    endings = {name_key(word): weight for word, weight in task.identifiers.items() if len(word) > 2}
    signals: Signals = {
        "function.body": [body[at] / best for at in kept],
        "function.body_share": [body[at] for at in kept],
        "function.phrases": relative(_holding([texts[at] for at in kept], phrases, len(every))),
        "function.uses": _uses(functions, task),
        "function.name_said": [names[at] for at in kept],
        "function.name_ending": [_ending(each.name, endings) for each in functions],
        "function.named": [task.identifiers.get(each.name, 0.0) for each in functions],
        "function.owner_said": [_share_said(each.owner_marks, said) for each in functions],
        "function.owner_named": [task.identifiers.get(each.owner, 0.0) for each in functions],
        "function.framed": [math.sqrt(references.framed.get(site, 0.0)) for site in sites],
        "function.called": [math.sqrt(references.called.get(site, 0.0)) for site in sites],
    }
    shapes = _shape_signals(tree, [file for file, _ in sites], functions)
    return Functions([opened[file] for file, _ in sites], functions, signals | shapes)


def _shape_signals(tree: Tree, files: Sequence[int], functions: Sequence[Function]) -> Signals:
    """What makes a function likely to change, whatever the task."""
    namesakes = Counter(each.name for each in functions)
    return {
        "function.lines": [math.log(each.end_line - each.line + 2) / 3 for each in functions],
        "function.terms": [math.log(each.stop - each.start + 5) / 3 for each in functions],
        "function.words": [math.log(len(each.spellings) + 2) / 2 for each in functions],
        "function.calls": [math.log1p(len(each.calls.split())) / 2 for each in functions],
        "function.private": [each.name[0] in "_#" and not each.name.endswith("__") for each in functions],
        "function.namesakes": [math.log(namesakes[each.name]) / 2 for each in functions],
        "function.siblings": [math.log(len(tree.functions(file))) / 3 for file in files],
        "function.test": [
            tree.kinds[file] == FileKind.TEST or each.name.lower().startswith("test") or each.owner == "tests"
            for file, each in zip(files, functions, strict=True)
        ],
    }


def _worth_a_look(
    sites: Sequence[Site], references: References, roughly: Callable[[int], tuple[float, int]]
) -> list[int]:
    """Choose among the sites: each file's best by a rough score, and all that the task points at."""
    by_file: dict[int, list[int]] = {}
    for at, (file, _) in enumerate(sites):
        by_file.setdefault(file, []).append(at)
    pointed_at = {*references.named, *references.framed, *references.called}
    best = (at for own in by_file.values() for at in nlargest(KEPT_OF_A_FILE, own, key=roughly))
    return sorted({*best, *(at for at, site in enumerate(sites) if site in pointed_at)})


def _bm25(texts: Sequence[str], weights: Mapping[str, float]) -> list[float]:
    """Score texts of marks, as shares of what is possible. A term is rare if it is rare among these."""
    if not weights:
        return [0.0] * len(texts)
    find = re.compile(f"[{''.join(weights)}]").findall
    found = [find(text) for text in texts]
    distinct = [dict.fromkeys(hits) for hits in found]
    holders = Counter(chain.from_iterable(distinct))
    worths = {term: weights[term] * rarity(count, len(texts)) for term, count in holders.items()}
    scores = []
    for text, hits, terms in zip(texts, found, distinct, strict=True):
        damping = K1 * (1 - B + B * len(text) / TYPICAL_TERMS)
        scores.append(sum([worths[term] / (1 + damping / hits.count(term)) for term in terms]))
    possible = sum(weight * rarity(holders.get(term, 1), len(texts)) for term, weight in weights.items())
    return [score / (possible or 1.0) for score in scores]


def _share_said(marks: str, said: Set[str]) -> float:
    """How much of a name the task says, anywhere. A long name that it says whole counts most."""
    return sum(map(said.__contains__, marks)) / (len(marks) + 0.5)


def _ending(name: str, identifiers: Mapping[str, float]) -> float:
    """Whether a name ends in one of the task's identifiers, as `visit_Call` and `handleClick` may."""
    parts = parts_of(name)
    return max((identifiers.get("".join(parts[start:]), 0.0) for start in range(1, len(parts))), default=0.0)


def _uses(functions: Sequence[Function], task: Task) -> list[float]:
    """How many of the task's identifiers each function's code has, exactly as they are written."""
    wanted = {mark(word): weight for word, weight in task.identifiers.items()}
    held = _holding([each.spellings for each in functions], wanted, len(functions))
    return relative(
        [score / math.sqrt(1 + len(each.spellings) / 80) for score, each in zip(held, functions, strict=True)]
    )


def _holding(texts: Sequence[str], needles: Mapping[str, float], among: int) -> list[float]:
    """Score each text by the needles that it holds. One that few of `among` texts hold counts for more."""
    whole, ends = " ".join(texts), list(accumulate(len(text) + 1 for text in texts))
    scores = [0.0] * len(texts)
    for needle, weight in needles.items():
        holders = list(_holders(whole, ends, needle))
        for holder in holders:
            scores[holder] += weight * rarity(len(holders), among)
    return scores


def _holders(whole: str, ends: Sequence[int], needle: str) -> Iterable[int]:
    at = 0
    while (at := whole.find(needle, at)) >= 0:
        yield (holder := bisect_right(ends, at))
        at = ends[holder]
