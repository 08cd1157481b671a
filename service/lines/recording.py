"""Appending the digests of agents' edits."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from remit.domain.lines.digests import LineKey
from remit.domain.lines.edits import FileEdit, digested
from remit.domain.lines.events import EditSite, Writer
from remit.service.brains.binding import Binding

if TYPE_CHECKING:
    from remit.service.app import App


def append_lines(
    app: "App", at: Binding, writer: Writer, site: EditSite, key: LineKey, written: Sequence[FileEdit]
) -> None:
    """Digest edits with no lock, and append them. It reads no projection, so none that is behind can lose an edit."""
    if events := [x for edit in written if (x := digested(edit, at.brain.brain_id, at.clone_id, writer, site, key))]:
        app.log.transact(lambda log: log.append(*(replace(each, at=log.now) for each in events)))
