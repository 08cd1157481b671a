"""Answering a query: which files to offer, what follows from them, and when to abstain."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest

from remit.domain.limits import clip
from remit.domain.ranking import model, precedents
from remit.domain.ranking.bounds import Bounds
from remit.domain.ranking.candidates import gather
from remit.domain.ranking.companions import companions
from remit.domain.ranking.covering_tests import covering_tests
from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.places import Places, symbols
from remit.domain.ranking.reasons import Reasons
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.shortlist import Guidance, changelogs_asked_for
from remit.domain.ranking.signals import Weights
from remit.domain.ranking.similar_commits import similar_commits
from remit.domain.ranking.survey import (
    MAX_ANCHORS,
    MAX_DEPENDENTS,
    Anchor,
    Parameters,
    Place,
    Query,
    Sufficiency,
    Survey,
)
from remit.domain.ranking.tasks import Task, read_task
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.vocabulary import ROUTINE
from remit.domain.ranking.words import is_identifier, parts_of, terms_of
from remit.domain.refusals import Code, Refusal

SEED_PULL = 4.0
"""Added to a seed's score: about what the task naming its path is worth."""
CHANGELOG_DRAG = 12.0
"""Taken from a changelog that only a precedent brought in. It repeats the task's words, and would otherwise lead."""
MIN_USEFUL_HISTORY = 20
_NAMED_IN_A_GAP = 200
RICH_TREE_TERMS = 30_000
"""A tree with fewer terms lacks many ordinary words, so each that it has counts for more."""
OFF_TOPIC = 0.75
"""The discount for a task that has no routine word, and no word of any file's name."""


def survey(tree: Tree, history: History, query: Query) -> Survey:
    if not any(tree.lengths):
        raise Refusal(Code.NEEDS_INGEST, "This repository has no text file to read.", "Add some code, then try again.")
    parameters = completed(query.parameters)
    task = read_task(tree, history, query.task)
    bounds = Bounds(tree, query, task.forbidden)
    alike = precedents.likenesses(query.precedents, query.task, task)
    is_supported = support_of(tree, task, alike) >= parameters.thresholds["support"]
    if not (is_supported or query.scope or query.seeds):
        raise _unscopable(task, "Nothing in the repository supports this task.")
    anchors, places = _offers(tree, history, task, bounds, alike, parameters.weights)
    expected = bounds.expected(anchors, task.named, parameters.thresholds["expected"])
    if not expected:
        is_closed = query.fences or task.forbidden
        raise _unscopable(task, f"No file fits this task{', but for those that are ruled out' if is_closed else ''}.")
    changing = [tree.numbers[path] for path in expected if path in tree.numbers]
    dependents = _in_turn(tree, [_by_relevance(tree, tree.importers(file), anchors) for file in changing], expected)
    gaps = (*bounds.gaps(), *_gaps(tree, history, task, changing, len(dependents), is_supported))
    return Survey(
        anchors,
        places,
        expected,
        tuple(dependents[:MAX_DEPENDENTS]),
        covering_tests(tree, history, changing, anchors),
        task.forbidden,
        sufficiency(anchors, parameters) if is_supported else Sufficiency.GATHERING,
        gaps,
        tree.fingerprint,
        parameters,
        similar_commits(history, task, anchors),
        companions(tree, history, expected, query.precedents),
    )


def completed(tuned: Parameters | None) -> Parameters:
    """The parameters that rank. A signal that came after a brain was tuned has its shipped weight."""
    return Parameters(tuned.name, SHIPPED.weights | tuned.weights, tuned.thresholds) if tuned else SHIPPED


def sufficiency(anchors: Sequence[Anchor], parameters: Parameters) -> Sufficiency:
    """Rate the anchors: sufficient if one is likely right, and saturated if the first is and the last adds nothing."""
    chances = [anchor.probability or 0.0 for anchor in anchors]
    thresholds = parameters.thresholds
    if 1 - math.prod(1 - chance for chance in chances) < thresholds["sufficient"]:
        return Sufficiency.GATHERING
    is_exhausted = len(chances) < MAX_ANCHORS or chances[-1] <= thresholds["negligible"]
    return Sufficiency.SATURATED if chances[0] >= thresholds["saturated"] and is_exhausted else Sufficiency.SUFFICIENT


