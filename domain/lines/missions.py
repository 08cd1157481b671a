"""Which mission an edit's lines belong to, and whether its proof and stamp speak for them."""

from collections.abc import Sequence

from remit.domain.landing.events import ReceiptImported
from remit.domain.lines.events import LinesWritten
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission


def mission_behind(
    edit: LinesWritten,
    given: Mission | None,
    of_branch: Sequence[Mission],
    of_commit: Sequence[Mission],
    on_target: Mission | None,
) -> Mission | None:
    """Choose the mission that the edit was made for, or else the one that has its commit.

    Work can pass on, as to a retry. If the first did not land, one that landed with the commit takes its place.
    """
    unended = (each for each in of_branch if not each.phase.final or each.updated_at >= edit.at)
    own = given or next(unended, None)
    if own is None and on_target and not on_target.phase.final and on_target.opened_at <= edit.at:
        own = on_target if on_target.candidate is None else None
    found = [*filter(None, [own]), *of_commit]
    return next((each for each in found if each.phase is Phase.LANDED), found[0] if found else None)


def landed_copy(edit: LinesWritten, of_agent: Sequence[Mission]) -> Mission | None:
    """Find the mission that copied an edit from the target and landed. A squash on the forge keeps no commit of it."""
    return next((each for each in of_agent if edit.at < each.landed_edits.get(edit.path, "")), None)


def covers(mission: Mission, stamped: ReceiptImported | None, edit: LinesWritten, commit: str) -> bool:
    """Whether what was gated or stamped had an edit's lines. It lacked those that were written after its gate."""
    candidate = mission.candidate
    commits = (
        candidate and candidate.commit,
        *((stamped.receipt.commit, stamped.receipt.landed_commit) if stamped else ()),
    )
    if commit in commits or (candidate and edit.writer.run_id and edit.at <= mission.updated_at):
        return True
    if stamped and stamped.receipt.ungated:
        return edit.at <= stamped.at
    return candidate is not None and edit.at <= candidate.started_at
