"""How well the words of a task match each file: its body, its definitions and its path."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from remit.domain.ranking.kinds import subject_words
from remit.domain.ranking.signals import Signals, relative
from remit.domain.ranking.tasks import Task, Term, rarity
from remit.domain.ranking.tree import Field, Tree, Wording
from remit.domain.ranking.words import mark, terms_of

K1 = 1.2
B = 0.6
PRIOR_LENGTH = 300
"""Terms added to each file's length, so that one word in a tiny file is no great density."""
MAX_SPELLINGS = 60


def first_look(tree: Tree, task: Task) -> dict[int, float]:
    """A quick BM25 score for every file that shares a term with the task. It only picks the candidates."""
    scores: defaultdict[int, float] = defaultdict(float)
    damping = dampings(tree, K1, B)
    for term in task.terms:
        worth = term.worth
        for file, count in tree.postings(term.text).counts.items():
            scores[file] += worth * count / (count + damping[file])
    for field, share in ((Field.FILE_NAME, 0.5), (Field.FOLDER, 0.25), (Field.DEFINITION, 0.2)):
        for term in task.terms:
            holders = tree.postings(field + term.text).counts
            worth = share * term.weight * rarity(len(holders), len(tree.numbers))
            for file in holders:
                scores[file] += worth
    return scores


def dampings(tree: Tree, k1: float, b: float) -> list[float]:
    """BM25's allowance for each file's length."""
    slope = k1 * b * len(tree.numbers) / max(1, sum(tree.lengths))
    return [k1 * (1 - b) + slope * length for length in tree.lengths]


def region_scores(tree: Tree, terms: Iterable[Term], files: Sequence[int]) -> list[dict[int, float]]:
    """For each file, how much of the task each of its regions holds, by the region's bit."""
    scores: list[dict[int, float]] = [{} for _ in files]
    for term in terms:
        worth, held = term.worth, tree.postings(term.text).regions
        for regions, score in zip(map(held.get, files), scores, strict=True):
            while regions:
                bit = regions & -regions
                score[bit] = score.get(bit, 0.0) + worth
                regions ^= bit
    return scores


def body_signals(tree: Tree, task: Task, files: Sequence[int]) -> Signals:
    total = max(1, sum(tree.lengths))
    lengths = [tree.lengths[file] for file in files]
    damping = [4 * (0.5 + 0.5 * length * len(tree.numbers) / total) for length in lengths]
    density, topic, code = ([0.0] * len(files) for _ in range(3))
    for term in task.terms:
        counts = tree.postings(term.text).counts
        occurrences = sum(counts.values())
        # A long word is more often the subject, and so is one that files repeat once they use it at all.
        weight = term.weight * min(len(term.text) + 3, 15)
        worth = term.worth * math.log(1 + occurrences / (len(counts) or 1))
        for index, count in enumerate(map(counts.get, files)):
            if count:
                density[index] += weight * math.log1p(count / (lengths[index] + PRIOR_LENGTH) * total / occurrences)
                topic[index] += worth * count / (count + damping[index])
                code[index] += term.is_code * term.emphasis * term.rarity * count / (count + damping[index] / 3)
    regions = region_scores(tree, task.terms, files)
    return {
        "body.density": relative(density),
        "body.topic": relative(topic),
        "body.identifiers": relative(code),
        "body.best_region": relative([max(scores.values(), default=0.0) for scores in regions]),
    }


def wording_signals(tree: Tree, task: Task, files: Sequence[int]) -> Signals:
    wordings = [tree.wording(file) for file in files]
    mean = max(1.0, sum(len(wording.sequence) for wording in wordings) / len(files))
    phrases, spellings = [0.0] * len(files), [0.0] * len(files)
    possible = 4.0
    for (first, second), emphasis in task.phrases.items():
        one, other, pair = tree.postings(first).regions, tree.postings(second).regions, mark(first) + mark(second)
        near = (index for index, file in enumerate(files) if one.get(file, 0) & other.get(file, 0))
        counts = {index: count for index in near if (count := wordings[index].sequence.count(pair))}
        worth = emphasis * rarity(len(counts), len(files)) if counts else 0.0
        possible += worth
        for index, count in counts.items():
            phrases[index] += worth * count / (count + 0.6 + 0.4 * len(wordings[index].sequence) / mean)
    searched = {term.text for term in task.terms}
    for word in [word for word in task.words if terms_of(word)[-1] in searched][:MAX_SPELLINGS]:
        held, spelt = tree.postings(terms_of(word)[-1]).counts, mark(word)
        holders = [index for index, file in enumerate(files) if file in held and spelt in wordings[index].spellings]
        worth = task.words[word] * rarity(len(holders), len(files))
        for index in holders:
            spellings[index] += worth
    worths = {mark(term.text): term.emphasis * term.rarity for term in task.terms}
    return {
        "body.phrases": relative(phrases),
        "body.phrase_share": [score / possible for score in phrases],
        "body.spellings": relative(spellings),
        "definition.best_name": relative([_best_name(wording, worths) for wording in wordings]),
        "definition.capitalised": _defined(tree, [name for name in task.names if name.word[0].isupper()], files),
    }


def path_signals(tree: Tree, task: Task, files: Sequence[int]) -> Signals:
    title, name, folder = ([0.0] * len(files) for _ in range(3))
    for term in task.terms:
        names, folders = (tree.postings(field + term.text).counts for field in (Field.FILE_NAME, Field.FOLDER))
        for index, file in enumerate(files):
            if file in names or file in folders:
                title[index] += term.is_in_title * term.rarity
                name[index] += (file in names) * term.worth
                folder[index] += (file in folders) * term.emphasis * rarity(len(folders), len(tree.numbers))
    whole_title = sum(term.rarity for term in task.terms if term.is_in_title) or 1.0
    said = {term for word in task.words for term in terms_of(word)}
    subjects = [[term for word in subject_words(tree.paths[file]) for term in terms_of(word)] for file in files]
    area = [[tree.postings(field + term).counts for field in (Field.FILE_NAME, Field.FOLDER)] for term in task.area]
    return {
        "path.named": [task.named.get(file, 0.0) for file in files],
        "path.title": [score / whole_title for score in title],
        "path.name": relative(name),
        "path.folder": relative(folder),
        "path.name_unsaid": [math.sqrt(sum(term not in said for term in subject)) for subject in subjects],
        "path.area": [bool(area) and all(file in one or file in other for one, other in area) for file in files],
        "path.depth": [tree.paths[file].count("/") / 3 for file in files],
    }


def _best_name(wording: Wording, worths: dict[str, float]) -> float:
    """The definition whose name holds the most of the task, and the least else."""
    wanted = set(worths)
    best = 0.0
    for name in wording.names.split(" "):
        if not wanted.isdisjoint(name):
            shared = [worths[term] for term in name if term in worths]
            best = max(best, sum(shared) * len(shared) / len(name))
    return best


def _defined(tree: Tree, names: Sequence[Term], files: Sequence[int]) -> list[float]:
    definers = [(name.worth, tree.postings(Field.DEFINES + name.text).counts) for name in names]
    return [math.sqrt(sum(worth for worth, holders in definers if file in holders)) for file in files]
