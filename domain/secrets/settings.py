"""Secrets that stand beside a name which says so: in variables, configuration, headers, options and sentences."""

import re
from collections.abc import Iterator

from remit.domain.secrets.looks import (
    MIN_CHARACTERS,
    has_common_word,
    is_absolute_path,
    is_drawn,
    is_mixed,
    is_number,
    is_numbered_word,
    is_reference,
    is_stand_in,
    without_terms,
)
from remit.domain.secrets.names import Secrecy, secrecy
from remit.domain.secrets.spans import Span

SIGNS = (
    *("pass", "pw", "pswd", "secret", "token", "key", "auth", "cred", "bearer"),
    *("cookie", "session", "sig", "salt", "pepper", "_pat", "appid"),
)

_ALWAYS_JUDGED = 24
_ABBREVIATIONS = ("pw", "Pw", "PW", "pwd", "Pwd", "pass", "Pass")
"""Of `password`, among other things. `PASS` is a test's verdict, and `PWD` a folder."""
_QUOTE = r"""\\{0,3}["'`]"""
_QUOTE_IN_SHELL = r"""'\\''|'"'"\'"""
_NAME = rf"(?<![\w.-])(?=[\w.-]{{0,80}}?(?i:{'|'.join(SIGNS)}))(?P<name>[\w.-]{{2,80}}+)"
_BETWEEN = (
    # `name = `, `"name": `, `["name"] = `, `'name' => `, `name: str = `
    rf"(?P<assigns>(?:{_QUOTE}\]?|\*\*)?(?:: ?&?\w{{1,20}}+(?= =))?[ \t]{{0,40}}+(?:=>|[:?]?=(?!=)|:(?!:))(?:\*\*)?)",
    # `name: NAME` over `value: `, and `key="name" value=`
    rf"(?:{_QUOTE})?,?\s{{0,40}}+(?:{_QUOTE})?value(?:{_QUOTE})?[=:]",
    r"[\"']?>(?=[^<>\s]{1,200}+</)",
    # `("name", ` and `Name(`, before a quoted value
    rf"(?P<loose>(?:{_QUOTE},|\()(?= ?{_QUOTE})|(?:(?: (?:for|of) [^\n]{{1,40}}?)? (?:is|was|to|is now):?)?(?=[ \t]))",
)
_VALUE = (
    rf"(?P<scheme>(?:{_QUOTE})?(?i:bearer|basic|token|bot|api-?key) )?"
    rf"(?:[bru]?(?P<quote>{_QUOTE})(?P<quoted>(?:{_QUOTE_IN_SHELL}|(?!(?P=quote))(?:\\.|.)|(?!)){{1,1000}}+)"
    r"(?P=quote)"
    rf"|(?:{_QUOTE})?(?P<bare>\S{{1,1000}}+))"
)
_SETTING = rf"{_NAME}(?=(?:{'|'.join(_BETWEEN)})(?P<space>[ \t]{{0,40}}+){_VALUE})"
# A checksum of a lock file, and a part of a path or an address, are not taken.
_NEARBY = (
    rf"(?<![/@]){_NAME}(?=[^\n]{{0,48}}?(?<!h1:)(?<=[\s\"'`=:(>|,])(?!sha\d{{1,3}}-|GHSA-|/)"
    r"(?P<value>[\w+/-]{16,400}+={0,2}+)(?![(.]\w|\())"
)
# The next parameter, line, field or tag, and the marks that close a sentence or a quotation.
_BEYOND = (
    r"""[&;,][A-Za-z_][A-Za-z_-]{1,40}+=|\\[nr]|,\\?"\w{1,40}+\\?":|\\?["'`][,:]\\?["']|</"""
    r"""|(?:\\?["'`,;.)\]}>]|(?!)){1,8}+$"""
)
_SOURCE_FILE = r"\.(?:[ch](?:pp)?|cs|go|java|[cm]?[jt]sx?|kt|md|php|py|r[bs]|sh|swift)$"
"""As in a compiler's `password.py:120:5: error`."""
_CODE = r"[&*!@:(\[{<-]{0,3}+([A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+|(?!))*+)(!?[(\[<{,;)|].*|[?!:]?)"
_TYPE_ENDINGS = ("Key", "Token")
_IN_A_SECTION = r"(?m)^\[[\w \"'.:-]+\]\r?\n(?:[ \t]*(?:[\w.-]+ ?=.*|[#;].*|\r)?\n)*[ \t]+\Z"


