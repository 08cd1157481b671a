"""`remit tray`, which is also `remit` alone."""

from collections.abc import Sized

from msgspec.structs import replace

from remit.adapters import phrases
from remit.adapters.cli import screen
from remit.adapters.cli.board import marked_title, render_missions
from remit.adapters.cli.delegations import render_delegations
from remit.adapters.cli.frame import Call, at_option, command
from remit.adapters.cli.landing_queue import render_queue
from remit.adapters.cli.presence import render_roster
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.limits import clip
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.warnings import CandidateWarning, described
from remit.domain.sessions.left_edits import LeftEdits
from remit.domain.wording import ago, counted, dollars
from remit.service.ports.log import At
from remit.service.queries import tray as queries
from remit.service.queries.board import StateGroup
from remit.service.queries.mission_states import MissionSummary
from remit.service.queries.runner_work import Spend
from remit.service.queries.tray import Tray

MAX_ROWS = 20
_AGE_WIDTH = len("59 min ago")
_BRANCH_WIDTH = 20
_NEXT_MOVES = {
    MissionState.MERGED: '"Stamp all" in `remit hall` closes it.',
    MissionState.READY: 'Press "Gate and land" in `remit hall`, or run `remit mission gate --ready`.',
    MissionState.UNCOMMITTED: "Commit them in `remit hall` or with git, or ask the agent to.",
    MissionState.GONE: "`remit mission archive ID` clears it.",
}


@command()
@at_option
def tray(call: Call, at: At) -> None:
    """Show what waits for you, in all of your repositories.

    It also shows what went wrong, who is working and the day's spend.
    """
    call.answer(queries.tray(call.app, call.caller, at), _render)


def _render(shown: Tray) -> None:
    if not shown.brains and not shown.excluded_count:
        screen.say("Remit knows no repository yet.")
        screen.hint("Run `remit install` and let an agent work, or try `remit demo`. `remit --help` has the rest.")
        return
    if shown.paused:
        screen.say(Toned(phrases.PAUSED, Tone.WARN))
    _render_decisions(shown)
    _render_attention(shown)
    for group in shown.groups or ():
        if group.state not in (MissionState.NEEDS_YOU, MissionState.WAITING, MissionState.MERGED):
            _render_group(group, shown)
    if shown.ungrouped:
        screen.hint(f"{counted(shown.ungrouped, 'older mission')} left out. See `remit board`.")
    if _section("Failed", shown.failed, (shown.failures or 0) - len(shown.failed or ())):
        render_missions(shown.failed or (), shown.now)
        for failed in (each for each in shown.failed or () if each.last_words):
            screen.say(
                Toned(f"{failed.mission_id} ended with:", Tone.QUIET), phrases.last_words(failed.last_words or "")
            )
    if _section("Badly graded", shown.badly_graded, shown.badly_graded_left_out):
        render_delegations(shown.badly_graded or (), shown.now)
    if _section("Agents", shown.presences):
        render_roster(shown.presences or (), shown.collisions or (), shown.collisions_left_out or 0, shown.brains)
    screen.say()
    screen.say(*(["No agent is working."] if shown.presences == [] else []), _spend(shown.spend))
    for line in shown.non_claims:
        screen.say(Toned(line, Tone.WARN))
    screen.excluded(shown.excluded_count)


def _render_decisions(shown: Tray) -> None:
    """Count the missions by state, and show those on which only the owner can act."""
    if counts := [
        (f"{each.count:,} {phrases.STATES[each.state][0].lower()}", each.state) for each in shown.groups or ()
    ]:
        screen.say(*(Toned(f"[{words}]", screen.toned(state).tone) for words, state in counts))
    if (asking := shown.in_state(MissionState.NEEDS_YOU)).count:
        _render_group(asking, shown)
    if shown.queue:
        render_queue(shown.queue, shown.now)
    _render_waiting(shown)
    if shown.merged.count:
        _render_group(shown.merged, shown)
    if _section("Not committed: commit and land in `remit hall`", shown.left_edits):
        screen.table((), [_left_row(each, shown) for each in shown.left_edits or ()])


def _left_row(left: LeftEdits, shown: Tray) -> tuple[object, ...]:
    place = Toned(f"{shown.brains[left.brain_id]} {left.branch}", Tone.QUIET)
    return place, ago(left.edited_at, shown.now), counted(len(left.files), "file"), left.title or left.files[0]


def _render_attention(shown: Tray) -> None:
    if _section("Recurred after a fix", shown.recurrences):
        screen.table((), [(Toned(r.report_id, Tone.NAME), r.brain, r.title) for r in shown.recurrences or ()])
    if shown.undecided_issues:
        screen.say()
        screen.heading(f"{counted(shown.undecided_issues, 'imported issue')} to charter or dismiss in `remit hall`")
    if _section("Rejected lines of field-reports.jsonl", shown.rejected_lines):
        screen.table(
            (), [(f"line {each.line}", ago(each.at, shown.now), each.cause) for each in shown.rejected_lines or ()]
        )
    if _section("Waiting for a runner", shown.held_elsewhere):
        rows = [
            (Toned(h.mission_id, Tone.NAME), clip(h.title, 50), Toned(h.wait.code, Tone.WARN), phrases.wait(h.wait))
            for h in shown.held_elsewhere
        ]
        screen.table((), rows)


