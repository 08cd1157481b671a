"""The one place that wires adapters to ports. Each is imported when it is first used, to keep start-up short."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from remit.adapters.git.places import GitPlaces
from remit.adapters.home import home_path
from remit.adapters.machine import host_of
from remit.domain.ids import ID_DIGITS
from remit.domain.secrets import mask_values_of

if TYPE_CHECKING:
    from pathlib import Path

    from remit.adapters.store.location import Location
    from remit.adapters.store.log import StoredLog
    from remit.domain.usage.tokens import ListPrice
    from remit.service.ports.branches import Branches
    from remit.service.ports.codemap import CodeMap
    from remit.service.ports.landings import Landings, Previews
    from remit.service.ports.lines import Blames, LineCapture, LineKeys
    from remit.service.ports.notifier import Notifier
    from remit.service.ports.processes import Processes
    from remit.service.ports.remotes import Forge, Remotes
    from remit.service.ports.repositories import Changes, Gates, Repositories
    from remit.service.ports.runners import Programs, Specs, Workspaces
    from remit.service.ports.spools import Spool
    from remit.service.ports.stacking import Stacker
    from remit.service.ports.tidying import Tidier
    from remit.service.ports.traces import Traces
    from remit.service.ports.usage import TranscriptFiles

LOCK_WAIT_S = 60.0


class Remit:
    """The `App` for one home. A caller that cannot wait bounds the wait for the lock and the events it may fold."""

    def __init__(
        self, environment: Mapping[str, str] = os.environ, *, wait_s: float = LOCK_WAIT_S, max_tail: int | None = None
    ) -> None:
        self.home_folder = home_path(environment.get("REMIT_HOME", ""))
        self._database_url = environment.get("REMIT_DATABASE_URL", "").strip()
        self._named_host = environment.get("REMIT_HOST")
        self._wait_s = wait_s
        self._max_tail = max_tail
        self._path_sources: set[Callable[[], list[str]]] = set()
        mask_values_of(environment)

    def new_id(self, kind: str) -> str:
        return f"{kind}_{os.urandom(ID_DIGITS // 2).hex()}"

    def folder(self, name: str) -> Path:
        """A folder under the home, which only its user can enter."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder := self.home / name).mkdir(exist_ok=True)
        return folder

    def close(self) -> None:
        if "log" in vars(self):
            self.log.close()
        self._path_sources.discard(self._saved_paths)

    @cached_property
    def home(self) -> Path:
        from pathlib import Path  # It would add a twentieth to a hook, so what a hook needs takes `home_folder`.

        return Path(self.home_folder)

    @cached_property
    def host(self) -> str:
        return self._named_host or host_of(self.home_folder, shared=bool(self.location.url))

    @cached_property
    def places(self) -> GitPlaces:
        return GitPlaces(self.host)

    @cached_property
    def location(self) -> Location:
        from remit.adapters.store.location import Location

        return Location(self.home_folder, self._database_url, self._wait_s)

    @cached_property
    def log(self) -> StoredLog:
        if self.location.url:
            from remit.adapters.store.server_log import ServerLog

            return ServerLog(self.location, self._max_tail)
        from remit.adapters.store.log import StoredLog

        return StoredLog(self.location, self._max_tail)

    @cached_property
    def repositories(self) -> Repositories:
        from remit.adapters.git.repositories import GitRepositories

        self._give_git_the_saved_paths()
        return GitRepositories()

    @cached_property
    def branches(self) -> Branches:
        from remit.adapters.git.branches import GitBranches

        self._give_git_the_saved_paths()
        return GitBranches(self.home / "scratch", self.places)

    @cached_property
    def changes(self) -> Changes:
        from remit.adapters.git.changes import GitChanges

        self._give_git_the_saved_paths()
        return GitChanges(self.folder("scratch"))

    @cached_property
    def blames(self) -> Blames:
        from remit.adapters.git.blames import GitBlames

        return GitBlames()

    @cached_property
    def line_capture(self) -> LineCapture:
        from remit.adapters.git.line_capture import GitLineCapture

        return GitLineCapture(self.home_folder)

    @cached_property
    def line_keys(self) -> LineKeys:
        from remit.adapters.line_keys import LineKeyFiles

        if not self.location.url:
            return LineKeyFiles(self.home_folder)
        from remit.adapters.store.shared_line_keys import SharedLineKeys

        return SharedLineKeys(LineKeyFiles(self.home_folder), self.location.database)

    @cached_property
    def codemap(self) -> CodeMap:
        from remit.adapters.codemap.codemap import CodeMap

        return CodeMap(self.folder("index"))

    @cached_property
    def gates(self) -> Gates:
        from remit.adapters.git.gates import WorktreeGates

        self._give_git_the_saved_paths()
        return WorktreeGates(self.folder("gates"), host=self.host)

    @cached_property
    def processes(self) -> Processes:
        from remit.adapters.process.host_processes import HostProcesses

        return HostProcesses(self.host)

    @cached_property
    def stacker(self) -> Stacker:
        from remit.adapters.git.stacking import GitStacker

        self._give_git_the_saved_paths()
        return GitStacker()

    @cached_property
    def landings(self) -> Landings:
        from remit.adapters.git.landings import GitLandings

        self._give_git_the_saved_paths()
        return GitLandings(self.folder("scratch"))

    @cached_property
    def previews(self) -> Previews:
        from remit.adapters.git.previews import GitPreviews

        self._give_git_the_saved_paths()
        return GitPreviews()

    @cached_property
    def remotes(self) -> Remotes:
        from remit.adapters.git.remotes import GitRemotes

        self._give_git_the_saved_paths()
        return GitRemotes(self.home / "fetches")

    @cached_property
    def forge(self) -> Forge:
        from remit.adapters.gh import Gh

        self._give_git_the_saved_paths()
        return Gh()

    @cached_property
    def tidier(self) -> Tidier:
        from remit.adapters.git.tidying import GitTidier

        self._give_git_the_saved_paths()
        return GitTidier(self.home / "logs")

    @cached_property
    def traces(self) -> Traces:
        from remit.adapters.store.traces import HomeTraces

        return HomeTraces(self.home)

    @cached_property
    def spool(self) -> Spool:
        from remit.adapters.spool import FileSpool

        return FileSpool(self.home)

    @cached_property
    def notifier(self) -> Notifier:
        from remit.adapters.notifier import ShellNotifier

        return ShellNotifier()

    @cached_property
    def specs(self) -> Specs:
        from remit.adapters.runners.specs import SpecFiles

        return SpecFiles(self.home)

    @cached_property
    def programs(self) -> Programs:
        from remit.adapters.runners.programs import HostPrograms

        return HostPrograms(self.home, self.folder("logs"), self.processes)

    @cached_property
    def workspaces(self) -> Workspaces:
        from remit.adapters.git.workspaces import GitWorkspaces

        self._give_git_the_saved_paths()
        return GitWorkspaces(self.folder("worktrees"), self.folder("gates"), self.folder("scratch"), self.home / "kept")

    @cached_property
    def transcripts(self) -> TranscriptFiles:
        from remit.adapters.transcripts import HostTranscripts

        return HostTranscripts()

    @cached_property
    def prices(self) -> ListPrice:
        from remit.adapters.prices import list_price

        return list_price

    def _give_git_the_saved_paths(self) -> None:
        from remit.adapters.git.program import PATH_SOURCES

        self._path_sources = PATH_SOURCES
        PATH_SOURCES.add(self._saved_paths)

    def _saved_paths(self) -> list[str]:
        from remit.service.saved_paths import saved_paths

        with self.log.read() as view:
            return saved_paths(view, self.host)