def named_values(text: str) -> Iterator[Span]:
    named = [(match, kind) for match in re.finditer(_SETTING, text) if (kind := secrecy(match["name"]))]
    starts, done = [*(match.start() for match, _ in named), len(text)], 0
    for (match, kind), following in zip(named, starts[1:], strict=True):
        if match.start() < done:
            continue
        start, stop = match.span("quoted" if match["quote"] else "bare")
        # Judged only as far as the next name, or a line of nothing but names would be read again for each.
        if _is_secret(_value(match, start, min(stop, max(following, start + _ALWAYS_JUDGED))), kind, match):
            done = start + len(_value(match, start, stop))
            yield start, done


def _value(match: re.Match[str], start: int, stop: int) -> str:
    text = match.string[start:stop]
    return text if match["quote"] else re.split(_BEYOND, text, maxsplit=1)[0]


def nearby_values(text: str) -> Iterator[Span]:
    """Find what can only have been drawn, soon after such a name, whatever stands between: a table, a call or words."""
    for match in re.finditer(_NEARBY, text):
        value = match["value"]
        is_mixed_case = not value.islower() and not value.isupper() and not value.isdigit()
        is_hex = len(value) in (32, 48) and not value.strip("0123456789abcdef")
        is_real = (is_mixed_case or is_hex) and secrecy(match["name"]) and is_drawn(value) and not is_stand_in(value)
        if is_real and not value.endswith(_TYPE_ENDINGS) and not _names_a_cache(match["name"], value):
            yield match.span("value")


def _is_secret(value: str, kind: Secrecy, match: re.Match[str]) -> bool:
    """Judge a value. The less its name and its place say, the more random it must look."""
    if len(value) < MIN_CHARACTERS or is_reference(value) or is_stand_in(value) or _is_place(value):
        return False
    is_label = match["assigns"] == '":' and value.isalpha() and not value.isascii()  # As in a file of translations.
    if is_label or is_number(value) or (match["assigns"] == ":" and re.search(_SOURCE_FILE, match["name"])):
        return False
    if match["loose"] == "(" and not secrecy(match["name"].rpartition(".")[2]):  # `password.encode("latin1")`
        return False
    if match["name"] == "pw" and ",pw:" in value:  # Playwright's `DEBUG=pw:api*,pw:browser*`
        return False
    is_option = match["name"].startswith("-")
    is_literal = bool(match["quote"] or match["scheme"]) or is_option or _is_plain_setting(match)
    if not is_literal and _is_code(value):
        return kind is Secrecy.PASSWORD and (_is_lone_word(value, match) or _is_numbered_words(value))
    if match["loose"] is not None and not (is_option and kind is Secrecy.PASSWORD and is_mixed(value)):
        has_digit = re.search(r"[A-Za-z]\d|\d[!@#$%^&*]", without_terms(value))
        is_chosen = kind is Secrecy.PASSWORD and " " not in value and has_digit
        is_long = len(value) >= (8 if kind is Secrecy.PASSWORD else 16)
        is_said = match["quote"] or "is" in match["loose"] or re.fullmatch(r"[A-Za-z]{4,}\d{2,}[!@#$%^&*]*", value)
        return kind > Secrecy.KEY and ((is_long and is_drawn(value)) or bool(is_said and is_chosen))
    if " " in value:
        return kind is Secrecy.PASSWORD and (is_drawn(value) or (value.islower() and not has_common_word(value)))
    if kind is Secrecy.KEY:
        return len(value) >= 12 and is_drawn(value) and not _names_a_cache(match["name"], value)
    if match["name"] in _ABBREVIATIONS and is_numbered_word(value):
        return True
    if is_drawn(value) or is_mixed(value):
        return kind is Secrecy.PASSWORD or len(value) >= (8 if is_drawn(value) or is_literal else 16)
    is_words = not _names_a_secret(value) and not re.fullmatch(r"[A-Z_]+|.*[(\[{<].*", value)
    if kind is Secrecy.TOKEN:
        return is_words and len(value) >= 12 and match["name"].isupper() and _is_plain_setting(match)
    return is_words and (is_literal or value.count("-") >= 2)


