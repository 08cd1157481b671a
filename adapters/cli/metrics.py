"""`remit metrics`."""

from collections.abc import Iterator

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command
from remit.domain.memory.holdout import ENOUGH, Comparison, Share
from remit.domain.orientation.cockpit import COCKPIT_TOKENS
from remit.domain.orientation.north import NORTH_TOKENS
from remit.domain.wording import counted, duration, percent
from remit.service.ports.log import At
from remit.service.queries import metrics as queries
from remit.service.queries.memory_metrics import MemoryMetrics
from remit.service.queries.metrics import Metrics, ReportMetrics

Rows = Iterator[tuple[str, object]]


@command(beats=False)
@at_option
def metrics(call: Call, at: At) -> None:
    """Show what waits for you, and whether the loop works."""
    call.answer(queries.metrics(call.app, call.caller, at), _render)


def _render(shown: Metrics) -> None:
    screen.fields(_rows(shown))
    screen.hint(" ".join((f"Over {counted(shown.brains, 'brain')}.", *shown.non_claims)))
    screen.excluded(shown.excluded_count)


def _rows(shown: Metrics) -> Rows:
    if waiting := shown.backlog:
        longest = "" if waiting.longest_wait_s is None else f", the oldest for {duration(waiting.longest_wait_s)}"
        yield "Candidates waiting", f"{waiting.candidates:,}{longest}"
        yield "Questions waiting", waiting.questions
        yield "Issues to decide", waiting.issues
        yield "Failed missions", waiting.failed_missions
    if ended := shown.outcomes:
        yield "Landed", _part(ended.landed, ended.ended, "ended mission")
        yield "Green at first try", _part(ended.green_at_first_try, ended.gated, "gated mission")
    if shown.reports:
        yield from _reports(shown.reports)
    if missions := shown.missions:
        each = missions.letters_per_mission
        yield "Letters per mission", each and f"{each:.1f}, over {counted(missions.missions, 'mission')}"
    yield "Collisions surfaced", shown.collisions_surfaced
    if judge := shown.judge:
        yield "Judge abstained", _part(judge.abstentions, judge.opinions, "opinion")
        yield "Judge overridden", _part(judge.overridden, judge.decided, "decision")
    if sizes := shown.orientation:
        yield "North", sizes.north_tokens and f"{sizes.north_tokens:,} of {NORTH_TOKENS:,} tokens"
        yield "Cockpit", sizes.cockpit_tokens and f"{sizes.cockpit_tokens:,} of {COCKPIT_TOKENS:,} tokens"
    if shown.memory:
        yield from _memory(shown.memory)


def _reports(reports: ReportMetrics) -> Rows:
    times = reports.report_to_receipt
    measured = None
    if times.median_s is not None and times.p90_s is not None:
        over = counted(times.count, "fix", "fixes")
        measured = f"{duration(times.median_s)} at the median, {duration(times.p90_s)} for nine in ten, over {over}"
    yield "Report to receipt", measured
    yield "Chartered", _part(reports.chartered, reports.eligible, "eligible report")
    yield "Refused", ", ".join(f"{number:,} {code}" for code, number in reports.refusals.items()) or "none"
    yield "Open charters", reports.open_charters


def _memory(memory: MemoryMetrics) -> Rows:
    yield "Distillates", _part(memory.distillates, memory.closed_missions, "closed mission")
    yield "Lessons that rode", memory.lessons_rode
    for label, compared in (("First-try gates", memory.first_try_gates), ("Landings", memory.landings)):
        if compared.without_lessons.of:
            yield label, _comparison(compared)


def _part(count: int, of: int, noun: str) -> str | None:
    return f"{percent(count / of)}: {count:,} of {counted(of, noun)}" if of else None


def _comparison(compared: Comparison) -> str:
    def group(share: Share) -> str:
        counts = f"{share.count:,} of {share.of:,}"
        return counts if share.rate is None else f"{percent(share.rate)} ({counts})"

    groups = f"{group(compared.with_lessons)} with lessons, {group(compared.without_lessons)} without"
    if compared.difference is None:
        return f"{groups}; a comparison takes {ENOUGH} of each"
    return f"{groups}; difference {compared.difference:+.0%} (95% interval {compared.low:+.0%} to {compared.high:+.0%})"