def _render_waiting(shown: Tray) -> None:
    if shown.bell == 0:
        screen.say(Toned("No candidate waits for you.", Tone.GOOD))
    if not shown.undecided:
        return
    count = shown.in_state(MissionState.WAITING).count
    screen.say()
    screen.heading(f"{counted(count, 'candidate')} waiting: land in `remit hall`")
    screen.table((), [_row(each, _title(each), shown) for each in shown.undecided])
    _render_warnings(shown)
    if shown.undecided_left_out:
        screen.hint(f"{counted(shown.undecided_left_out, 'newer candidate')} left out.")


def _render_group(group: StateGroup, shown: Tray) -> None:
    heading, meaning = phrases.STATES[group.state]
    missions = group.missions[:MAX_ROWS]
    count = f"{len(missions)} of {group.count:,}" if len(missions) < group.count else group.count
    screen.say()
    is_with_agents = group.state is MissionState.READY and all(each.was_sent_back for each in group.missions)
    said = meaning if is_with_agents else f"{meaning} {_NEXT_MOVES.get(group.state, '')}".rstrip()
    screen.say(Toned(f"{heading} ({count})", screen.toned(group.state).tone), Toned(said, Tone.QUIET))
    screen.table((), [_row(each, _with_cause(each), shown) for each in missions])
    if unheard := [m.mission_id for m in missions if m.mission_id in shown.undelivered]:
        screen.hint(f"No agent has heard your note on {', '.join(unheard)} yet.")


def _row(mission: MissionSummary, title: str, shown: Tray) -> tuple[object, ...]:
    """Give a mission's row. Its place has the same width in every group, so that all the titles line up."""
    places = (_place(each, shown) for group in shown.groups or () for each in group.missions[:MAX_ROWS])
    place = Toned(_place(mission, shown).ljust(max(map(len, places))), Tone.QUIET)
    return Toned(mission.mission_id, Tone.NAME), place, ago(mission.active_at, shown.now).rjust(_AGE_WIDTH), title


def _place(mission: MissionSummary, shown: Tray) -> str:
    """Name its branch and, if there are several brains, its brain."""
    branch = mission.branch and clip(mission.branch, _BRANCH_WIDTH)
    return " ".join(filter(None, (mission.brain if len(shown.brains) > 1 else None, branch)))


def _with_cause(mission: MissionSummary) -> str:
    waits, answer = mission.waits, f"remit mission answer {mission.mission_id} TEXT"
    if mission.question:
        return f"{marked_title(mission)}\n{mission.question}\nAnswer in `remit hall`, or with `{answer}`."
    if mission.gate and mission.gate.refusal and mission.state is not MissionState.RED:
        return f"{marked_title(mission)}\n{phrases.gate_progress(mission.gate)}"
    return f"{marked_title(mission)}\n{waits.code}: {phrases.wait(waits)}" if waits else marked_title(mission)


def _render_warnings(shown: Tray) -> None:
    rows = [(shown.brains[brain_id], each) for brain_id, each in shown.target_warnings]
    for mission in shown.undecided:
        warnings = (
            *shown.warnings.get(mission.mission_id, ()),
            *(mission.candidate.warnings if mission.candidate else ()),
        )
        gravest_first = sorted(warnings, key=lambda each: not each.is_grave)
        rows += [(mission.mission_id, each) for each in gravest_first if not each.is_about_target]
    if rows:
        screen.say()
        screen.table((), [(Toned(name, Tone.NAME), _one_line(each)) for name, each in rows])


def _one_line(warning: CandidateWarning) -> Toned:
    """Say a warning without a program's output, which `remit mission show` gives."""
    short = replace(warning, text="") if "\n" in warning.text else warning
    return Toned(described(short), Tone.BAD if warning.is_grave else Tone.WARN)


def _title(mission: MissionSummary) -> str:
    """Give a candidate's title, with what the owner should know before stamping it."""
    marks = ["synthetic"] if mission.synthetic else []
    if mission.candidate and mission.candidate.reported:
        marks.append("gate only reported")
    if mission.candidate and mission.candidate.red_first:
        marks.append(f"red first: {mission.candidate.red_first}")
    marks += (f"work kept in {folder}" for folder in mission.kept)
    return f"{mission.title} ({', '.join(marks)})" if marks else mission.title


def _section(title: str, items: Sized | None, left_out: int = 0) -> bool:
    """Head a section, unless it has nothing to say."""
    if items:
        screen.say()
        screen.heading(f"{title} ({len(items)} of {len(items) + left_out:,})" if left_out else title)
    return bool(items)


def _spend(spend: Spend | None) -> str:
    if spend is None:
        return "Today's spend is unknown."
    if not (spend.runs or spend.cost):
        return "No runner has run today."
    automatic = f"{dollars(spend.automatic.committed_usd)} of {dollars(spend.ceiling_usd)}"
    items = f"; {spend.automatic.itemised()}" if spend.automatic.unknown_usd or spend.automatic.reserved_usd else ""
    return f"{phrases.spent_today(spend)}. Against the ceiling: {automatic}{items}."
