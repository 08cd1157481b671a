"""The part of `remit mission show` that says what was done: commits, changed files and sub-agents."""

from remit.adapters import phrases
from remit.adapters.cli import screen
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.delegation.changes import ChangeStatus
from remit.domain.landing.review import FileDiff
from remit.domain.missions.branches import BranchWork
from remit.domain.wording import counted
from remit.service.queries.mission import MissionView
from remit.service.queries.mission_work import SubagentWork

MAX_FILES = 40
_LINE_TONES = {"+": Tone.GOOD, "-": Tone.BAD, "@": Tone.QUIET}


def render_work(shown: MissionView) -> None:
    if shown.work and shown.work.commits:
        _render_commits(shown.work)
    if shown.files:
        _render_files(shown.files, is_dirty=bool(shown.work and shown.work.is_dirty and not shown.is_merged))
    if shown.subagents:
        _render_subagents(shown.subagents, "Runner or sub-agent" if shown.runner_id else "Sub-agent")


def _render_commits(work: BranchWork) -> None:
    gone = ", no longer on its branch" if work.is_gone else ""
    screen.say()
    screen.heading(phrases.commits(work) + (f", already in {work.merged_into}" if work.merged_into else gone))
    rows = [(each.commit, each.title) for each in work.commits]
    rows += [(str(work.commit), f"The last of {work.unlisted:,} more.")] if work.unlisted else []
    screen.table((), [(Toned(commit[:12], Tone.NAME), title) for commit, title in rows])


def _render_files(files: list[FileDiff], *, is_dirty: bool) -> None:
    screen.say()
    screen.heading(counted(len(files), "file") + (", with what is not committed" if is_dirty else ""))
    screen.table((), [_file_row(each) for each in files[:MAX_FILES]])
    if files[MAX_FILES:]:
        screen.hint(f"{len(files) - MAX_FILES:,} more are in `--json`.")
    for each in (each for each in files if each.patch):
        screen.say()
        screen.heading(each.path)
        for line in str(each.patch).removesuffix("\n").split("\n"):
            screen.say(Toned(line, _LINE_TONES.get(line[:1])))


def _file_row(file: FileDiff) -> tuple[str, str, str]:
    size = "binary" if file.added is None else f"+{file.added} -{file.removed}"
    modes = f" (mode {' → '.join(file.modes)})" if file.modes and file.status is ChangeStatus.MODIFIED else ""
    return "renamed" if file.renamed_from else file.status, size, " → ".join(file.paths) + modes


def _render_subagents(subagents: list[SubagentWork], heading: str) -> None:
    screen.say()
    rows = [
        (
            Toned(each.delegation_id, Tone.NAME),
            screen.toned(each.verdict or each.status),
            screen.toned(each.outcome or ""),
            "\n".join((each.task, *(f"Found: {finding}" for finding in each.findings))),
        )
        for each in subagents
    ]
    screen.table((heading, "Grade", "Outcome", "Task"), rows)
