"""Reading a packet's excerpts at the moment when an agent is given its prompt."""

from collections.abc import Callable
from functools import cache

from remit.domain.delegation.excerpts import with_code
from remit.domain.delegation.packet import Packet, packet_id_in
from remit.domain.delegation.place_marks import Lines, lines_of
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.delegation.lookup import load_delegation


def reader_of(app: App, root: str) -> Callable[[str], Lines | None]:
    """A function that gives the lines of a worktree's files, and reads each only once."""

    @cache
    def read(path: str) -> Lines | None:
        text = app.places.source(root, path)
        return None if text is None else lines_of(text)

    return read


def with_excerpts(app: App, packet: Packet, prompt: str, root: str) -> str:
    """Put the code into a prompt that holds this packet, from the worktree at `root`. Never store the result."""
    return with_code(prompt, packet.excerpts, reader_of(app, root))


def for_a_runner(app: App, prompt: str, folder: str) -> str:
    """Put the code into a run's prompt if it holds a packet. Only what the runner's own folder has is shown."""
    if (name := packet_id_in(prompt)) is None or (checkout := app.places.locate(folder)) is None:
        return prompt
    with app.log.read() as view:
        packet = load_delegation(view, name).packet if view.of(Delegations).rows.get(name) else None
    return with_excerpts(app, packet, prompt, checkout.root) if packet else prompt
