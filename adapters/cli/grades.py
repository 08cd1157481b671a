"""A grade, as a person reads it after a debrief or in a replay."""

from collections.abc import Sequence

from remit.adapters.cli import screen
from remit.adapters.cli.screen import Tone, Toned, toned
from remit.domain.delegation.grades import Grade, GradedPath, PathClass, Seen
from remit.domain.delegation.grading import meaning_of, remarks_on
from remit.domain.limits import clip
from remit.domain.wording import counted

MAX_PATHS_SHOWN = 100
_TAIL_LINES = 15
_WORST_FIRST = (PathClass.BREACH, PathClass.UNPREDICTED, PathClass.DEPENDENT_CONTACT, PathClass.EXPECTED_CHANGE)


def render_grade(
    delegation_id: str, grade: Grade, seen: Seen, deviations: Sequence[str], findings: Sequence[str]
) -> None:
    screen.say(Toned(delegation_id, Tone.NAME), "verdict", toned(grade.verdict), "· outcome", toned(grade.outcome))
    if grade.paths:
        screen.say()
        _render_paths(grade.paths)
    offers = grade.map_grade.anchors
    named = len(grade.paths) - len(grade.map_grade.missed)
    rows: list[tuple[str, object]] = [
        ("map", f"named {named} of {counted(grade.changed_count, 'changed path')}"),
        ("anchors", f"{sum(offer.touched for offer in offers)} of {len(offers)} touched"),
        *(("ruled out", f"{path}, which the task seemed to forbid") for path in grade.conformance.ruled_out),
        *(("check", f"{check.command} (exit {check.exit_status})") for check in seen.checks),
        *(("evidence", clip(evidence, 400)) for evidence in [seen.evidence] if evidence),
        *(("deviation", clip(deviation, 400)) for deviation in deviations),
        *(("finding", clip(finding, 400)) for finding in findings),
        *(("note", remark) for remark in remarks_on(seen)),
        *(("caveat", Toned(f"{caveat}: {meaning_of(caveat, seen)}", Tone.WARN)) for caveat in grade.caveats),
    ]
    screen.say()
    screen.fields(rows)
    if seen.checks and (last := seen.checks[-1]).exit_status and last.output_tail.strip():
        screen.say()
        screen.hint("\n".join(last.output_tail.splitlines()[-_TAIL_LINES:]))


def _render_paths(paths: Sequence[GradedPath]) -> None:
    worst_first = sorted(paths, key=lambda graded: (*_WORST_FIRST, PathClass.IN_SCOPE).index(graded.path_class))
    screen.table(
        ("Class", "Status", "Path", "Rule"),
        [(toned(p.path_class), p.status, p.path.replace("\n", "\\n"), _rule(p)) for p in worst_first[:MAX_PATHS_SHOWN]],
    )
    if len(paths) > MAX_PATHS_SHOWN:
        screen.hint(f"And {len(paths) - MAX_PATHS_SHOWN:,} more, which --json lists.")


def _rule(graded: GradedPath) -> str:
    if graded.rule is None:
        return "none fits"
    return graded.rule if graded.pattern == graded.path else f"{graded.rule}: {graded.pattern}"
