"""Fitting a packet to its budget, and saying what was left out."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.checkouts import Snapshot
from remit.domain.delegation.excerpts import Opening, first_rows
from remit.domain.delegation.packet import Context, Packet, Scope, Staleness
from remit.domain.delegation.prompt import Section, Shown, closing_claims, render, sizes
from remit.domain.limits import BYTES_PER_TOKEN, first_within
from remit.domain.paths import covering
from remit.domain.ranking.survey import Companion, Query, Survey
from remit.domain.refusals import Code, Refusal

MAX_CHANGED_LISTED = 50
MAX_LIST_BYTES = 5_000
MAX_SHOWN = 200

# What gives way, in order, and how far. The fences go last; they hold whether or not the prompt lists them.
_CUTS = (
    *((Section.MAY_TOUCH, 20), (Section.EXCERPTS, 40), (Section.FENCES, 40), (Section.PROCESS, 3), (Section.MEMORY, 3)),
    *((Section.EXCERPTS, 12), (Section.TESTS, 2), (Section.PROCESS, 2), (Section.MEMORY, 2), (Section.DEPENDENTS, 0)),
    *((Section.WHY, 0), (Section.STALENESS, 0), (Section.SIMILAR, 0), (Section.EXCERPTS, 0), (Section.PLACES, 3)),
    *((Section.ANCHORS, 3), (Section.TESTS, 0), (Section.PROCESS, 0), (Section.MEMORY, 0), (Section.TEST_COMMAND, 0)),
    *((Section.COMPANIONS, 0), (Section.PLACES, 0), (Section.EXPECTED, 1), (Section.ANCHORS, 1)),
    *((Section.MAY_TOUCH, 3), (Section.GATE, 0), (Section.FENCES, 3), (Section.EXPECTED, 0), (Section.MAY_TOUCH, 1)),
    (Section.FENCES, 1),
)


def scope_of(query: Query, survey: Survey, companions: Sequence[Companion]) -> Scope:
    """A declared scope stays as it was given. The grade allows the companions beside it."""
    offered = dict.fromkeys([*(anchor.path for anchor in survey.anchors), *(each.path for each in companions)])
    inferred = tuple(path for path in offered if not covering(query.fences, path))
    ruled_out = first_within(survey.forbidden, MAX_LIST_BYTES)  # One name can stand for any number of files.
    return Scope(query.scope or inferred, query.fences, declared=bool(query.scope), ruled_out=ruled_out)


def staleness_of(snapshot: Snapshot, survey: Survey) -> Staleness:
    changed = sorted(snapshot.dirty)
    listed = first_within(changed[:MAX_CHANGED_LISTED], MAX_LIST_BYTES)
    return Staleness(snapshot.head, survey.fingerprint, listed, len(changed))


def fit(whole: Packet, openings: Sequence[Opening], *, with_task: bool = True) -> Packet:
    """Cut a packet to its budget of nodes, and give it a prompt that is within its tokens once the code is in it."""
    packet = _within_nodes(whole)
    openings = [each for each in openings if each.place in packet.places]
    lines = {Section.EXCERPTS: sum(len(each.rows) for each in openings)}
    available = sizes(whole) | lines
    shown = {section: min(size, MAX_SHOWN) for section, size in (sizes(packet) | lines).items()}
    allowed = packet.budget.tokens * BYTES_PER_TOKEN + (len(packet.task.encode()) if with_task else 0)
    cuts = iter(_CUTS)
    section, floor = next(cuts)
    while True:
        kept = first_rows(openings, shown[Section.EXCERPTS])
        given = replace(_as_shown(packet, shown, available), excerpts=tuple(each.excerpt() for each in kept))
        prompt = render(given, shown, with_task=with_task)
        if (excess := len(prompt.encode()) + sum(each.size for each in kept) - allowed) <= 0:
            return replace(given, prompt_markdown=prompt)
        while shown[section] <= floor:
            if (cut := next(cuts, None)) is None:
                raise _too_small(packet.budget.tokens, excess)
            section, floor = cut
        shown[section] -= 1


def _within_nodes(packet: Packet) -> Packet:
    left = packet.budget.max_nodes

    def room(wanted: int) -> int:
        nonlocal left
        granted = min(wanted, left)
        left -= granted
        return granted

    anchors = packet.anchors[: room(len(packet.anchors))]
    memory = packet.context.memory[: room(len(packet.context.memory))]
    process = packet.context.process[: room(len(packet.context.process))]
    tests = packet.tests[: room(len(packet.tests))]
    dropped = {anchor.path for anchor in packet.anchors[len(anchors) :]}
    expected = tuple(path for path in packet.expected_change if path not in dropped) or packet.expected_change[:1]
    scope, needed = packet.scope, {*expected, *(companion.path for companion in packet.companions)}
    if not scope.declared:
        scope = replace(scope, may_touch=tuple(p for p in scope.may_touch if p in needed or p not in dropped))
    return replace(
        packet,
        anchors=anchors,
        scope=scope,
        expected_change=expected,
        context=Context(memory, process),
        tests=tests,
        places=tuple(place for place in packet.places if place.path not in dropped),
        test_command=packet.test_command if tests == packet.tests else None,
        known_static_dependents=packet.known_static_dependents[:left],
    )


def _as_shown(packet: Packet, shown: Shown, available: Shown) -> Packet:
    """Drop the claims that the prompt has no room for, since they were not served, and say what was cut."""
    context = Context(packet.context.memory[: shown[Section.MEMORY]], packet.context.process[: shown[Section.PROCESS]])
    return replace(packet, context=context, non_claims=closing_claims(packet, shown, available))


def _too_small(tokens: int, excess_bytes: int) -> Refusal:
    minimum = tokens - (-excess_bytes // BYTES_PER_TOKEN)
    return Refusal(
        Code.INVALID_INPUT,
        f"The parts of this packet that are never cut take {minimum:,} tokens, and the budget is {tokens:,}.",
        f"Give --tokens {minimum} or more.",
        minimum_tokens=minimum,
    )
