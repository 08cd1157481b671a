"""What a commit has changed, and which block and gate follow from that."""

from remit.domain.blocks.state import blocks_of
from remit.domain.brains.state import Brain
from remit.domain.checkouts import Checkout
from remit.domain.missions.candidates import ExaminedCommit
from remit.domain.missions.letters import Work
from remit.domain.refusals import Code, Refusal
from remit.projections.blocks import Blocks
from remit.service.app import App
from remit.service.brains.proof import gate_of, target_of


def examine_commit(
    app: App, brain: Brain, checkout: Checkout, block_id: str | None, *, declared: bool, revision: str = "HEAD"
) -> ExaminedCommit:
    """Call it before the gate runs, so that a block that changes meanwhile makes the candidate stale.

    A `declared` block holds. Any other gives way to the main block of the diff.
    """
    commit = app.repositories.commit(checkout.root, revision)
    if commit is None:
        raise Refusal(Code.INVALID_PHASE, "There is no such commit to gate.", "Commit the work.", revision=revision)
    target = target_of(app, brain, checkout.root)
    base = app.repositories.fork_point(checkout.root, target, commit) if target else None
    paths = tuple(app.repositories.changed_paths(checkout.root, base, commit)) if base else ()
    with app.log.read() as view:
        blocks = view.of(Blocks)
        touched, named = blocks_of(blocks.of_brain(brain.brain_id), paths), blocks.get(block_id)
    block = named if declared or not touched else touched[0]
    versions = tuple(dict.fromkeys(each.version for each in (block, *touched) if each))
    tree = app.repositories.tree(checkout.root, commit)
    branch = None if checkout.branch == target else checkout.branch
    work = Work(commit, tree, base, branch, app.host, checkout.common_dir, paths, versions)
    return ExaminedCommit(work, block, gate_of(app, brain, block, checkout.root))
