"""When two remote URLs name one repository."""

import re
from collections.abc import Iterable

from remit.domain.brains.events import Clone
from remit.domain.brains.state import Brain


def with_same_origin(brains: Iterable[Brain], origin: str | None, clone: Clone) -> Brain | None:
    """The brain with the same origin, or with a checkout that is this clone's origin, or the reverse."""
    names = {origin, normal_origin(clone.common_dir)} - {None}
    for brain in brains:
        if names & {brain.origin, *(normal_origin(known.common_dir) for known in brain.clones_beside(clone))}:
            return brain
    return None


def normal_origin(url: str) -> str:
    """Reduce a URL such as `git@host:a/b.git` or `https://user:token@host/a/b` to `host/a/b`, with no credential."""
    if url.startswith(("/", "file://")):
        return _bare(url.removeprefix("file://"))
    scheme, separator, rest = url.partition("://")
    if separator:
        authority, _, path = rest.partition("/")
        host = re.sub(r":\d*$", "", authority.rpartition("@")[2])
    else:
        authority, _, path = scheme.partition(":")
        host = authority.rpartition("@")[2]
    return f"{host}/{_bare(path.partition('?')[0]).lstrip('/')}".lower()


def _bare(path: str) -> str:
    return path.rstrip("/").removesuffix(".git").rstrip("/")