def _is_plain_setting(match: re.Match[str]) -> bool:
    """Whether this is a variable of a shell, a parameter of a query or a part of a connection string, and not code."""
    before = match.string[max(match.start() - 1, 0) : match.start()]
    return match["assigns"] == "=" and not match["space"] and (match["name"].isupper() or before in ("?", "&", ";"))


def _is_lone_word(value: str, match: re.Match[str]) -> bool:
    """Whether it is `password=swordfish` with no comma or bracket after it, or a whole line of YAML or INI.

    Code has `password = candidate` too, but indented, and under no `[section]`.
    """
    is_word = value.isalpha() and value.islower() and not any(sign in value for sign in SIGNS)
    if not is_word or value != match["bare"]:
        return False
    ends_line = match.string[match.end("bare") : match.end("bare") + 1] in "\r\n"
    if match["assigns"] == ":":
        return len(value) >= 8 and ends_line and not value.endswith("ed")  # `read password: interrupted`
    if match["assigns"] == "=" and not match["space"]:
        return len(value) >= 8
    before = match.string[max(match.start() - 400, 0) : match.start()]
    starts_line = before.rpartition("\n")[2] in ("", "+") and not match["name"].startswith(("self.", "this."))
    is_setting = starts_line or bool(re.search(_IN_A_SECTION, before))
    return ends_line and (match["assigns"] or "").strip() == "=" and is_setting


def _is_numbered_words(value: str) -> bool:
    """Whether it is such as `BlueHorse42`, which could be a name in code, but seldom is."""
    return bool(re.fullmatch(r"(?:[A-Z][a-z]+)+\d{2,}!?", without_terms(value)))


def _is_code(value: str) -> bool:
    """Whether an unquoted value is a name, a call or a type. `hunter2` is not, though it could be."""
    if not (code := re.fullmatch(_CODE, value)):
        return value.startswith(('["', "['", '{"', "{'", '[{"', "[]byte(", "/(?", "/^"))
    name, rest = code.groups()
    is_call = rest.startswith("(") and re.search(r"[A-Za-z]{3}\d*(?:\.|::|->)\w|^_[A-Z]+$", name)
    if is_call or rest.startswith("()") or name.endswith(_TYPE_ENDINGS):
        return True
    if len(rest) > 1 or rest in ("(", "[", "{", "<"):
        return not is_drawn(name) and not (is_drawn(value) and not re.search(r"[a-z]{4}", name))
    is_compound = bool(re.search(r"[._:]|[a-z][A-Z]|^(?i:u?int|sha|base|utf|float|[iu])\d", without_terms(name)))
    return (not is_drawn(value) or "pwd" in value.lower()) and (is_compound or not is_mixed(value))


def _is_place(value: str) -> bool:
    """Whether it is an address or a path. A password inside an address is found by its own rule."""
    is_path = re.fullmatch(r"(?:~|\.\.?)?/[\w./-]+|[\w./-]+\.(?:[a-z]{2,4})(?::\d+)?|[\w.+-]+@[a-z.-]+\.[a-z]+", value)
    return (
        "://" in value or value.startswith("//") or bool(is_path and (is_absolute_path(value) or not is_drawn(value)))
    )


def _names_a_cache(name: str, value: str) -> bool:
    """Whether it is words and then a digest, as in `key: Linux-node-5f2c8a1b`."""
    return name == "key" and bool(re.match(r"[A-Z]?[a-z]{2,}[A-Z]*-[a-z]{2,}-", value))


def _names_a_secret(value: str) -> bool:
    """Whether it is itself the name of a field or a variable, as in `PASSWORD_KEY = "db.password"`."""
    return any(sign in value.lower() for sign in ("pass", "secret", "token")) and not value.isalpha()
