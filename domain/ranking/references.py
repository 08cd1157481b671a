"""Following a task into the code: from the functions that it names or shows in a trace, to those that they call.

A report shows the public name that misbehaves, and the fault is often a few calls behind it.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from remit.domain.ranking.frames import Frame
from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.mentions import files_named, tidy
from remit.domain.ranking.tasks import Task, rarity
from remit.domain.ranking.tree import Field, Function, Tree
from remit.domain.ranking.vocabulary import listed
from remit.domain.ranking.words import name_key, terms_of
from remit.domain.values import Value

NAMES_FOLLOWED = 10
FRAMES_FOLLOWED = 12
CALLERS_FOLLOWED = 4
"""At each step."""
STEPS = 3
MAX_DEFINERS = 12
"""A name that more files define points to none of them."""
MAX_UNIMPORTED = 2
"""A call may lead to a file that its own does not import, if no more than these define the name."""
MAX_CALLS = 60
OWNER_NAMED = 3.0
FRAME_WORTH = 0.5

_CONSTRUCTORS = listed("__init__ __new__ new constructor initialize")

Site = tuple[int, int]
"""A function, by its file's number and its own among the file's functions."""


class References(Value, frozen=True):
    """How strongly the task points at each function."""

    named: dict[Site, float]
    framed: dict[Site, float]
    """1 for the innermost frame in the repository, 1/2 for its caller, and so on."""
    called: dict[Site, float]
    """By the named and the framed ones, or by what they call."""


def follow(tree: Tree, task: Task, seeded: Iterable[Site]) -> References:
    named, framed = _named(tree, task) | dict.fromkeys(seeded, 1.0), _framed(tree, task)
    callers = named | {site: named.get(site, 0.0) + FRAME_WORTH * depth for site, depth in framed.items()}
    called: defaultdict[Site, float] = defaultdict(float)
    followed: set[Site] = set()
    for _ in range(STEPS):
        leaders = [site for site in _strongest(tree, callers) if site not in followed][:CALLERS_FOLLOWED]
        followed.update(leaders)
        reached: defaultdict[Site, float] = defaultdict(float)
        for leader in leaders:
            for site, share in _callees(tree, leader):
                reached[site] += callers[leader] * share
                called[site] += callers[leader] * share
        callers = reached
    return References(named, framed, called)


def _strongest(tree: Tree, strengths: Mapping[Site, float]) -> list[Site]:
    return sorted(strengths, key=lambda site: (-strengths[site], tree.paths[site[0]], site[1]))


def by_file(strengths: Mapping[Site, float]) -> dict[int, float]:
    """The strength of each file's strongest function."""
    return {file: strength for (file, _), strength in sorted(strengths.items(), key=lambda pair: pair[1])}


def _named(tree: Tree, task: Task) -> dict[Site, float]:
    """Share each name's worth among the functions that have it. A class's name stands for its constructor."""
    definers = tree.frequencies(Field.DEFINES + name_key(word) for word in task.identifiers)
    terms = {
        word: terms_of(word)[-1]
        for word in task.identifiers
        if terms_of(word) and 0 < definers.get(Field.DEFINES + name_key(word), 0) <= MAX_DEFINERS
    }
    users, files = tree.frequencies(terms.values()), len(tree.numbers)
    worths = {
        word: task.identifiers[word] * rarity(users.get(term, 0), files) / rarity(0, files)
        for word, term in terms.items()
    }
    named: defaultdict[Site, float] = defaultdict(float)
    for word in sorted(worths, key=lambda word: -worths[word])[:NAMES_FOLLOWED]:
        sites = [site for file in _definers(tree, word) for site in _sites(tree, file, word)]
        claims = [OWNER_NAMED if _at(tree, site).owner in task.identifiers else 1.0 for site in sites]
        for site, claim in zip(sites, claims, strict=True):
            named[site] += worths[word] * claim / sum(claims)
    return named


def _framed(tree: Tree, task: Task) -> dict[Site, float]:
    framed: dict[Site, float] = {}
    for frame in dict.fromkeys(task.frames):
        files = files_named(tree, tidy(frame.path))
        if len(files) == 1 and (index := _running(tree, files[0], frame)) is not None:
            framed.setdefault((files[0], index), 1 / (len(framed) + 1))
        if len(framed) == FRAMES_FOLLOWED:
            break
    return framed


def _running(tree: Tree, file: int, frame: Frame) -> int | None:
    """Find a frame's function by its name, since lines move between versions, or else by its line."""
    functions = tree.functions(file)

    def distance(index: int) -> int:
        return max(functions[index].line - frame.line, frame.line - functions[index].end_line, 0)

    namesakes = [index for index, function in enumerate(functions) if function.name in frame.words]
    return min(
        namesakes or (index for index in range(len(functions)) if not distance(index)), key=distance, default=None
    )


def _callees(tree: Tree, caller: Site) -> Iterator[tuple[Site, float]]:
    """Find what a function calls, by name alone: in its own class or file, or else in a file that it imports."""
    file, owner = caller[0], _at(tree, caller).owner
    names, imported = _at(tree, caller).calls.split()[:MAX_CALLS], set(tree.imports(file))
    definers = tree.frequencies(Field.DEFINES + name_key(name) for name in names)
    targets = []
    for name in names:
        if not (count := definers.get(Field.DEFINES + name_key(name), 0)):
            continue
        sites = _sites(tree, file, name)
        sites = [site for site in sites if _at(tree, site).owner == owner] or sites
        if not sites and count <= MAX_DEFINERS:
            others = _definers(tree, name)
            near = [other for other in others if other in imported] or (others if len(others) <= MAX_UNIMPORTED else [])
            sites = [site for other in near for site in _sites(tree, other, name)]
        if sites:
            targets.append(sites)
    return ((site, 1 / math.sqrt(len(targets)) / len(sites)) for sites in targets for site in sites)


def _definers(tree: Tree, name: str) -> list[int]:
    files = (
        file for file in tree.postings(Field.DEFINES + name_key(name)).counts if tree.kinds[file] == FileKind.SOURCE
    )
    return sorted(files, key=tree.paths.__getitem__)


def _sites(tree: Tree, file: int, name: str) -> list[Site]:
    return [
        (file, index)
        for index, each in enumerate(tree.functions(file))
        if each.name == name or (each.name in _CONSTRUCTORS and each.owner == name)
    ]


def _at(tree: Tree, site: Site) -> Function:
    return tree.functions(site[0])[site[1]]
