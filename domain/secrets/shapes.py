"""Finding secrets by their shape."""

import re

from remit.domain.secrets.spans import Span

# A shape that could end an ordinary word must start one, so that `task-runner` and `risk-free` are left alone.
_TOKENS = (
    r"(?<![ai])sk-(?:ant-|proj-)[\w-]{16,}",
    r"\bsk-(?=[\w-]{0,80}?[A-Za-z0-9]{20})[\w-]{20,}",
    r"\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"glpat-[\w-]{20,}",
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",
    r"A[KS]IA[A-Z0-9]{16}\b",
    r"AIza[\w-]{35,}",
    r"(?:npm|hf)_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{30,}",
    r"(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
)
# A key that was pasted without its last line is masked as far as its base64 goes.
_KEY = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{0,60}-----|(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{16,}+)*+)"
)
# `$PASSWORD`, `{password}` and `<password>` only stand for one.
_URL_PASSWORD = r"(://[^\s:/@]{0,200}:)(?![$<{]|\[masked\]@)[^\s/]{1,200}(?=@)"
_BEARER = r"(\b[Bb]earer )(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{20,}=*"
# Most text holds no secret, and compiling the patterns costs a hook more than its whole write.
_SIGNS = (
    *("PRIVATE KEY", "://", "earer ", "sk-", "k_live", "k_test", "github_pat_", "glpat-", "xox", "AKIA", "ASIA"),
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "AIza", "npm_", "hf_", "pypi-", "eyJ"),
)


def spans(text: str) -> list[Span]:
    if not any(sign in text for sign in _SIGNS):
        return []
    found = [match.span() for pattern in (_KEY, "|".join(_TOKENS)) for match in re.finditer(pattern, text)]
    return found + [
        (match.end(1), match.end()) for each in (_URL_PASSWORD, _BEARER) for match in re.finditer(each, text)
    ]
