"""`remit delegations`."""

from collections.abc import Sequence

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command
from remit.adapters.cli.screen import Tone, Toned, toned
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.wording import ago
from remit.service.ports.log import At
from remit.service.queries import delegations as queries

MAX_GRADED_SHOWN = 30


@command()
@at_option
def delegations(call: Call, at: At) -> None:
    """List delegations: live, graded or expired."""
    call.answer(queries.list_delegations(call.app, call.caller, at), _render_list)


def render_delegations(rows: Sequence[queries.Listed], now: Instant) -> None:
    several = len({row.brain_id for row in rows}) > 1
    screen.table(
        ("Delegation", "Status", "Verdict", "Outcome", "Made", "Task"),
        [
            (
                Toned(row.delegation_id, Tone.NAME),
                *(toned(word or "") for word in (row.status, row.verdict, row.outcome)),
                ago(row.created_at, now),
                clip(f"{row.brain}: {row.task}" if several else row.task, 80),
            )
            for row in rows
        ],
    )


def _render_list(listed: queries.DelegationList) -> None:
    every = listed.delegations
    if not every:
        screen.hint('No delegations yet. Start one with `remit delegate "the task"`.')
    shown = [row for row in every[:-MAX_GRADED_SHOWN] if row.status == "live"] + list(every[-MAX_GRADED_SHOWN:])
    render_delegations(shown, listed.now)
    if len(shown) < len(every):
        screen.hint(f"And {len(every) - len(shown):,} older, which --json lists.")
    screen.excluded(listed.excluded_count)
