"""Passwords that a sentence gives after the user's name, as in `log in as ops / ...`."""

import re
from collections.abc import Iterator

from remit.domain.secrets.looks import is_drawn, is_numbered_word, is_reference, is_stand_in
from remit.domain.secrets.spans import Span

SIGNS = (" / ", "admin", "root", "cred", "login", "in as ", "in with ", "in using ")
_SHORTEST = 8
_PAIR = (
    r"(?<![\w.@/+-])[`\"']?(?P<user>[\w.@+-]{2,80}+)[`\"']?(?P<between> / |[/:])"
    r"(?=[`\"']?(?P<password>[^\s`\"',;()]{8,100}+)(?!\())"
)
_SAYS_LOGIN = (
    r"(?i)\b(?:(?:log|sign)(?:g?ed|g?ing)?[ -]?[io]n(?: as|:| is| (?P<means>with|using))"
    r"|(?:credentials|creds|pass(?:word)?)(?::| are| is)?)[ *(]{1,4}\Z"
)
_ACCOUNT = r"(?i:admin|administrator|root)|[\w.+-]+@[\w-]+\.[\w.-]+"


def passwords(text: str) -> Iterator[Span]:
    for match in re.finditer(_PAIR, text):
        password = match["password"].rstrip(".")
        if _is_login(match, password) and _is_password(password):
            yield match.start("password"), match.start("password") + len(password)


def _is_login(match: re.Match[str], password: str) -> bool:
    """Whether the pair is a login, and not a path, a division or a choice such as `with Google / Office365`."""
    is_account, is_spaced = bool(re.fullmatch(_ACCOUNT, match["user"])), match["between"] == " / "
    if not (is_account or is_spaced):
        return False
    if said := re.search(_SAYS_LOGIN, match.string[max(match.start() - 30, 0) : match.start()]):
        return is_account or not said["means"]
    could_be_a_handle = password.isalnum() and password.islower()
    return is_account and is_spaced and match["user"] != "root" and not could_be_a_handle


def _is_password(value: str) -> bool:
    is_real = len(value) >= _SHORTEST and not is_reference(value) and not is_stand_in(value)
    is_file_or_address = re.search(r"\.[a-z]{2,4}(?:[:/]|$)", value)
    return is_real and not is_file_or_address and (is_numbered_word(value) or is_drawn(value))
