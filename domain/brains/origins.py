"""When two remote URLs name one repository."""

import re
from collections.abc import Iterable

from remit.domain.brains.events import Clone
from remit.domain.brains.state import Brain

_SECOND_HOSTS = ("www.", "ssh.", "altssh.")
"""Forges serve the same repositories under these, as GitHub does for SSH on port 443."""


def with_same_origin(
    brains: Iterable[Brain], origin: str | None, clone: Clone, written: str | None = None
) -> Brain | None:
    """The brain with the same origin, or with a checkout that is this clone's origin, or the reverse.

    An origin that is `written` as a shorthand or an alias may be on the record in that spelling alone.
    """
    names = {origin, written, normal_origin(clone.common_dir)} - {None}
    for brain in brains:
        folders = (normal_origin(known.common_dir) for known in brain.clones_beside(clone))
        if not brain.rejoined and names & {brain.origin, *(known.origin for known in brain.origins), *folders}:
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
    address = f"{host}/{_bare(path.partition('?')[0]).lstrip('/')}".lower()
    if address.startswith(_SECOND_HOSTS):
        address = address.partition(".")[2]
    if address.startswith("dev.azure.com/"):
        return address.replace("/v3/", "/", 1).replace("/_git/", "/", 1)
    return address


def _bare(path: str) -> str:
    return path.rstrip("/").removesuffix(".git").rstrip("/")
