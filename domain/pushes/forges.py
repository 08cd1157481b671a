"""What a remote's URL says: how to show it, which forge serves it, and where a person opens a request there."""

import re
from urllib.parse import quote

from remit.domain.secrets import MASK
from remit.domain.values import Value

_LOGIN = re.compile(r"\b([a-z][a-z+]*://)(?!git@)[^/\s]*@", re.I)
_QUERY = re.compile(r"(://[^?\s]*)\?\S*")
_URL = re.compile(r"(?P<scheme>[a-z+]+)://(?:[^/]*@)?(?P<host>\w[\w.-]*)(?P<port>:\d+)?/(?P<path>[^?#]+).*", re.I)
_SCP = re.compile(r"(?:[^/@]+@)?(?P<host>\w[\w.-]*):(?!//)/?(?P<path>.+)")
_PRINTED_LINK = re.compile(r"^remote: .*?(https?://\S+(?:pull|merge_request|compare)\S*)", re.M)
_SSH_HOSTS = ("ssh.", "altssh.")
_COMPARISON = "compare/{base}...{head}?expand=1"
_NEW_REQUEST_PAGES = {
    "github": _COMPARISON,
    "codeberg": _COMPARISON,
    "forgejo": _COMPARISON,
    "gitea": _COMPARISON,
    "gitlab": "-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}&merge_request%5Btarget_branch%5D={base}",
    "bitbucket": "pull-requests/new?source={branch}&dest={base}",
}
"""By the first word of a forge's host."""


class ForgeRepository(Value, frozen=True):
    """A repository as its forge's web pages name it."""

    host: str
    path: str
    """Such as `acme/shop`."""
    site: str
    """The scheme, host and port of its pages."""

    @property
    def address(self) -> str:
        return f"{self.host}/{self.path}"


def without_logins(text: str) -> str:
    """Mask the login of each URL in a text. A token is as often given as the user's name as it is the password."""
    return _LOGIN.sub(rf"\1{MASK}@", text)


def shown_url(url: str) -> str:
    return _QUERY.sub(rf"\1?{MASK}", without_logins(url))


def repository_at(url: str) -> ForgeRepository | None:
    """Read a remote's URL. A folder is on no forge."""
    if (found := _URL.fullmatch(url) or _SCP.fullmatch(url)) is None:
        return None
    host, path = found["host"].lower(), found["path"].strip("/").removesuffix(".git")
    scheme = found.groupdict().get("scheme", "ssh").lower()
    if scheme in ("http", "https"):
        site = f"{scheme}://{host}{found['port'] or ''}"
    else:
        host = host.partition(".")[2] if host.startswith(_SSH_HOSTS) else host
        site = f"https://{host}"
    return ForgeRepository(host.removeprefix("www."), path, site) if "/" in path and scheme != "file" else None


def head_of(branch: str, pushed_to: ForgeRepository | None, into: ForgeRepository) -> str:
    """Name a branch as a request does, which for a fork's is with the fork's owner."""
    is_fork = pushed_to is not None and pushed_to.path.lower() != into.path.lower()
    return f"{pushed_to.path.partition('/')[0]}:{branch}" if pushed_to and is_fork else branch


def new_request_link(
    branch: str, pushed_to: ForgeRepository | None, base: str, into: ForgeRepository | None, remote_said: str
) -> str | None:
    """Give the page that opens a request. For an unknown forge it is the one that the push printed, or its own."""
    page = _NEW_REQUEST_PAGES.get(into.host.partition(".")[0]) if into else None
    if into and page:
        start = into if page == _COMPARISON else pushed_to or into
        names = {"base": base, "branch": branch, "head": head_of(branch, pushed_to, into)}
        return f"{start.site}/{start.path}/" + page.format_map({key: quote(names[key], "/:") for key in names})
    if printed := _PRINTED_LINK.search(remote_said):
        return printed[1]
    return f"{into.site}/{into.path}" if into else None
