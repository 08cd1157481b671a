"""Registering, linking, configuring and isolating a brain."""

import posixpath
from collections.abc import Collection, Sequence
from itertools import count

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, replace

from remit.domain.brains import events
from remit.domain.brains.events import BrainEvent, Clone
from remit.domain.brains.origins import with_same_origin
from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller, require_owner
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit_command
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class SettingsChange(Value, frozen=True):
    """The settings to change. What is unset stays as it is, and None clears a setting."""

    gate: str | UnsetType | None = UNSET
    setup: str | UnsetType | None = UNSET
    target: str | UnsetType | None = UNSET
    squash: bool | UnsetType = UNSET
    fetch: bool | UnsetType = UNSET
    prompts: bool | UnsetType = UNSET
    judge: str | UnsetType | None = UNSET
    process_holdout: float | UnsetType = UNSET
    env: tuple[str, ...] | UnsetType = UNSET


def register(
    brains: Sequence[Brain],
    clone: Clone,
    origin: str | None,
    first_commit: str | None,
    recognised: Brain | None,
    new_id: str,
    at: Instant,
) -> list[BrainEvent]:
    """Join a clone to the brain that git `recognised` or that has its origin, or else make it a new brain."""
    if any(brain.has(clone) for brain in brains):
        return []
    if brain := recognised or with_same_origin(brains, origin, clone):
        primary = clone.shares_folder(brain.primary(clone.host))
        joined = events.CloneJoined(brain.brain_id, clone, brain.origin or origin, primary, at=at)
        return [*_leave_others(brains, brain.brain_id, clone, at), joined]
    registered = events.BrainRegistered(new_id, free_name(brains, clone), origin, first_commit, clone, at=at)
    return [*_leave_others(brains, new_id, clone, at), registered]


def linkable(brain: Brain | None, name: str, caller: Caller, seen: Sight) -> Brain:
    """The brain found for `name`, if the caller may move its checkout there."""
    if brain is None or not seen.sees(brain.brain_id):
        raise Refusal(Code.UNKNOWN_BRAIN, f"No brain is named {name!r}.", "See `remit brain list`.", name=name)
    if seen.own in seen.isolated:
        require_owner(caller, "move a checkout out of an isolated brain")
    return brain


def link(
    brains: Sequence[Brain], brain: Brain, clone: Clone, origin: str | None, missing: Collection[Clone], at: Instant
) -> list[BrainEvent]:
    """Join a clone to `brain`, and drop its clones that are `missing` here. It is the primary if the old one is."""
    first = brain.primary(clone.host)
    primary = first is None or first in missing or clone.shares_folder(first)
    return [
        *(events.CloneLeft(brain.brain_id, known, at=at) for known in missing),
        *_leave_others(brains, brain.brain_id, clone, at),
        events.CloneJoined(brain.brain_id, clone, origin, primary, at=at),
    ]


def check_change(change: SettingsChange, caller: Caller) -> None:
    """Refuse a change that no brain would take, before git or the log is asked anything."""
    require_owner(caller, "change a brain's settings")
    if change.process_holdout is not UNSET and not 0 <= change.process_holdout <= 1:
        raise Refusal(Code.INVALID_INPUT, "A holdout is a share from 0 to 1.", "Give one such as 0.2.")
    for command in (change.gate, change.setup):
        if command:
            admit_command(command)


def configure(brain: Brain, change: SettingsChange, target_exists: bool, at: Instant) -> list[BrainEvent]:
    """Change the settings that are given."""
    if change.target and not target_exists:
        message = f"This repository has no branch {change.target!r}."
        raise Refusal(Code.UNKNOWN_TARGET, message, "Name a local branch.", target=change.target)
    settings = replace(brain.settings, **{name: value for name, value in asdict(change).items() if value is not UNSET})
    if change.gate or change.setup:
        settings = replace(settings, search_path=None)
    return [] if settings == brain.settings else [events.BrainConfigured(brain.brain_id, settings, at=at)]


def isolate(brain: Brain, by: str | None, at: Instant) -> list[BrainEvent]:
    """Close a brain off from all others. Anyone may, but only the owner opens it again."""
    return [] if brain.isolated else [events.BrainIsolated(brain.brain_id, by, at=at)]


def lift_isolation(brain: Brain | None, stamp: Stamp, at: Instant) -> list[BrainEvent]:
    """Open a brain again. What it promoted before it was isolated shows again too."""
    if brain is None:
        raise Refusal(Code.UNKNOWN_BRAIN, "There is no such brain.", "See `remit brain list`.")
    return [events.IsolationLifted(brain.brain_id, stamp, at=at)] if brain.isolated else []


def _leave_others(brains: Sequence[Brain], brain_id: str, clone: Clone, at: Instant) -> list[BrainEvent]:
    """Take the clone's folder from any other brain that holds it, since a folder belongs to one."""
    holders = (brain for brain in brains if any(map(clone.shares_folder, brain.clones)))
    return [events.CloneLeft(holder.brain_id, clone, at=at) for holder in holders if holder.brain_id != brain_id]


def free_name(brains: Sequence[Brain], clone: Clone) -> str:
    """Name a brain `shop` for `shop/.git`, `shop.git`, `shop/.bare` or a submodule at `shop`; a second is `shop-2`."""
    parent, name = posixpath.split(clone.common_dir)
    folder = posixpath.basename(parent) if name.startswith(".") else name.removesuffix(".git")
    folder = "".join(filter(str.isprintable, folder)) or "repository"
    taken = {brain.name.casefold() for brain in brains}
    names = (folder if number == 1 else f"{folder}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)
