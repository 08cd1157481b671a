"""Passwords that a program takes with no telling name beside them, as in `mysql -p` and `curl -u`."""

import re
from collections.abc import Iterator

from remit.domain.secrets.looks import MIN_CHARACTERS, is_mixed, is_number, is_random, is_reference, is_stand_in
from remit.domain.secrets.spans import Span

SIGNS = (
    *("curl", "mysql", "mariadb", "sshpass", "login", "redis-cli", "mongo", "identified by", "auth"),
    *("sqlcmd", "pass:", "ldap"),
)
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


def passwords(text: str) -> Iterator[Span]:
    """Find passwords that are given after a letter, as in `mysql -p`, or after the user's name."""
    for match in re.finditer(_OPTION, text):
        value = match[group := match.lastindex or 0]
        is_real = len(value) >= MIN_CHARACTERS and not is_reference(value) and not is_stand_in(value)
        if is_real and (is_random(value) or is_mixed(value)) and not is_number(value) and value.strip("0123456789:."):
            yield match.span(group)
