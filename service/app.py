"""Every port, as the use cases receive them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from remit.service.ports.branches import Branches
    from remit.service.ports.codemap import CodeMap
    from remit.service.ports.landings import Landings, Previews
    from remit.service.ports.lines import Blames, LineCapture, LineKeys
    from remit.service.ports.log import Log
    from remit.service.ports.notifier import Notifier
    from remit.service.ports.processes import Processes
    from remit.service.ports.remotes import Forge, Remotes
    from remit.service.ports.repositories import Changes, Gates, Places, Repositories
    from remit.service.ports.runners import Programs, Specs, Workspaces
    from remit.service.ports.spools import Spool
    from remit.service.ports.stacking import Stacker
    from remit.service.ports.tidying import Tidier
    from remit.service.ports.traces import Traces


class App(Protocol):
    @property
    def host(self) -> str:
        """This machine. Checkouts, worktrees and processes belong to a host."""

    @property
    def log(self) -> Log: ...
    @property
    def places(self) -> Places: ...
    @property
    def repositories(self) -> Repositories: ...
    @property
    def branches(self) -> Branches: ...
    @property
    def changes(self) -> Changes: ...
    @property
    def blames(self) -> Blames: ...
    @property
    def line_capture(self) -> LineCapture: ...
    @property
    def line_keys(self) -> LineKeys: ...
    @property
    def codemap(self) -> CodeMap: ...
    @property
    def gates(self) -> Gates: ...
    @property
    def processes(self) -> Processes: ...
    @property
    def landings(self) -> Landings: ...
    @property
    def stacker(self) -> Stacker: ...
    @property
    def previews(self) -> Previews: ...
    @property
    def remotes(self) -> Remotes: ...
    @property
    def forge(self) -> Forge: ...
    @property
    def tidier(self) -> Tidier: ...
    @property
    def traces(self) -> Traces: ...
    @property
    def spool(self) -> Spool: ...
    @property
    def notifier(self) -> Notifier: ...
    @property
    def specs(self) -> Specs: ...
    @property
    def programs(self) -> Programs: ...
    @property
    def workspaces(self) -> Workspaces: ...

    def new_id(self, kind: str) -> str:
        """A random id such as `msn_3f9c01ab77de`."""
