"""Changing what counts as proof in a brain, and closing it off."""

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, replace

from remit.domain.brains.events import BrainConfigured, BrainIsolated
from remit.domain.callers import Caller, require_owner
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit_command
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.queries.brains import BrainSummary


class SettingsChange(Value, frozen=True):
    """What is unset stays as it is, and None clears a setting."""

    gate: str | UnsetType | None = UNSET
    setup: str | UnsetType | None = UNSET
    target: str | UnsetType | None = UNSET
    squash: bool | UnsetType = UNSET
    judge: str | UnsetType | None = UNSET
    process_holdout: float | UnsetType = UNSET


def configure(app: App, caller: Caller, change: SettingsChange, search_path: str | None) -> BrainSummary:
    require_owner(caller, "change a brain's settings")
    if change.process_holdout is not UNSET and not 0 <= change.process_holdout <= 1:
        raise Refusal(Code.INVALID_INPUT, "A holdout is a share from 0 to 1.", "Give one such as 0.2.")
    binding = bind(app, caller)
    given = {name: value for name, value in asdict(change).items() if value is not UNSET}
    for command in (change.gate, change.setup):
        if command:
            admit_command(command)
            given["search_path"] = search_path
    if change.judge:
        # Only this setting needs the runners.
        from remit.domain.runners.trust import require_judge
        from remit.projections.runners import Runners

        with app.log.read() as view:
            given["judge"] = require_judge(
                view.of(Runners).named(change.judge), binding.brain, app.specs.digest, change.judge
            ).name
    if change.target and not app.repositories.commit(binding.checkout.root, f"refs/heads/{change.target}"):
        message = f"This repository has no branch {change.target!r}."
        raise Refusal(Code.UNKNOWN_TARGET, message, "Name a local branch.", target=change.target)

    with app.log.transaction() as log:
        brain = log.of(Brains)[binding.brain.brain_id]
        if (settings := replace(brain.settings, **given)) != brain.settings:
            log.append(BrainConfigured(brain.brain_id, settings, at=log.now))
        return BrainSummary.of(log.of(Brains)[brain.brain_id], app.host)


def isolate(app: App, caller: Caller) -> BrainSummary:
    """Anyone may close a brain off. Only the owner opens it again, in the Hall."""
    brain_id = bind(app, caller).brain.brain_id
    with app.log.transaction() as log:
        if not log.of(Brains)[brain_id].isolated:
            log.append(BrainIsolated(brain_id, caller.agent, at=log.now))
        return BrainSummary.of(log.of(Brains)[brain_id], app.host)
