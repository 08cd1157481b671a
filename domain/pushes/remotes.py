"""A clone's remotes, and which of them a push goes to."""

from collections.abc import Sequence

from remit.domain.pushes.forges import ForgeRepository, repository_at
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value


class Remote(Value, frozen=True):
    name: str
    urls: tuple[str, ...]
    """Each place that a push to it reaches, with any login masked."""
    repository: ForgeRepository | None = None
    default_branch: str | None = None
    is_gh_default: bool = False
    """`gh repo set-default` chose it."""

    @property
    def pushed_to(self) -> ForgeRepository | None:
        """The repository that a push reaches, which is a fork where only the push URL names one."""
        own, pushed = self.repository, next(filter(None, map(repository_at, self.urls)), None)
        return pushed if own and pushed and pushed.host == own.host else own


class RemoteBranch(Value, frozen=True):
    remote: Remote
    branch: str
    fetched: str | None
    """Its commit at the last fetch."""


def require_remote(upstream: RemoteBranch | None, target: str | None) -> RemoteBranch:
    if upstream is None:
        next_move = f"Give it one with `git branch --set-upstream-to REMOTE/BRANCH {target or 'TARGET'}`."
        raise Refusal(Code.NO_REMOTE, "The target has no remote to push to.", next_move)
    return upstream


def request_remotes(upstream: Remote, remotes: Sequence[Remote], chosen: str | None) -> tuple[Remote, Remote]:
    """Choose the remote that gets a request's branch, and the one that gets the request.

    Both are the target's upstream, unless the owner works through a fork on the same forge: the one that git's
    settings have `chosen` for pushes, or else `origin`.
    """
    host = upstream.repository.host if upstream.repository else None
    near = [each for each in remotes if each.repository and each.repository.host == host]
    forks = [*(each for each in near if each.name == chosen), *(each for each in near if each.name == "origin")]
    return next(iter(forks), upstream), next((each for each in near if each.is_gh_default), upstream)


def request_branch(mission_id: str, wanted: str | None, *shared: str | None) -> str:
    """Name the branch of a request. It is never one of the `shared` ones, where a push would land the work."""
    taken = {name.casefold() for name in ("HEAD", *shared) if name}
    return wanted if wanted and wanted.casefold() not in taken else f"remit/{mission_id}"
