"""Finding a candidate's warnings: in its commits, and by running the repository's pre-commit hook."""

from collections.abc import Callable

from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.gates import Gate
from remit.domain.missions import pre_commit
from remit.domain.missions.letters import Work
from remit.domain.missions.warnings import CandidateWarning
from remit.service.app import App
from remit.service.brains.proof import primary_or
from remit.service.proofs import prove


def in_commits(app: App, root: str, work: Work) -> list[CandidateWarning]:
    return app.workspaces.committed_warnings(root, work.base, work.commit) if work.base else []


def of_gated(
    app: App, brain: Brain, root: str, work: Work, gate: Gate, stop: Callable[[], bool] | None = None
) -> tuple[CandidateWarning, ...]:
    """Warn of work that a person or their own agent committed, perhaps with `--no-verify`."""
    hook = app.workspaces.pre_commit(primary_or(app, brain, root))
    return (*in_commits(app, root, work), *(from_hook(app, brain, root, work, gate, hook, stop) if hook else ()))


def of_reported(app: App, brain: Brain, root: str, work: Work) -> tuple[CandidateWarning, ...]:
    """Warn of work that a letter offers. Taking in a letter runs nothing."""
    hook = app.workspaces.pre_commit(primary_or(app, brain, root))
    return (*in_commits(app, root, work), *([pre_commit.NOT_RUN] if hook and work.paths else ()))


def from_hook(
    app: App,
    brain: Brain,
    root: str,
    work: Work,
    gate: Gate,
    hook: pre_commit.PreCommitHook,
    stop: Callable[[], bool] | None = None,
) -> list[CandidateWarning]:
    """Run the hook on all the work. It runs an agent's code, so it gets the gate's set-up and environment."""
    if not (work.base and work.paths):
        return []
    commit, base, workspaces = work.commit, work.base, app.workspaces
    owners = app.repositories.commit(primary_or(app, brain, root))
    source = owners if owners and app.repositories.commit(root, owners) else base
    if parts := pre_commit.parts_of(hook, workspaces.paths(root, source)):
        commit, base = (workspaces.mixture(root, each, source, parts) for each in (commit, base))
    gate = replace(gate, command=pre_commit.command(hook, base))
    return pre_commit.warnings_of(prove(app, brain.brain_id, root, commit, gate, base=base, stop=stop))
