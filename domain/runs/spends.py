"""A run's calls as spends, so that they add up with those of sessions."""

from msgspec.structs import replace

from remit.domain.runs.events import CallEnded, RunStarted
from remit.domain.usage.events import Spend
from remit.domain.values import Value


class Spender(Value, frozen=True):
    """What a run's spends need to know of it."""

    runner: str
    mission_id: str | None
    reads_only: bool
    spends: int = 0


def spender(started: RunStarted) -> Spender:
    return Spender(started.runner, started.setting.mission_id, started.setting.reads_only)


def spends_of(run: Spender, call: CallEnded) -> tuple[Spender, list[Spend]]:
    """Give a spend for each model of a call. One that names none has one too, so that free is not unknown."""
    parts = [(each.model, each.tokens, each.usd) for each in call.usage.models] if call.usage else []
    unnamed = [] if parts else [(None, None, call.cost_usd)]
    who = (call.brain_id, run.mission_id, run.runner, call.program)
    kind = (call.usage.at_list_prices, call.usage.lower_bound) if call.usage else (False, False)
    spent = [
        Spend(call.run_id, number, *who, model, call.at, call.at, tokens, usd, *kind, reads_only=run.reads_only)
        for number, (model, tokens, usd) in enumerate([*parts, *unnamed], run.spends)
    ]
    return replace(run, spends=run.spends + len(spent)), spent
