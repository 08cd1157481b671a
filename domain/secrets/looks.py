"""What a value looks like: something that a machine drew, words, or a stand-in for a secret."""

import re
from itertools import groupby, pairwise

from remit.domain.secrets.names import words_of

MIN_CHARACTERS = 6
"""A shorter text, or a shorter part of one, stands in too many innocent words."""
_LONGEST_WORD = 13

_STAND_INS = frozenset(
    {"a", "access", "admin", "api", "app", "auth", "bar", "baz", "change", "changeit", "changeme", "ci", "client"}
    | {"database", "db", "default", "demo", "dev", "development", "disabled", "docker", "empty", "enabled", "false"}
    | {"foo", "foobar", "guest", "here", "invalid", "is", "key", "local", "localhost", "mariadb", "me", "minio"}
    | {"minioadmin", "mongo", "my", "mypassword", "mysecret", "mysecretpassword", "mysql", "new", "nil", "none", "not"}
    | {"null", "old", "optional", "pass", "passwd", "password", "postgres", "postgresql", "production", "pw", "pwd"}
    | {"rabbitmq", "real", "redis", "required", "root", "secret", "some", "string", "test", "testing", "testpass"}
    | {"testpassword", "the", "todo", "token", "true", "undefined", "unset", "unused", "user", "value", "wrong"}
    | {"forbidden", "incorrect", "mismatch", "missing", "unknown"}
    | {"abc", "xyz", "for", "only", "in", "insecure", "config", "username"}
)
# The letters that commonly follow each letter in English. A third of all pairs are here.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy",
    "b": "aeilorsuy",
    "c": "acehiklortu",
    "d": "adeilorsuy",
    "e": "abcdefglmnpqrstvwxy",
    "f": "aefilortuy",
    "g": "aeghilnorsu",
    "h": "aeiotu",
    "i": "abcdefglmnoprstvxz",
    "j": "aeosu",
    "k": "aeisu",
    "l": "adeilostuy",
    "m": "abeimopsuy",
    "n": "acdefgiknostuvy",
    "o": "abcdfgiklmnoprstuvwx",
    "p": "aehiloprstu",
    "q": "u",
    "r": "acdegiklmnorstuvy",
    "s": "acehiklopstuwy",
    "t": "acehiloprstuy",
    "u": "abcdefgilmnprst",
    "v": "aeio",
    "w": "aehinor",
    "x": "acept",
    "y": "elnopst",
    "z": "ae",
}
_SURE_STAND_INS = frozenset({"dummy", "erased", "fake", "masked", "placeholder", "redacted", "your", "example"})
_REFERENCE = (
    r"\\?\$(?:env:)?(?:[A-Z_][A-Z\d_]++(?![\w!#%^*+=~$])|[a-z_]{3}\w*+(?![!#%^*+=~$])|\w{1,2}$|[({]\w++$)"
    r"""|[#%]?\{[\w.:\[\]'"()]*+\}$|<[\w .-]*+>?$|%\(?\w++[%)]s?$|%[sv]$"""
)
_TERM = (
    r"(?<![a-z](?=[a-z]))(?i:b(?:ase)?(?:32|58|64)|utf(?:8|16|32)|sha(?:1|2|3|224|256|384|512)|md5|crc32|x509|oauth2"
    r"|argon2|pbkdf2|pkcs(?:1|8|12)|(?:ed|x|curve)25519|(?:aes|rsa|nistp|[ehr]s)(?:128|256|384|512|2048|4096)|ipv[46]"
    r"|(?:u?int|float|bytes)(?:8|16|32|64)|ecdsa)(?!\d)"
)
"""Words of code whose digits are not those that people add to a password."""
_INTERPOLATION = (
    r"\{\{(?:[ .$]|$)|\{\{\w++\}\}|[$#]\{[A-Za-z_][\w.]*+[}:]|\$\([a-z]{2}|\{[a-z_.]{3,}+(?:![rs])?(?:\}|$)|\.\.\.|…"
    r"|\[(?:masked|erased)\]|\[\^?(?:A-Z|a-z|0-9)|a-zA-Z|%d\W%d"
)


def is_stand_in(value: str) -> bool:
    """Whether a value only takes a secret's place: `postgres`, `test-secret`, `your_key_here`, `xxxxxx`, `123456`."""
    words = words_of(value)
    digits = "".join(filter(str.isdigit, value))
    if len(set(value.lower()) - set("-_. ")) <= 2 or "xxxxx" in value.lower() or "*****" in value:
        return True
    if _SURE_STAND_INS.intersection(words) and not is_random(value):
        return True
    is_plain = all(each.isalnum() or each in "-_. " for each in value)
    return is_plain and _STAND_INS.issuperset(words) and digits in "01234567890"


