"""What a push would send, as its page shows it. Nothing here connects to the remote."""

from collections.abc import Iterable, Sequence

from remit.domain.brains.state import Brain
from remit.domain.missions.committable import message_warnings
from remit.domain.missions.letters import Candidate
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.pushes.decide import OutgoingCommit, left_unfinished, push_of, stretches
from remit.domain.pushes.events import PullRequestStamped, Push, request_stream
from remit.domain.pushes.remotes import RemoteBranch, require_remote
from remit.domain.values import Value
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import clones_of, target_of
from remit.service.ports.log import View
from remit.service.ports.remotes import ChangedHook


class PushSource(Value, frozen=True):
    """The checkout from which a brain pushes, with its target and that one's upstream."""

    brain: Brain
    root: str
    target: str
    upstream: RemoteBranch


class Outgoing(Value, frozen=True):
    source: PushSource
    push: Push
    commits: list[OutgoingCommit]
    held: str | None
    """The commit that the remote is taken to have."""
    candidates: Sequence[Candidate]


class OutgoingReview(Value, frozen=True):
    """What the owner should know of a push, beside what is said of its candidates."""

    others: frozenset[str]
    """The commits that are neither a candidate's own nor its landing."""
    warnings: list[CandidateWarning]
    changed_hook: ChangedHook | None
    hook_edits: list[str]
    """The files of the pre-push hook that these candidates change, and that the checkout has yet to get."""


def push_source(app: App, brain: Brain) -> PushSource:
    root = primary_root(app, brain)
    target = target_of(app, brain, root)
    upstream = require_remote(app.remotes.upstream(root, target) if target else None, target)
    assert target is not None
    return PushSource(brain, root, target, upstream)


def outgoing(
    app: App,
    source: PushSource,
    to: RemoteBranch,
    tips: Sequence[str],
    candidates: Sequence[Candidate],
    into: str | None = None,
) -> Outgoing:
    commits = app.remotes.outgoing(source.root, clones_of(app, source.brain, *candidates), tips, to.fetched)
    return Outgoing(source, push_of(to.remote, to.branch, commits, into), commits, to.fetched, candidates)


def review_of(app: App, leaving: Outgoing, landings: Iterable[str] = ()) -> OutgoingReview:
    """Look over what would leave. `landings` are the commits that have landed its candidates already."""
    root, own = leaving.source.root, set(landings)
    for each in leaving.candidates:
        clones = clones_of(app, leaving.source.brain, each)
        own.update(found.commit for found in app.remotes.outgoing(root, clones, [each.commit], each.base))
    others = [each for each in leaving.commits if each.commit not in own]
    clones = clones_of(app, leaving.source.brain, *leaving.candidates)
    warnings = [found for base, last in stretches(others) for found in app.remotes.warnings(clones, base, last)]
    warnings = message_warnings({each.commit: each.message for each in leaving.commits}) + warnings
    changed = changed_hook(app, leaving)
    paths = {path for each in leaving.candidates for path in each.paths}.difference(changed.paths if changed else ())
    edits = sorted(paths & app.remotes.hook_files(root))
    return OutgoingReview(frozenset(each.commit for each in others), warnings, changed, edits)


def changed_hook(app: App, leaving: Outgoing) -> ChangedHook | None:
    source = leaving.source
    return app.remotes.changed_hook(source.root, source.target, source.upstream.fetched, leaving.candidates)


def unfinished_request(view: View, mission: Mission) -> PullRequestStamped | None:
    stamped = [each for each in view.events(request_stream(mission.mission_id)) if isinstance(each, PullRequestStamped)]
    return left_unfinished(mission, stamped)
