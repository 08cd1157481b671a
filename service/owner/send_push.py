"""Sending what the owner saw, and recording why it did not arrive."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from remit.domain.landing import presses
from remit.domain.missions.state import Mission
from remit.domain.pushes import decide
from remit.domain.refusals import Refusal
from remit.domain.stamps import Verb
from remit.service.app import App
from remit.service.ports.processes import Stop
from remit.service.queries.outgoing import Outgoing, changed_hook


def send(app: App, leaving: Outgoing, commit: str, base: str, stop: Stop | None, made: Iterable[str] = ()) -> str:
    """Push `commit`, unless the remote's branch `base` lacks more of it than the page showed. Give what it said.

    The page went by the last fetch, and the remote may have dropped commits since, as after a leak.
    """
    root, push = leaving.source.root, leaving.push
    decide.require_same_remote(push, app.remotes.all(root))
    decide.require_shown(push, app.remotes.lacking(root, push.remote, base, commit, stop), made)
    if (hook := changed_hook(app, leaving)) is None:
        return app.remotes.push(root, push, commit, None, stop)
    with app.workspaces.reading(root, commit, leaving.source.target) as place:
        app.remotes.restore_hook(root, place.folder, hook)
        return app.remotes.push(root, push, commit, place.folder, stop)


@contextmanager
def refusal_on_cards(
    app: App, verb: Verb, missions: Sequence[Mission], worded: Callable[[Refusal], Refusal] = lambda same: same
) -> Iterator[None]:
    """Record a failure inside the block on each mission's card, and pass it on."""
    try:
        yield
    except Exception as error:
        refusal = worded(error if isinstance(error, Refusal) else presses.crashed(error))
        with app.log.transaction() as log:
            log.append(
                *(presses.refuse(m, m.candidate.commit, verb, refusal, log.now) for m in missions if m.candidate)
            )
        raise
