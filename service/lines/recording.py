"""Appending the digests of agents' edits."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from remit.domain.lines import edits
from remit.domain.lines.digests import LineKey
from remit.domain.lines.edits import FileEdit
from remit.domain.lines.events import EditSite, Writer
from remit.service.brains.binding import Binding

if TYPE_CHECKING:
    from remit.service.app import App


def append_lines(
    app: "App", at: Binding, writer: Writer, site: EditSite, key: LineKey, written: Sequence[FileEdit]
) -> None:
    """Digest edits with no lock, and append them. It reads no projection, so none that is behind can lose an edit."""
    if digested := [each for edit in written if (each := edits.digested(edit, site, key))]:
        place = (at.brain.brain_id, at.clone_id, writer, site)
        app.log.transact(lambda log: log.append(*(edits.note(each, *place, log.now) for each in digested)))
