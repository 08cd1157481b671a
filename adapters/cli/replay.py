"""`remit replay`."""

from collections.abc import Sequence

import click

from remit.adapters import grade_phrases
from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command, since_option
from remit.adapters.cli.grades import render_grade, say_more
from remit.adapters.cli.screen import Tone, Toned, toned
from remit.domain.delegation.replay import CalibrationChange, Difference, Flip
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.text import escaped_line
from remit.domain.wording import some_of
from remit.service.ports.log import At
from remit.service.queries import replay as queries

MAX_ROWS_SHOWN = 100
MAX_FLIPPED_PATHS_SHOWN = 3


@command(beats=False)
@click.argument("delegation_id", metavar="[ID]", required=False)
@click.option("--all", "everything", is_flag=True, help="Grade every delegation again, and count those that differ.")
@click.option("--ignore", multiple=True, metavar="P", help="As if this file, folder or glob had been left out.")
@click.option("--allow", multiple=True, metavar="P", help="As if it had been in scope. A fence still outranks it.")
@click.option("--fence", multiple=True, metavar="P", help="As if it had been fenced.")
@since_option
@click.option("--by", metavar="AGENT", help="Only those that this agent, program or runner did or gave out.")
@at_option
def replay(
    call: Call,
    delegation_id: str | None,
    everything: bool,
    since: Instant | None,
    by: str | None,
    at: At,
    **patterns: tuple[str, ...],
) -> None:
    """Explain a grade, or grade history again by other rules.

    It reads only events, and appends nothing. With no pattern it compares the record with the installed rules. With
    no ID, any pattern or filter implies --all.
    """
    typed, is_narrowed = queries.TypedRules(**patterns), since is not None or by is not None
    if delegation_id is not None:
        if everything or is_narrowed:
            raise click.UsageError("An ID takes no --all, --since or --by.")
        call.answer(queries.replay_one(call.app, call.caller, delegation_id, typed, at), _render_one)
    elif everything or is_narrowed or any(patterns.values()):
        call.answer(queries.replay_all(call.app, call.caller, typed, queries.ReplayFilter(since, by), at), _render_all)
    else:
        raise click.UsageError("Give an ID or --all.")


def _render_one(replayed: queries.ReplayOfOne) -> None:
    screen.heading(f"The packet, as given at {replayed.packet.created_at}")
    screen.say("\n".join(f"  {line}".rstrip() for line in replayed.packet.prompt_markdown.split("\n")))
    if facts := [(fact.label, escaped_line(fact.text)) for fact in grade_phrases.packet_facts(replayed.packet)]:
        screen.fields(facts)
        screen.say()
    if replayed.seen is None or replayed.recorded is None:
        screen.hint("It has not been debriefed.")
        return
    for each in replayed.amendments:
        screen.heading(f"The grade before it was amended at {each.at}" + (f" by {each.by}" if each.by else ""))
        render_grade(replayed.delegation_id, each.earlier_grade, each.earlier_seen, (), ())
        screen.say()
        screen.say(Toned("Amended:", Tone.WARN), clip(each.reason, 2_000))
    screen.heading("The grade, as amended" if replayed.amendments else "The grade, as recorded")
    render_grade(replayed.delegation_id, replayed.recorded, replayed.seen, replayed.deviations, replayed.findings)
    screen.say()
    screen.say(Toned(grade_phrases.agreement(replayed), Tone.WARN if replayed.changed else Tone.GOOD))
    screen.table(("What", "Recorded", "Replayed"), map(_difference, replayed.differences[:MAX_ROWS_SHOWN]))
    say_more(len(replayed.differences) - MAX_ROWS_SHOWN)
    if replayed.flip and replayed.flip.paths:
        screen.say("Flipped by", _flipped_by(replayed.flip))
    _render_rules(replayed.rules)


def _render_all(replayed: queries.ReplayOfAll) -> None:
    screen.say(grade_phrases.replay_line(replayed))
    if not replayed.rules.patterns:
        screen.hint(f"{grade_phrases.INSTALLED_RULES} Try others with --ignore, --allow or --fence.")
    _render_rules(replayed.rules)
    if replayed.flips:
        _render_flips(replayed.flips)
    if others := grade_phrases.other_differences(replayed):
        _section("Graded otherwise, with the same verdict")
        rows = [(Toned(name, Tone.NAME), *_difference(each)) for name, each in others[:MAX_ROWS_SHOWN]]
        screen.table(("Delegation", "What", "Recorded", "Replayed"), rows)
        say_more(len(others) - len(rows))
    if replayed.replayed and (replayed.changed or replayed.rules.patterns):
        _render_calibration(replayed.calibration)
    screen.excluded(replayed.excluded_count)


def _render_rules(rules: queries.RulesTried) -> None:
    if rules.patterns:
        screen.say()
        rows = [(use.rule, escaped_line(use.pattern), grade_phrases.reach_of(use)) for use in rules.patterns]
        screen.table(("Rule", "Pattern", "Matches"), rows)
    for note in rules.notes:
        screen.say(Toned(note, Tone.WARN))


def _render_flips(flips: Sequence[Flip]) -> None:
    _section("Verdicts that flip")
    rows: list[tuple[object, ...]] = []
    for flip in flips[:MAX_ROWS_SHOWN]:
        rows.append((Toned(flip.delegation_id, Tone.NAME), toned(flip.before), toned(flip.after), _flipped_by(flip)))
        rows.append(("", "", "", Toned(f"task: {clip(flip.task, 80)}", Tone.QUIET)))
    screen.table(("Delegation", "Before", "After", "Flipped by"), rows)
    say_more(len(flips) - MAX_ROWS_SHOWN)


def _render_calibration(change: CalibrationChange) -> None:
    before, after = change.before, change.after
    _section("Calibration")
    rows = grade_phrases.calibration_rows((before, after, before.trusted, after.trusted))
    screen.table(("", "Before", "After", "Trusted before", "Trusted after"), [(row.label, *row.values) for row in rows])
    if not (before.trusted.calibrated and after.trusted.calibrated):
        screen.hint(grade_phrases.UNCALIBRATED)


def _section(title: str) -> None:
    screen.say()
    screen.heading(title)


def _flipped_by(flip: Flip) -> str:
    return escaped_line(some_of(flip.paths, MAX_FLIPPED_PATHS_SHOWN))


def _difference(difference: Difference) -> tuple[str, Toned, Toned]:
    what, recorded, replayed = grade_phrases.difference_row(difference)
    return escaped_line(what), toned(recorded), toned(replayed)
