"""What a value looks like: something that a machine drew, words, or a stand-in for a secret."""

from itertools import groupby

from remit.domain.secrets.names import words_of

MIN_CHARACTERS = 6
"""A shorter text, or a shorter part of one, stands in too many innocent words."""

_STAND_INS = frozenset(
    {"a", "access", "admin", "api", "app", "auth", "bar", "baz", "change", "changeit", "changeme", "ci", "client"}
    | {"database", "db", "default", "demo", "dev", "development", "disabled", "docker", "empty", "enabled", "false"}
    | {"foo", "foobar", "guest", "here", "invalid", "is", "key", "local", "localhost", "mariadb", "me", "minio"}
    | {"minioadmin", "mongo", "my", "mypassword", "mysecret", "mysecretpassword", "mysql", "new", "nil", "none", "not"}
    | {"null", "old", "optional", "pass", "passwd", "password", "postgres", "postgresql", "production", "pw", "pwd"}
    | {"rabbitmq", "real", "redis", "required", "root", "secret", "some", "string", "test", "testing", "testpass"}
    | {"testpassword", "the", "todo", "token", "true", "undefined", "unset", "unused", "user", "value", "wrong"}
    | {"abc", "xyz", "very", "super", "for", "only", "in", "insecure", "strong"}
)
_SURE_STAND_INS = frozenset({"dummy", "erased", "fake", "masked", "placeholder", "redacted", "your", "example"})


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


def is_random(value: str) -> bool:
    """Whether letters stand in it, and less than three fifths of its letters and digits can be read as words."""
    words = words_of(value)
    read = sum(len(word) for word in words if _can_be_read(word))
    return bool(words) and 5 * read < 3 * sum(map(str.isalnum, value))


def _can_be_read(word: str) -> bool:
    runs = [(vowels, len(list(run))) for vowels, run in groupby(word, "aeiouy".__contains__)]
    is_hex = len(word) < 6 and not word.strip("abcdef")
    return len(word) > 2 and len(runs) > 1 and not is_hex and all(size <= 4 - vowels for vowels, size in runs)
