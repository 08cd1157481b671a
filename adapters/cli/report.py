"""`remit report`."""

import re
from functools import partial

import click

from remit.adapters.bounded_lines import bounded_lines
from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, group
from remit.adapters.cli.inputs import Choice, opened, text_argument
from remit.adapters.cli.screen import Tone, Toned
from remit.adapters.spool import lines_of
from remit.domain.limits import ENDLESS_LINE_BYTES, clip, within
from remit.domain.reports.composer import ISSUES_WAIT, MEANINGS
from remit.domain.reports.report import ReportClass
from remit.domain.reports.state import Fate
from remit.domain.wording import ago, counted
from remit.service.ports.log import At
from remit.service.queries import reports
from remit.service.queries.reports import ListedReport, ReportList
from remit.service.reports import intake

MAX_REJECTED_SHOWN = 20
SCREENFUL = 100
_LIST_OF_ISSUES = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*(\{|(\]\s*)?\Z)")


@group()
def report() -> None:
    """File complaints from the field, and see what became of them."""


@report.command()
@click.option("--class", "kind", type=Choice(ReportClass), required=True, help="Only bug and honesty are chartered.")
@click.option("--what", required=True, metavar="TEXT", help="What happened.")
@click.option("--expected", metavar="TEXT", help="What should have happened.")
@click.option("--snippet", metavar="TEXT", help="The call, output or trace that shows it. `-` reads standard input.")
@click.option("--tool", metavar="NAME", help="The command or tool at fault.")
@click.option("--repo", metavar="NAME", help="The brain that it is about, by name or path. Default: this one.")
def add(call: Call, kind: ReportClass, what: str, expected: str | None, snippet: str | None, **names: str) -> None:
    """File a report. It starts nothing: the sweep does, later."""
    what, expected, snippet = (text_argument(text or "", "report") for text in (what, expected, snippet))
    request = intake.ReportRequest(kind, what, expected, snippet, **names)
    call.answer(intake.add(call.app, call.caller, request), _render_filed)


@report.command("import")
@click.argument("file")
def import_(call: Call, file: str) -> None:
    """File the reports in a JSON Lines spool, or the issues that `gh issue list --json` prints.

    Importing it again adds only what is new.
    """
    with opened(call.caller.cwd, file) as source:
        stream = bounded_lines(source, ENDLESS_LINE_BYTES)
        if _LIST_OF_ISSUES.match(stream.peek()):
            within("list of issues", len(listing := stream.read(ENDLESS_LINE_BYTES + 1)), ENDLESS_LINE_BYTES)
            call.answer(intake.import_issues(call.app, call.caller, listing), partial(_render_imported, part="entry"))
        else:
            call.answer(intake.import_lines(call.app, call.caller, lines_of(stream)), _render_imported)


@report.command("list")
@click.option("--fate", type=Choice(Fate), help="Only those with this fate.")
@click.option(
    "--limit",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help=f"Only the latest N. Default: {SCREENFUL}, or all with --json.",
)
@at_option
def list_(call: Call, fate: Fate | None, limit: int | None, at: At) -> None:
    """List the reports of every brain, each with its fate."""
    limit = limit or (None if call.as_json else SCREENFUL)
    call.answer(reports.list_reports(call.app, call.caller, fate=fate, limit=limit, at=at), _render_list)


@report.command()
@click.argument("report_id", metavar="ID")
@at_option
def show(call: Call, report_id: str, at: At) -> None:
    """Show one report in full, and why it stands where it does."""
    call.answer(reports.show(call.app, call.caller, report_id, at), _render_one)


def _fate(listed: ListedReport) -> Toned:
    detail = listed.mission_id or (listed.code if listed.fate in (Fate.REFUSED, Fate.WAITING) else None)
    word = "in progress" if listed.fate is Fate.IN_FLIGHT else listed.fate.replace("_", " ")
    return Toned(word + (f" ({detail})" if detail else ""), screen.toned(listed.fate).tone)


def _render_filed(filed: intake.Filed) -> None:
    screen.say("Filed report", Toned(filed.report_id, Tone.NAME), *([f"for {filed.brain}"] if filed.brain else []))
    if filed.fate is Fate.PENDING:
        screen.hint("It is pending, since it fits no single brain. See `remit brain list`.")
    elif filed.fate is Fate.RECURRED:
        screen.hint("This fault was fixed before, so the owner will see it in the tray.")


def _render_imported(result: intake.Imported, part: str = "line") -> None:
    known = f", and {result.known:,} known already" if result.known else ""
    screen.say(f"Imported {counted(result.imported, 'report')}{known}.")
    for each in result.rejected[:MAX_REJECTED_SHOWN]:
        screen.say(Toned(f"Rejected {part} {each.line}:", Tone.WARN), each.cause)
    if len(result.rejected) > MAX_REJECTED_SHOWN:
        screen.hint(f"And {len(result.rejected) - MAX_REJECTED_SHOWN:,} more, which --json lists.")
    if result.unfinished:
        screen.hint(f"Line {result.unfinished} is not finished, and waits.")
    if result.imported and part == "entry":
        screen.hint(ISSUES_WAIT)


def _render_list(listed: ReportList) -> None:
    screen.table(
        ("Report", "Brain", "Class", "Written", "Fate", "What"),
        [
            (
                Toned(r.report_id, Tone.NAME),
                _brain(r),
                clip(r.kind, 20),
                ago(r.written_at, listed.now),
                _fate(r),
                r.title,
            )
            for r in listed.reports
        ],
    )
    if not listed.reports:
        screen.hint("No reports. File one with `remit report add --class bug --what TEXT`.")
    for code, meaning in MEANINGS.items():
        if any(each.code is code and each.fate is not Fate.DISMISSED for each in listed.reports):
            screen.hint(f"{code}: {meaning}")
    if any(each.issue and each.fate is Fate.WAITING for each in listed.reports):
        screen.hint(ISSUES_WAIT)
    if listed.more:
        screen.hint("Older reports are left out. Raise --limit to see them.")
    screen.excluded(listed.excluded_count)


def _render_one(one: ListedReport) -> None:
    rows = (
        ("Report", Toned(one.report_id, Tone.NAME)),
        ("Fate", _fate(one)),
        ("Why", ISSUES_WAIT if one.issue and one.fate is Fate.WAITING else one.code and MEANINGS[one.code]),
        ("Issue", one.issue and one.issue.url),
        ("Duplicate of", one.duplicate_of),
        ("Fixed", one.fixed_at),
        ("Recurred as", one.recurred_as),
        ("Brain", _brain(one)),
        ("Leads to", one.path),
        ("Block", one.block),
        ("Class", one.kind),
        ("Written", one.written_at),
        ("By", one.agent),
        ("Tool", one.tool),
        ("What", one.what),
        ("Expected", one.expected),
        ("Snippet", one.snippet),
    )
    screen.fields((label, value) for label, value in rows if value)


def _brain(listed: ListedReport) -> Toned:
    return Toned(listed.brain, None) if listed.brain else Toned(f"{clip(listed.repo or '', 30)}?", Tone.WARN)
