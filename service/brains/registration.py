"""Finding the brain that a new clone belongs to, and registering the clone at its first use."""

from remit.domain.blocks.decide import propose
from remit.domain.brains import decide
from remit.domain.brains.events import Clone
from remit.domain.brains.origins import with_same_origin
from remit.domain.brains.state import Brain
from remit.domain.checkouts import Checkout
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.origins import as_of_today, origin_of, written_origin


def register(app: App, checkout: Checkout, clone: Clone) -> Brain:
    """Join the clone to its brain. A new brain gets its first blocks proposed."""
    origin, first_commit = origin_of(app, checkout), app.repositories.commit(checkout.root)
    files, new_id = app.repositories.files(checkout), app.new_id("brn")
    with app.log.read() as view:
        known = recognise(app, view.of(Brains), checkout, clone)
    with app.log.transaction() as log:
        brains = log.of(Brains)
        known = known and brains[known.brain_id]
        log.append(*decide.register(brains.all(), clone, origin, first_commit, known, new_id, log.now))
        brain = brains.holding(clone.host, clone.common_dir)
        assert brain is not None
        if brain.brain_id == new_id:
            log.append(*propose((), new_id, files, app.new_id, log.now))
        return brain


def recognise(app: App, brains: Brains, checkout: Checkout, clone: Clone) -> Brain | None:
    """The brain that the clone would join. It appends nothing, and asks git, so it is slower than a look-up."""
    # A repository made anew in the same folder is another one; a copy restored there is the same.
    earlier = brains.holding(clone.host, clone.common_dir)
    if earlier and earlier.first_commit and app.repositories.commit(checkout.root, earlier.first_commit):
        return earlier
    if not (today := [as_of_today(app, each) for each in brains.all()]):
        return None
    return with_same_origin(today, origin_of(app, checkout), clone, written_origin(app, clone))
