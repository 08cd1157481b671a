"""When two remote URLs name one repository."""

import re


def normal_origin(url: str) -> str:
    """`git@host:a/b.git` and `https://user:token@host/a/b` are both `host/a/b`. No credential survives."""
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
