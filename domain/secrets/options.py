"""Passwords that a program takes with no telling name beside them, as in `mysql -p`, `curl -u` and a pipe."""

import re
from collections.abc import Iterator

from remit.domain.secrets.looks import MIN_CHARACTERS, is_mixed, is_number, is_random, is_reference, is_stand_in
from remit.domain.secrets.spans import Span

SIGNS = (
    *("curl", "mysql", "mariadb", "sshpass", "login", "redis-cli", "mongo", "identified by", "auth"),
    *("sqlcmd", "pass:", "ldap"),
)
PIPE_SIGNS = ("stdin", "-with-token", "passphrase-fd", "sudo -", "chpasswd", "secret")
_OPTIONS = (
    r"\bcurl\b[^\n]{0,300}? (?:-u ?|--user[ =])[\"']?[^\s:]{0,80}+:",
    r"\b(?:mysql|mariadb)[a-z]{0,8}+ (?:[^\n]{0,300}? )?-p",
    r"\b(?:sshpass|login|mongo[a-z]{0,8}+) (?:[^\n]{0,300}? )?-p ?",
    r"\b(?:login|[A-Za-z]{0,20}Auth|auth ?= ?)\([^\n(),]{1,80}+, ?(?=[\"'])",
    r"\bredis-cli (?:[^\n]{0,300}? )?-a ",
    r"\bsqlcmd (?:[^\n]{0,300}? )?-P ?",
    r"\bldap[a-z]{3,8}+ (?:[^\n]{0,300}? )?-w ",
    r" -pass[a-z]{0,4}+ [\"']?pass:",
    r"\bvault login (?![\w-]{0,40}+=|-)",
    r"(?i:\bidentified by )(?=[\"'])",
)
_OPTION = rf"""(?:{"|".join(_OPTIONS)})(?:'([^'\n]{{1,200}}+)'|"([^"\n]{{1,200}}+)"|(\S{{1,200}}?)["']?(?!\S))"""
_IN_ONE_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n|(?<=\\\r)\n){0,200}?"
_READS_A_SECRET = (
    r"(?:--(?:password-stdin|token-stdin|with-token|passphrase-fd[ =]0)|\bpasswd --stdin|\bsudo -k?S"
    r"|\bsecrets? (?:set|put|create))\b"
)
_WORD = r"""(?:'([^'\n]{1,200}+)'|"([^"\n]{1,200}+)"|(?!\$[A-Za-z_]\w{0,80}+(?![^\s|]))([^\s|'"`]{1,200}+))"""
_PRINTS = r"""\b(?:echo|printf) (?:-[ne]{1,2} |["']?%s(?:\\n)?["']? )?"""
_PIPED = (
    rf"{_PRINTS}{_WORD}(?=[\s\\]{{0,20}}+\|\s{{0,20}}+{_IN_ONE_COMMAND}{_READS_A_SECRET})",
    rf"""{_PRINTS}["']?[\w.-]{{1,40}}+:(\S{{1,200}}?)["']? ?\| ?(?:sudo )?chpasswd\b""",
    rf"{_READS_A_SECRET}{_IN_ONE_COMMAND}<<< ?{_WORD}",
)


def passwords(text: str) -> Iterator[Span]:
    """Find passwords that are given after a letter, as in `mysql -p`, or after the user's name."""
    return _real_values(_OPTION, text)


def piped(text: str) -> Iterator[Span]:
    """Find what is written to a program that reads a secret from its input, as `--password-stdin` does."""
    if "|" in text or "<<<" in text:
        for pattern in _PIPED:
            yield from _real_values(pattern, text)


def _real_values(pattern: str, text: str) -> Iterator[Span]:
    for match in re.finditer(pattern, text):
        value = match[group := match.lastindex or 0]
        is_real = len(value) >= MIN_CHARACTERS and not is_reference(value) and not is_stand_in(value)
        if is_real and (is_random(value) or is_mixed(value)) and not is_number(value) and value.strip("0123456789:."):
            yield match.span(group)
