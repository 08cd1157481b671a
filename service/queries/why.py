"""Who wrote a file's lines, and why."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

from msgspec.structs import asdict, replace

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.lines.places import AskedLines, asked_lines
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.projections.lines import WrittenLines
from remit.service.app import App
from remit.service.brains.binding import Binding, bind, sight
from remit.service.lines.attribution import attribute
from remit.service.lines.reasons import Reasons, reasons_for
from remit.service.ports.log import At, View


class LineRun(Value, frozen=True):
    """Lines that stand together, and have one commit and the same reasons."""

    start: int
    end: int
    commit: str | None
    """As `git blame` gives it. None while they are uncommitted."""
    reasons: Reasons

    def document(self) -> dict[str, object]:
        return {"start": self.start, "end": self.end, "commit": self.commit, **asdict(self.reasons)}


class AgentShare(Value, frozen=True):
    agent: str | None
    """None for the lines that Remit saw no agent write."""
    count: int


class Why(Value, frozen=True):
    path: str
    lines: Sequence[LineRun]
    agents: Sequence[AgentShare]
    """How many of these lines each wrote, the most first."""
    missing_keys: Sequence[str]
    text: Sequence[str]
    """All the lines of the file."""
    commit: str | None = None
    """That from which the text was read. None for the worktree."""

    @property
    def key_advice(self) -> str:
        files = ", ".join(f"line-keys/{name}" for name in self.missing_keys)
        return f"Some edits were recorded with a key that this home lacks. Copy {files} from the home that made them."

    def document(self) -> dict[str, object]:
        lines = [run.document() for run in self.lines]
        about = {"path": self.path, "commit": self.commit}
        return about | {"lines": lines, "agents": self.agents, "missing_keys": self.missing_keys}


def why(app: App, caller: Caller, typed: str, *, commit: str | None = None, at: At = None) -> Why:
    """Answer for the caller's own worktree. With `at`, the file is as it was committed then, if that has the lines."""
    binding = bind(app, caller)
    with app.log.read(at) as view:
        asking = partial(
            why_in, app, view, sight(app, view, caller), binding.brain, binding.checkout, caller.cwd, typed
        )
        if at is not None and not commit and (then := app.blames.commit_at(binding.checkout, view.now)):
            with suppress(Refusal):
                if not _was_edited_since(app, view, binding, found := asking(then)):
                    return found
        return asking(commit)


def _was_edited_since(app: App, view: View, at: Binding, found: Why) -> bool:
    """Whether an agent had changed a file after its commit. Then only today's text may hold that."""
    [commit] = app.branches.reader(at.checkout.root, at.checkout.common_dir).described([str(found.commit)])
    return any(
        each.at >= commit.committed_at for each in view.of(WrittenLines).of_path(at.brain.brain_id, found.path, 1)
    )


def why_in(
    app: App, view: View, seen: Sight, brain: Brain, checkout: Checkout, cwd: str, typed: str, revision: str | None
) -> Why:
    commit = revision and app.blames.commit(checkout, revision)
    if revision and not commit:
        raise Refusal(
            Code.INVALID_INPUT, f"{revision!r} is no commit of this repository.", "Name a commit or a branch."
        )
    asked = _asked(app, checkout, cwd, typed, follows_links=not commit)
    found = attribute(app, view, brain, checkout, asked.path, commit or None)
    runs, shares, known = list[LineRun](), Counter[str | None](), dict[object, Reasons]()
    commits = found.file.commit_ids
    for stretch, group in groupby(asked.within(len(commits)), lambda index: (commits[index], id(found.edits[index]))):
        first, *_ = indexes = list(group)
        if (edit := found.edits[first]) and stretch not in known:
            known[stretch] = reasons_for(view, seen, edit, commits[first])
        run = LineRun(first + 1, indexes[-1] + 1, commits[first], known.get(stretch, Reasons()))
        if runs and (runs[-1].commit, runs[-1].reasons) == (run.commit, run.reasons):
            run = replace(run, start=runs.pop().start)
        runs.append(run)
        shares[run.reasons.agent] += len(indexes)
    agents = [AgentShare(*each) for each in shares.most_common()]
    return Why(asked.path, runs, agents, found.missing_keys, found.file.lines, commit or None)


def _asked(app: App, checkout: Checkout, cwd: str, typed: str, *, follows_links: bool) -> AskedLines:
    def path_of(name: str) -> str:
        try:
            return app.places.repository_path(checkout, cwd, name)
        except Refusal:  # Its words repeat the path, which may name another brain's folder.
            message, next_move = "That is no path inside this worktree.", "Name one of its files, or pass `-C DIR`."
            raise Refusal(Code.INVALID_INPUT, message, next_move) from None

    asked = asked_lines(typed, lambda name: app.blames.has(checkout, path_of(name), None))
    path = app.blames.linked_file(checkout, path_of(asked.path)) if follows_links else path_of(asked.path)
    holder = app.places.locate(f"{checkout.root}/{path}".rpartition("/")[0])
    if holder == checkout and ".git" not in path.split("/"):
        return replace(asked, path=path)
    next_move = f"Ask there, with `-C {holder.root}`." if holder and holder != checkout else "Name one of its files."
    raise Refusal(Code.INVALID_INPUT, f"{path!r} is not this worktree's own file.", next_move, path=path)