def has_common_word(value: str) -> bool:
    """Whether it reads as a message about a secret, and not as a passphrase."""
    words = words_of(value)
    return len(words) < 3 or any(len(word) < 3 or word in _STAND_INS for word in words)


def is_reference(value: str) -> bool:
    """Whether it says where a secret comes from: `$TOKEN`, `${{ secrets.X }}`, `$(cat f)`, `{password}`, `<token>`."""
    if not any(mark in value for mark in "${<%[…."):
        return False
    found = re.match(_REFERENCE, value) or re.search(_INTERPOLATION, value)
    return bool(found) and not is_drawn(found[0] if found else "")


def is_drawn(value: str) -> bool:
    """Whether it is random beyond doubt, which abbreviations in code, such as `cfg.db_pwd`, are not."""
    if not is_random(value) or _is_identifier(value):
        return False
    kinds = [kind for kind, _ in groupby((each.isdigit(), each.isupper()) for each in value if each.isalnum())]
    longest = max(len(list(run)) for is_word, run in groupby(value, str.isalnum) if is_word)
    has_digit = any(is_digit for is_digit, _ in kinds)
    return len(kinds) >= (4 if has_digit else 6) or longest >= 16 or (has_digit and longest >= 12)


def _is_identifier(value: str) -> bool:
    """Whether three quarters of it are several words or terms, as in `SessionMixinProxy` and `Ed25519PrivateKey`."""
    rest, terms = re.subn(_TERM, " ", value)
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", rest)
    words = [part for part in parts if part[1:].islower() and _can_be_read(part.lower(), letters_per_rare_pair=3)]
    unread = sum(map(len, parts)) - sum(map(len, words))
    return terms + len(words) > 1 and 4 * unread <= sum(map(str.isalnum, value))


def is_mixed(value: str) -> bool:
    """Whether it has what people add to a word to make a password of it."""
    return bool(re.search(r"\d|[!@#$%^&*+]", value)) and not re.fullmatch(r"#\d+|[\W_]+", value)


def is_numbered_word(value: str) -> bool:
    """Whether it is a word and then a number, as people make passwords: `sunshine42`, `Winter2024!`."""
    return bool(re.fullmatch(r"[A-Za-z][a-z]{3,}[!@#$%^&*]?\d{2,}[!@#$%^&*]*", without_terms(value)))


def is_number(value: str) -> bool:
    """Whether it is a version, or a constant in hexadecimal."""
    return bool(re.fullmatch(r"[~^<>=v]{0,2}\d+\.\d[\w.+-]*|-?0x[0-9a-fA-F]{1,16}", value))


def without_terms(value: str) -> str:
    """Take out the words of code that have digits, such as `b64` and `sha256`."""
    return re.sub(_TERM, "_", value)


def is_absolute_path(value: str) -> bool:
    """Base64 can start with a slash too, but no word follows it."""
    top = value[1:].partition("/")[0]
    return value.startswith("/") and ((len(top) > 2 and top.isalpha() and top[1:].islower()) or not is_random(value))


def is_everyday(value: str) -> bool:
    """Whether it is a word or two that ordinary text could hold too, as `checkout` and `acme-shop` are."""
    words = words_of(value)
    is_plain = all(each.isalpha() or each in "-_./ " for each in value)
    says_secret = any(sign in value.lower() for sign in ("pass", "secret", "token"))
    are_words = all(len(word) <= _LONGEST_WORD and _can_be_read(word, letters_per_rare_pair=4) for word in words)
    return is_plain and are_words and not says_secret and len(words) in (1, 2)


def is_random(value: str) -> bool:
    """Whether letters stand in it, and less than three fifths of its letters and digits can be read as words."""
    words = words_of(value)
    read = sum(len(word) for word in words if _can_be_read(word))
    return bool(words) and 5 * read < 3 * sum(map(str.isalnum, value))


def _can_be_read(word: str, letters_per_rare_pair: int = 7) -> bool:
    rare = sum(second not in _FOLLOWERS.get(first, second) for first, second in pairwise(word))
    return len(word) > 2 and rare <= len(word) // letters_per_rare_pair and bool(word.strip("abcdef"))
