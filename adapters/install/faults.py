"""What is wrong with an installation, for `remit doctor`."""

import os
import shutil
from collections.abc import Iterator

from remit.adapters.install.entries import APPROVAL, Entry, HookEntry, ServerEntry
from remit.adapters.install.files import SettingsFile, names_remit, refusing_unreadable
from remit.adapters.install.programs import Place, Program, places
from remit.adapters.install.switches import switched_off
from remit.adapters.install.trust import distrust
from remit.domain.checkouts import Checkout
from remit.domain.values import Value


class InstallationFault(Value, frozen=True):
    detail: str
    next_move: str
    is_broken: bool = True
    """Otherwise what is installed works, or may."""


def installation_faults(
    program: Program, scope: Checkout | None, here: Checkout | None
) -> list[InstallationFault] | None:
    """Check a worktree's settings or, with no `scope`, the user's. None where Remit is not installed."""
    mend = f"Run `remit install {program}{'' if scope else ' --user'}`."
    every = places(program, scope)
    runs = {name for place in every for name in _programs_run(place)}
    if not runs or (scope and not any(map(os.path.isabs, runs)) and _is_installed_for_user(program)):
        return None  # A server that a team shares is no half-made installation.
    faults = [fault for place in every for fault in _lacking(program, place, mend)]
    gone = (name for name in sorted(runs) if not shutil.which(name))
    faults += (InstallationFault(f"Its settings run {name}, which is not there.", mend) for name in gone)
    for switch, file in switched_off(program, here):
        detail = f"`{switch.name}` in {file} turns {switch.turns_off} off."
        faults.append(InstallationFault(detail, "Change that setting, or remove it."))
    if found := distrust(program, here.root if here else None):
        faults.append(InstallationFault(found.detail, found.next_move, found.is_certain))
    return faults


def _is_installed_for_user(program: Program) -> bool:
    return any(_programs_run(place) for place in places(program, None))


def _programs_run(place: Place) -> list[str]:
    if not names_remit(place.file):
        return []
    with refusing_unreadable(place.file):
        document = SettingsFile(place.file).document
        return [name for entry in place.entries for name in entry.programs(document)]


def _lacking(program: Program, place: Place, mend: str) -> Iterator[InstallationFault]:
    """What a file lacks. It is broken only if it lacks what every version of Remit has installed with the rest."""
    with refusing_unreadable(place.file):
        document = SettingsFile(place.file).document
        hooked = [entry for entry in place.entries if isinstance(entry, HookEntry) and entry.programs(document)]
        lacking = [entry for entry in place.entries if not entry.is_in(document)]

    def is_needed(entry: Entry) -> bool:
        if isinstance(entry, HookEntry):
            return entry not in hooked and (program is Program.CLAUDE or bool(hooked))
        return isinstance(entry, ServerEntry) or entry == APPROVAL

    if needed := list(filter(is_needed, lacking)):
        where = f" in {_named(needed)}" if names_remit(place.file) else ""
        yield InstallationFault(f"{place.file} lacks Remit{where}.", mend)
    elif lacking:
        yield InstallationFault(f"Installing again would add to {place.file}: {_named(lacking)}.", mend, False)


def _named(entries: list[Entry]) -> str:
    return ", ".join(dict.fromkeys(".".join(entry.pointer) for entry in entries))