def _offers(
    tree: Tree, history: History, task: Task, bounds: Bounds, alike: precedents.Alike, weights: Weights
) -> tuple[tuple[Anchor, ...], tuple[Place, ...]]:
    needed = precedents.needed(alike)
    missed = [file for path in precedents.missed_before(alike) if (file := tree.numbers.get(path)) is not None]
    missed = list(filter(bounds.is_open, missed))[:MAX_ANCHORS]
    asked = {*task.named, *changelogs_asked_for(tree, task), *bounds.pointed_at}

    def pull(file: int) -> float:
        is_echo = tree.kinds[file] == FileKind.BOOKKEEPING and tree.paths[file] in needed and file not in asked
        return SEED_PULL * (file in bounds.seeds) - CHANGELOG_DRAG * is_echo

    guidance = Guidance(bounds.is_open, needed, [*bounds.pointed_at, *missed], bounds.fillers, bounds.functions, pull)
    candidates = gather(tree, history, task, guidance, weights)
    if not candidates.paths:
        return (), ()
    files = [tree.numbers[path] for path in candidates.paths]
    ranking, of_functions = model.rank(candidates, weights)

    def claim(position: int) -> tuple[bool, bool]:
        return files[position] not in bounds.pointed_at, files[position] not in bounds.seeds

    # A seed goes to the top. What a packet for this task missed before is sure of a place, but only where it ranks.
    kept = set(
        sorted(ranking.order, key=lambda position: (*claim(position), files[position] not in missed))[:MAX_ANCHORS]
    )
    top = sorted((position for position in ranking.order if position in kept), key=claim)
    chances = list(accumulate((ranking.probabilities[position] for position in reversed(top)), max))[::-1]
    seeded = {(tree.paths[file], tree.functions(file)[index].line) for file, index in bounds.functions}
    reasons, places = Reasons(tree, task, candidates, ranking, weights), Places(candidates, of_functions, seeded)
    anchors = tuple(
        Anchor(
            candidates.paths[position],
            round(chance, 3),
            reasons.of(position, bounds.seeds.get(files[position]), files[position] in missed),
            symbols(tree, task, files[position], bounds.seeds.get(files[position]), places.lines_in(position)),
        )
        for position, chance in zip(top, chances, strict=True)
    )
    return anchors, places.best(dict(zip(top, chances, strict=True)))


def _by_relevance(tree: Tree, files: Sequence[int], anchors: Sequence[Anchor]) -> list[int]:
    """Order files with the anchors first, then source before tests and the rest."""
    offered = {anchor.path for anchor in anchors}
    return sorted(files, key=lambda file: (tree.paths[file] not in offered, tree.kinds[file], tree.paths[file]))


def _in_turn(tree: Tree, lists: Sequence[Sequence[int]], without: Sequence[str]) -> list[str]:
    """Take one from each list in turn, so that a widely imported file does not crowd out the others' share."""
    paths = (tree.paths[file] for row in zip_longest(*lists) for file in row if file is not None)
    return [path for path in dict.fromkeys(paths) if path not in without]


def _gaps(
    tree: Tree, history: History, task: Task, changing: list[int], dependents: int, is_supported: bool
) -> Iterator[str]:
    if not is_supported:
        yield "Few of the task's words occur in the repository, so the anchors rest on the scope or seeds alone."
    if unparsed := [tree.paths[file] for file in changing if not tree.is_parsed(file)]:
        yield f"Dependents are unknown, since imports are not read for {clip(', '.join(unparsed), _NAMED_IN_A_GAP)}."
    if dependents > MAX_DEPENDENTS:
        yield f"There are {dependents:,} dependents, too many to list."
    if absent := list(filter(is_identifier, task.unknown)):
        yield f"Named in the task, but found nowhere: {clip(', '.join(absent), _NAMED_IN_A_GAP)}."
    if history.depth < MIN_USEFUL_HISTORY:
        yield "There is little history here to show which files change together."


def _unscopable(task: Task, message: str) -> Refusal:
    return Refusal(
        Code.UNSCOPABLE,
        message,
        "Name a file or symbol with --seed, declare a scope with --path, or use the code's own words.",
        unknown_words=[clip(word, 64) for word in task.unknown[:10]],
        known_words=list(dict.fromkeys(term.word for term in task.terms))[:10],
        forbidden=list(task.forbidden[:10]),
    )


def support_of(tree: Tree, task: Task, alike: precedents.Alike) -> float:
    """The share of the task's words that the tree has, routine ones counting half.

    It is 1 if the task names something in the tree, or has been done before.
    """
    is_named = bool(task.named) or any(name.is_code for name in task.names)
    if is_named or any(likeness >= precedents.SAME_TASK for likeness, _ in alike):
        return 1.0
    unknown = {*task.unknown, *filter(_is_scrambled, task.words)}
    words = [word for word in task.words if len(word) > 2 or not word.isascii()]
    telling = [word not in unknown for word in words if terms_of(word)[-1] not in ROUTINE]
    routine = [word not in unknown for word in words if terms_of(word)[-1] in ROUTINE]
    overall = (sum(telling) + sum(routine) / 2) / (len(telling) + len(routine) / 2 or 1)
    scarcity = max(1.0, RICH_TREE_TERMS / max(1, sum(tree.lengths))) ** 0.5
    is_on_topic = bool(routine or tree.frequencies(Field.FILE_NAME + term.text for term in task.terms))
    return min(1.0, max(overall, scarcity * sum(telling) / (len(telling) or 1)) * (1 if is_on_topic else OFF_TOPIC))


def _is_scrambled(word: str) -> bool:
    """Whether it looks random. Such text falls into many short parts, and any large tree has some of those."""
    parts = parts_of(word)
    return len(parts) > 3 and len(word) < 3 * len(parts)
