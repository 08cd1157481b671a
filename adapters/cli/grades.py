"""A grade, as a person reads it after a debrief or in a replay."""

from collections.abc import Sequence

from remit.adapters import grade_phrases
from remit.adapters.cli import screen
from remit.adapters.cli.screen import Tone, Toned, toned
from remit.domain.delegation.grades import Grade, GradedPath, Seen
from remit.domain.limits import clip
from remit.domain.text import escaped_line, uncoloured

MAX_PATHS_SHOWN = 100
_TAIL_LINES = 15
_MAX_SAID_BYTES = 400


def render_grade(
    delegation_id: str, grade: Grade, seen: Seen, deviations: Sequence[str], findings: Sequence[str]
) -> None:
    screen.say(Toned(delegation_id, Tone.NAME), "verdict", toned(grade.verdict), "· outcome", toned(grade.outcome))
    if grade.paths:
        screen.say()
        _render_paths(grade.paths)
    screen.say()
    screen.fields(map(_field, grade_phrases.grade_facts(grade, seen, deviations, findings)))
    for check in grade_phrases.failed_checks(seen):
        screen.say()
        screen.say(Toned(grade_phrases.check_line(check), Tone.BAD))
        screen.hint("\n".join(uncoloured(check.output_tail).splitlines()[-_TAIL_LINES:]))


def say_more(left_out: int) -> None:
    if left_out > 0:
        screen.hint(f"And {left_out:,} more, which --json lists.")


def _field(fact: grade_phrases.GradeFact) -> tuple[str, Toned]:
    is_prose = fact.label in ("evidence", "deviation", "finding")
    text = clip(fact.text, _MAX_SAID_BYTES) if is_prose else fact.text
    return fact.label, Toned(text, Tone.WARN if fact.warns else None)


def _render_paths(paths: Sequence[GradedPath]) -> None:
    shown = grade_phrases.worst_first(paths)[:MAX_PATHS_SHOWN]
    screen.table(
        ("Class", "Status", "Path", "Rule"),
        [(toned(each.path_class), each.status, escaped_line(each.path), _rule(each)) for each in shown],
    )
    say_more(len(paths) - len(shown))


def _rule(graded: GradedPath) -> str:
    if graded.rule is None:
        return grade_phrases.NO_RULE
    return graded.rule if graded.pattern == graded.path else f"{graded.rule}: {graded.pattern}"
