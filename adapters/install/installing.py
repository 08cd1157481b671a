"""Adding Remit to an agent program's settings, and taking it out again. Every file is read before any is written."""

import os
from contextlib import suppress
from enum import StrEnum
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from remit.adapters.bootstrap import Remit
from remit.adapters.git import program as git
from remit.adapters.install.entries import APPROVAL, Entry, PlainEntry
from remit.adapters.install.files import SettingsFile, names_remit, refusing_unreadable, require_writable, write
from remit.adapters.install.programs import Place, Program, places
from remit.adapters.install.trust import Distrust, distrust
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.service.brains.binding import bind


class Action(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    REMOVED = "removed"
    UNCHANGED = "unchanged"


class Changed(Value, frozen=True):
    path: str
    action: Action
    dirty: bool = False
    """It shows in `git status`, and so stands in the way of a gate."""


class Installation(Value, frozen=True):
    programs: list[Program]
    user: bool
    changed: bool
    files: list[Changed]
    to_trust: tuple[Distrust, ...] = ()
    """What only the user can do before it takes effect."""


class PriorState(Value, frozen=True):
    """What was there before, where the file alone cannot tell. It holds no setting, since those can be secret."""

    blank: str | None = None
    """The text of a file that held nothing."""
    empties: dict[str, str] = msgspec.field(default_factory=dict)
    approved: bool = False
    made_file: bool = False
    made_folder: bool = False
    added: frozenset[str] = frozenset()
    """The names of the plain entries that were not there."""
    by_default: bool = False
    """`remit install` came here with no program named, so `remit uninstall` does too."""

    def had(self, entry: Entry) -> bool:
        """Whether an entry is the user's own, to be left as it is."""
        return self.approved if entry == APPROVAL else isinstance(entry, PlainEntry) and entry.name not in self.added


def install(app: Remit, caller: Caller, program: Program | None, user: bool) -> Installation:
    """Install into one program or, for the user, into every program that they have."""
    programs = [program] if program else _found_programs()
    checkout = _scope(app, caller, programs, user or program is None)
    plans = [_installed(app, place) for each in programs for place in places(each, checkout)]
    if checkout:
        bind(app, caller)  # So that `doctor` has a brain to check, and the first hook has less to do.
    files = []
    for file, prior, content in plans:
        action = Action.UNCHANGED if content is None else Action.UPDATED if file.existed else Action.CREATED
        if content is not None or program is None:
            write(_memo(app, file.path), msgspec.json.encode(prior if program else replace(prior, by_default=True)))
        if content is not None:
            write(file.path, content)
        if checkout and action is Action.CREATED and _is_dirty(checkout, file.path):
            _hide(checkout, file.path)
        files.append(_changed(checkout, file.path, action))
    here = app.places.locate(caller.cwd)
    to_trust = tuple(filter(None, (_distrust(each, here) for each in programs)))
    return replace(_result(programs, checkout, files), to_trust=to_trust)


def uninstall(app: Remit, caller: Caller, program: Program | None, user: bool) -> Installation:
    """Uninstall from one program or from all, which includes wherever `install` went with none named."""
    programs = [program] if program else list(Program)
    checkout = _scope(app, caller, programs, user) if program or user else app.places.locate(caller.cwd)
    possible = {place.file: place for each in programs for place in places(each, checkout)}
    if checkout and not program:
        users = [place for each in programs for place in places(each, None)]
        possible |= {place.file: place for place in users if _read_memo(app, place).by_default}
    touched = (place for file, place in possible.items() if names_remit(file) or _memo(app, file).exists())
    plans = [_uninstalled(app, place) for place in touched]
    files = []
    for file, prior, content in plans:
        action = Action.UNCHANGED if content == file.saved else Action.REMOVED if content is None else Action.UPDATED
        if content is None:
            file.path.resolve().unlink()
            if prior.made_folder:
                with suppress(OSError):  # Something else has been put there since.
                    file.path.parent.rmdir()
        elif action is Action.UPDATED:
            write(file.path, content)
        holder = checkout if checkout and file.path.is_relative_to(checkout.root) else None
        if holder and (action is not Action.UNCHANGED or _memo(app, file.path).exists()):
            _reveal(holder, file.path)
        _memo(app, file.path).unlink(missing_ok=True)
        files.append(_changed(holder, file.path, action))
    return _result(programs, checkout, files)


def _installed(app: Remit, place: Place) -> tuple[SettingsFile, PriorState, bytes | None]:
    """The file, what it held, and its new content if it is to change."""
    with refusing_unreadable(place.file):
        file = SettingsFile(place.file)
        document, unedited = file.document, file.document.text
        is_again = any(entry.programs(document) for entry in place.entries)
        prior = _with_new(_read_memo(app, place) if is_again else _prior_state_of(file, place), file, place)
        for entry in place.entries:
            entry.install(document, prior.empties)
    if document.text == unedited:
        return file, prior, None
    require_writable(place.file)
    return file, prior, file.encoded(document.text)


def _prior_state_of(file: SettingsFile, place: Place) -> PriorState:
    if not file.text.strip():
        blank = file.text if file.existed else None
        return PriorState(blank, made_file=not file.existed, made_folder=not place.file.parent.exists())
    return PriorState(approved=APPROVAL in place.entries and APPROVAL.is_in(file.document))


def _with_new(prior: PriorState, file: SettingsFile, place: Place) -> PriorState:
    """Note what is about to be filled or added. A later version of Remit may add more than the one that came first."""
    document, entries = file.document, place.entries
    empties = {at: gap for entry in entries for at, gap in document.empties(entry.pointer).items() if file.text.strip()}
    added = {entry.name for entry in entries if isinstance(entry, PlainEntry) and not entry.is_in(document)}
    return replace(prior, empties=empties | prior.empties, added=prior.added | added)


def _uninstalled(app: Remit, place: Place) -> tuple[SettingsFile, PriorState, bytes | None]:
    """The file, what it once held, and its content from now on: None where Remit made it and nothing is left."""
    prior = _read_memo(app, place)
    with refusing_unreadable(place.file):
        file = SettingsFile(place.file)
        document, unedited = file.document, file.document.text
        for entry in reversed(place.entries):
            if not prior.had(entry):
                entry.uninstall(document, prior.empties)
    if document.text == unedited:
        return file, prior, file.saved
    require_writable(place.file)
    if prior.made_file and document.value.keys() == {"$schema"}:  # OpenCode adds that to each file that it reads.
        return file, prior, None
    if "".join(document.text.split()) in ("", "{}") and "" not in prior.empties:
        return file, prior, None if prior.blank is None else file.encoded(prior.blank)
    return file, prior, file.encoded(document.text)


def _found_programs() -> list[Program]:
    if found := [program for program in Program if program.is_found]:
        return found
    message = "No agent program is on the PATH, or has settings in your home."
    raise Refusal(Code.INVALID_INPUT, message, f"Name one: `remit install {'|'.join(Program)} --user`.")


def _distrust(program: Program, here: Checkout | None) -> Distrust | None:
    try:
        return distrust(program, here.root if here else None)
    except Refusal as refusal:  # The settings are written by now.
        return Distrust(refusal.message, "Mend the file, then run `remit doctor`.")


def _scope(app: Remit, caller: Caller, programs: list[Program], user: bool) -> Checkout | None:
    if user or not any(program.has_project_settings for program in programs):
        return None
    if (checkout := app.places.locate(caller.cwd)) is None:
        next_move = "Run it inside a repository, or pass --user for all of your repositories."
        raise Refusal(Code.NEEDS_INGEST, "This folder is not in a git worktree.", next_move, directory=caller.cwd)
    return checkout


def _memo(app: Remit, file: Path) -> Path:
    return app.folder("installs") / f"{sha256(os.fsencode(file)).hexdigest()[:24]}.json"


def _read_memo(app: Remit, place: Place) -> PriorState:
    """Read what was there before Remit. With no memo, what Remit would add or leaves empty counts as its own."""
    try:
        return msgspec.json.decode(_memo(app, place.file).read_bytes(), type=PriorState)
    except (FileNotFoundError, msgspec.DecodeError):
        return PriorState(added=frozenset(entry.name for entry in place.entries if isinstance(entry, PlainEntry)))


def _hide(checkout: Checkout, file: Path) -> None:
    """Keep a file that Remit made out of `git status`, since a gate needs a clean worktree."""
    exclude, lines = _exclusion(checkout, file)
    before = exclude.read_bytes() if exclude.exists() else b""
    write(exclude, lines + before)  # Before the user's own, so that a last line with no break stays as it is.


def _reveal(checkout: Checkout, file: Path) -> None:
    """Take back only this installation's own lines, since all worktrees share `info/exclude`."""
    exclude, lines = _exclusion(checkout, file)
    if exclude.exists() and lines in (before := exclude.read_bytes()):
        write(exclude, before.replace(lines, b"", 1))


def _exclusion(checkout: Checkout, file: Path) -> tuple[Path, bytes]:
    """The clone's `info/exclude`, which is never committed, and the lines that hide `file` there."""
    lines = f"# Made by `remit install`\n/{file.relative_to(checkout.root)}\n"
    return Path(checkout.common_dir, "info/exclude"), lines.encode()


def _is_dirty(checkout: Checkout, file: Path) -> bool:
    return bool(git.lookup(checkout.root, "status", "--porcelain", "--", str(file.relative_to(checkout.root))))


def _changed(checkout: Checkout | None, file: Path, action: Action) -> Changed:
    if checkout is None:
        return Changed(str(file), action)
    return Changed(str(file.relative_to(checkout.root)), action, _is_dirty(checkout, file))


def _result(programs: list[Program], checkout: Checkout | None, files: list[Changed]) -> Installation:
    return Installation(programs, checkout is None, any(file.action is not Action.UNCHANGED for file in files), files)
