"""Secrets that say what they are: providers' tokens, and private keys."""

import re
from collections.abc import Iterator

from remit.domain.secrets.looks import is_drawn, is_random, is_stand_in
from remit.domain.secrets.spans import Span

_LETTERS, _WORD, _BASE64 = "[A-Za-z0-9]", "[A-Za-z0-9_-]", "[A-Za-z0-9+/=_-]"

# Prefixes, by the pattern of what follows them. These are taken wherever they stand.
_DISTINCT = {
    f"{_LETTERS}{{36,}}+": "ghp_ gho_ ghu_ ghs_ ghr_",
    f"{_LETTERS}{{16,}}+": "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ shpat_ shpss_ shpca_ shppa_ rubygems_ lin_api_",
    f"{_WORD}{{20,}}+": "github_pat_ glpat- glptt- gldt- glrt- dckr_pat_ pypi-AgE GOCSPX- dop_v1_ doo_v1_ dor_v1_",
    f"{_WORD}{{10,}}+": "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-1-",
    f"{_WORD}{{35,}}+": "AIza AGE-SECRET-KEY-1",
    "[A-Z0-9]{16}(?![A-Za-z0-9])": "AKIA",
}
# These could end or begin an ordinary word, so they must start one, and what follows must look random.
_AMBIGUOUS = {
    f"{_LETTERS}{{20,}}+": "ghp_ gho_ ghu_ ghs_ ghr_",
    f"{_LETTERS}{{30,}}+": "npm_ hf_ gsk_ r8_ xai- pplx- ntn_ secret_ sbp_ nfp_ rnd_ dapi key- pul- tvly- EAA",
    f"{_WORD}{{20,}}+": "sk- sq0atp- sq0csp- glsa_ tskey- PMAK- NRAK- pscale_ figd_ sb_secret_ lsv2_ pcsk_ nvapi-",
    f"{_WORD}{{24,}}+": "hvs. hvb. dp.pt. dp.st. dp.ct. xkeysib- CFPAT- pat-na1- pat-eu1- sntryu_ bkua_ CCIPAT_",
    f"{_BASE64}{{40,}}+": "ATATT3 ATBB sntrys_ glc_ ops_eyJ fm2_ AKCp LS0tLS1CRUdJTi",
    f"{_LETTERS}{{8}}_{_LETTERS}{{24}}": "re_",
    "[A-Za-z0-9_.-]{40,}+": "ya29. 1//0",
    f"{_WORD}{{20,24}}+\\.{_WORD}{{40,}}+": "SG.",
    "[A-Z0-9]{16}(?![A-Za-z0-9])": "ASIA",
    f"{_LETTERS}{{32}}(?![A-Za-z0-9])": "cio",
    "[0-9a-f]{32}(?![A-Za-z0-9])": "SK",
}
_STARTS_A_WORD = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_NOT_IN_BASE64 = r"(?<![A-Za-z0-9+/]{64})"
# Tokens with their sign inside: a JSON web token, and those of Telegram, Terraform, Azure and Mailchimp.
_MARKED = {
    "eyJ": rf"(?<![\w-])eyJ{_WORD}{{8,}}+\.eyJ{_WORD}{{8,}}+\.{_WORD}{{8,}}+",
    ":AA": rf"(?<!\d)\d{{8,10}}:AA{_WORD}{{32,}}+",
    ".atlasv1.": rf"{_LETTERS}{{14}}\.atlasv1\.{_WORD}{{40,}}+",
    "-us": r"(?<![\w-])[0-9a-f]{32}-us\d{1,2}+(?![\w-])",
    "Q~": r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}+",
}
# Those of Airtable and Discord have no sign but the lengths of their parts.
_DOTTED = (
    rf"(?<![\w-])(?:pat{_LETTERS}{{14}}\.[0-9a-f]{{64}}"
    rf"|[MNO]{_WORD}{{23,27}}+\.{_WORD}{{6}}\.{_WORD}{{27,40}}+)(?![\w-])"
)
_SHORTEST_DOTTED = 59
_BASE64_LINE = "[A-Za-z0-9+/=]{16,}+"
# A key that was pasted without its last line is masked as far as its base64 goes.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    rf"(?:(?:[^-]|-(?!----)|(?!))*+-----END [A-Z ]{{0,60}}-----|(?:(?:\s|\\[rn]|(?!))*+{_BASE64_LINE}|(?!))*+)"
)


def prefixed(text: str) -> Iterator[Span]:
    for table in (_DISTINCT, _AMBIGUOUS):
        for body, prefixes in table.items():
            for prefix in filter(text.__contains__, prefixes.split()):
                start = _STARTS_A_WORD if table is _AMBIGUOUS else ""
                for match in re.finditer(f"{start}{re.escape(prefix)}{start and _NOT_IN_BASE64}({body})", text):
                    if is_random(match[1]) if start else "xxxxx" not in match[1].lower():
                        yield match.span()
    for sign in filter(text.__contains__, _MARKED):
        yield from (match.span() for match in re.finditer(_MARKED[sign], text) if not is_stand_in(match[0]))


def dotted(text: str) -> Iterator[Span]:
    if any(len(word) >= _SHORTEST_DOTTED and "." in word for word in text.split()):
        yield from (match.span() for match in re.finditer(_DOTTED, text) if is_drawn(match[0]))


def private_keys(text: str) -> Iterator[Span]:
    """Find keys. Their first and last lines alone, as a parser's code has them, are none."""
    return (match.span() for match in re.finditer(_PRIVATE_KEY, text) if re.search(_BASE64_LINE, match[0]))
