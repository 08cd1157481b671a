"""Secrets inside addresses: passwords, the paths of webhooks, and keys in the paths of APIs."""

import re
from collections.abc import Iterator

from remit.domain.secrets.looks import is_drawn, is_random, is_reference, is_stand_in
from remit.domain.secrets.spans import Span

_USER = r"""://([^\s:/"'\[\]?#,]{0,200}+):(?=(\S{1,300}+))"""
_PORT = r"""\d{1,5}+(?![\w@!$%^*+=~-])(?:[/"'`,;)\]>\\]|[?#][\w/-]{0,40}+[=/])|port\b|\$\{?\w{1,40}+\}?/|[/*]\W"""
# What follows an address in JSON, a list or Markdown, and the start of its query.
_BEYOND = r"""["'`][,:;)}\]]{1,3}+(?:\\?["'{\[]|$)|://|[?&][a-z_]{2,40}+=|\]\("""
_LOCAL_HOST = r"(?:localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|host\.docker\.internal)(?![\w.-])"
_NOBODY = ("user", "username", "login", "foo")
_TOKEN_AS_USER = r"://([\w-]{20,200}+)(?::(?:x-oauth-basic)?)?@"
_GO_ADDRESS = r"(?<![\w.-])[\w.-]{1,64}+:(\S{1,100}?)@(?:tcp|unix)\("
_PGPASS_LINE = r"(?<![^\s\"'])[\w.*-]{1,200}+:(?:5432|\*):[\w*-]{1,64}+:[\w.@*-]{1,64}+:([^\s\"']{6,200}+)"
_WEBHOOK = (
    r"(?:(?<![\w.-])hooks?\.[\w.-]{1,60}+/(?:[a-z]{1,12}+/){0,2}|/(?i:(?:incoming-?|web)?hooks?(?:b2)?)/)"
    r"((?:[\w@%-]{1,120}+/?|(?!)){1,8}+)(?!\.\w)"
)
# These take the key as a part of the path, where other APIs have the id of a thing.
_KEYED_HOSTS = (
    r"g\.alchemy\.com|alchemyapi\.io|infura\.io|quiknode\.pro|rpc\.ankr\.com|core\.chainstack\.com|p2pify\.com"
    r"|getblock\.io|blastapi\.io|exchangerate-api\.com|api\.pirateweather\.net"
)
_PATH_KEY = r"([\w-]{20,128}+)(?!\.\w)"
_KEY_IN_PATH = (
    rf"[/.](?:{_KEYED_HOSTS})/(?!ip[fn]s/)(?:[\w-]{{1,19}}+/){{0,3}}{_PATH_KEY}"
    rf"|/(?:with/key|api[_-]?key)/{_PATH_KEY}"
    # An id follows the name of its collection, so what ends the path straight after the version is a key.
    rf"|://[\w.:-]{{1,200}}+/(?:[a-z]{{1,12}}+/)?v\d/(?![0-9a-f]{{8}}-|0x){_PATH_KEY}(?!/[\w{{])"
)


def passwords(text: str) -> Iterator[Span]:
    if "://" in text:
        for match in re.finditer(_USER, text):
            if length := _password_length(*match.groups()):
                yield match.end(), match.end() + length
        yield from (match.span(1) for match in re.finditer(_TOKEN_AS_USER, text) if is_drawn(match[1]))
    if "@tcp(" in text or "@unix(" in text:
        yield from (match.span(1) for match in re.finditer(_GO_ADDRESS, text) if _is_real(match[1]))


def _password_length(user: str, rest: str) -> int:
    """Measure the password that `rest` begins with. It can hold any character, `@` and `/` among them."""
    if "@" not in rest or re.match(_PORT, rest):
        return 0
    address = re.split(_BEYOND, rest, maxsplit=1)[0]
    ends = [at.start() for at in re.finditer(r"@(?=[\w\[${<%/]|$)", address)]
    # A later `@` that starts a part of the path, or names a version, is not the one before the host.
    ends[1:] = [end for end in ends[1:] if not re.search(r"@[\w.-]++(?::\d++)?/(?:[a-z\d._/-]*+)$", address[:end])]
    password = address[: ends[-1]] if ends else ""
    host = rest[len(password) + 1 :]
    if re.match(_LOCAL_HOST, host) and password.isalpha() and not is_random(password):
        return 0
    # On a real server even `secret` is a real password.
    is_remote = re.match(r"[\w-]++\.\w", host) and not re.match(_LOCAL_HOST, host) and user not in _NOBODY
    is_weak = is_remote and password.isalnum() and len(set(password)) > 2
    return len(password) if is_weak or (_is_real(password) and password != user) else 0


def _is_real(password: str) -> bool:
    return not (is_reference(password) or is_stand_in(password))


def pgpass_lines(text: str) -> Iterator[Span]:
    """Find the password in PostgreSQL's `host:port:database:user:password`."""
    lines = re.finditer(_PGPASS_LINE, text)
    return (match.span(1) for match in lines if _is_real(match[1]))


def keys_in_paths(text: str) -> Iterator[Span]:
    for match in re.finditer(_KEY_IN_PATH, text):
        if is_drawn(key := match[group := match.lastindex or 0]) and not is_stand_in(key):
            yield match.span(group)


def webhooks(text: str) -> Iterator[Span]:
    """Find the path of a webhook, which is all that it takes to post to it."""
    for match in re.finditer(_WEBHOOK, text) if "://" in text else ():
        parts = match[1].split("/")
        is_address = re.search(r"://\S*$", text[max(match.start() - 200, 0) : match.start()])
        is_secret = any(len(part) >= 16 and is_drawn(part) for part in parts) or re.search(r"zapier.*\d", match[0])
        if is_address and is_secret and not {"commit", "blob", "tree", "compare"}.intersection(parts):
            yield match.span(1)
