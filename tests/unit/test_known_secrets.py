import base64
import html
import json
import shlex
import textwrap
from urllib.parse import quote, quote_plus

import pytest

from remit.adapters.process.masking import MaskedStream
from remit.domain.secrets import MASK
from remit.domain.secrets.known import KnownSecrets
from remit.domain.secrets.names import is_secret_file
from remit.domain.secrets.spans import replaced

KEY = "".join(["q7Lr2", "Vx9Tb", "/K4mW", "z8Hn+", "C3dYf", "6PsJ1", "gR5kX", "e0BuN"])
PASSWORD = "".join(["Hx7!k", "Q2'm\"", "V9$p\\", "L4% é"])
WORDS = "-".join(["correct", "horse", "database"])
KNOWN = KnownSecrets.given({"AWS_SECRET_ACCESS_KEY": KEY, "DB_PASSWORD": PASSWORD, "PGPASSWORD": WORDS})


def masked(text, known=KNOWN):
    return replaced(text, known.spans(text), MASK)


@pytest.mark.parametrize("value", [KEY, PASSWORD, WORDS])
@pytest.mark.parametrize(
    "printed",
    [
        *(str, repr, json.dumps, shlex.quote, html.escape, quote, quote_plus),
        lambda value: repr(value.encode())[1:],
        lambda value: json.dumps(json.dumps(value))[3:-3],
        lambda value: "\x1b[0m".join(value),
        lambda value: f"{value[:5]}\\x1b[1;31m{value[5:]}",
        lambda value: "\nE       ".join(textwrap.wrap(value.replace(" ", "\0"), 7)).replace("\0", " "),
    ],
)
def test_a_value_is_masked_however_it_is_printed(value, printed):
    assert masked(f"got < {printed(value)} > here").replace("'", "").replace('"', "") == "got < [masked] > here"


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_a_value_is_masked_in_base64(user):
    left = masked(base64.b64encode(f"{user}:{KEY}".encode()).decode())
    assert len(left.replace(MASK, "")) <= 10


@pytest.mark.parametrize("value", [KEY, WORDS])
@pytest.mark.parametrize("cut", ["...", "[31 chars]", "…"])
def test_both_ends_of_a_shortened_value_are_masked(value, cut):
    assert masked(f"'{value[:5]}{cut}{value[-7:]}' != 'x'") == f"'[masked]{cut}[masked]' != 'x'"


def test_a_piece_from_the_middle_and_the_end_that_a_tail_left_are_masked():
    assert masked(f"{KEY[-5:]} and {KEY[9:19]} too") == "[masked] and [masked] too"


def test_the_words_of_a_password_are_still_words():
    text = "Creating database... the horse is correct. Checking the database"
    assert masked(text) == text


@pytest.mark.parametrize(
    "variable",
    [
        *("USE_TOKEN=true", "SECRET=1", "DB_PASSWORD=test", "PGPASSWORD=postgres", "SECRET_KEY=test-key"),
        *("PWD=/tmp/x8k2q/zz91", "TOKEN_FILE=/run/tokens/a1", "MAX_TOKENS=128000", "GIT_CONFIG_KEY_0=safe.directory"),
        *("SSH_AUTH_SOCK=/tmp/ssh-Xk2p9/agent.1", "GOOGLE_APPLICATION_CREDENTIALS=/home/ops/account.json"),
        *("SSH_KEY_PATH=/home/ops/.ssh/id_ed25519", "KEYCHAIN=login.keychain-db", "TOKENIZERS_PARALLELISM=false"),
        *("PASSWORD_STORE_DIR=/home/ops/store", "SECRET_BACKEND=keyring", "GITHUB_TOKEN_REPO=acme-shop-frontend"),
        *("GOOGLE_APPLICATION_CREDENTIALS=config/account.json", "DEPLOY_KEY=/tmp/x8k2q/zz91/k7"),
        "DATABASE_URL=postgres://postgres:postgres@localhost/test",
    ],
)
def test_a_trivial_value_or_a_place_is_no_secret(variable):
    assert not KnownSecrets.given(dict([variable.split("=")]))


@pytest.mark.parametrize("word", ["checkout", "acme-storefront", "acme/shop"])
def test_an_everyday_word_is_masked_only_where_it_is_printed_as_a_value(word):
    known = KnownSecrets.given({"DB_PASSWORD": word})
    ordinary = f"{word} fails in src/{word}/cart.py, so mend {word}"
    assert masked(ordinary, known) == ordinary
    for place in ("a\n{}\nb", "KeyError: '{}'", "X={} make", "got: {}", "db://a:{}@h"):
        assert masked(place.format(word), known) == place.format(MASK)


@pytest.mark.parametrize("other", [{"POSTGRES_USER": "storefront"}, {"PWD": "/home/ops/storefront/pkg"}])
def test_a_password_that_is_the_projects_name_is_no_secret(other):
    assert not KnownSecrets.given({"POSTGRES_PASSWORD": "storefront", **other})


def test_only_the_password_of_a_url_is_masked_in_either_spelling():
    known = KnownSecrets.given({"DATABASE_URL": f"postgres://shop:{quote(KEY, safe='')}@db/shop"})
    assert masked(f"shop at db, with {KEY}", known) == "shop at db, with [masked]"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".env", f"\ufeffDEBUG=true\r\nexport DB_PASSWORD='{WORDS}' # local\r\n"),
        (".env", f"DB_PASSWORD={WORDS} # local\n"),
        ("config/local.json", json.dumps({"db": {"host": "database", "password": WORDS}})),
        ("config/master.key", f"{WORDS}\n"),
        (".pgpass", f"db:5432:*:shop:{WORDS}\n"),
        (".netrc", f"machine db login shop password {WORDS}\n"),
    ],
)
def test_the_secrets_of_an_included_file_are_known(path, text):
    assert masked(f"true database {WORDS}", KnownSecrets.given({}, {path: text})) == "true database [masked]"


def test_masked_json_is_still_json():
    known = KnownSecrets([f"n{KEY}"])
    assert json.loads(masked(json.dumps(f"a\n{KEY}"), known)) == "a[masked]"


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_stream_is_masked_wherever_its_chunks_and_lines_end(size):
    data, written = f"one {KEY[:6]}\n  {KEY[6:]} two\n{PASSWORD}".encode(), []
    stream = MaskedStream(KNOWN, written.append)
    for at in range(0, len(data), size):
        stream.write(data[at : at + size])
    stream.close()
    assert b"".join(written) == b"one [masked] two\n[masked]\n"


def test_a_file_is_secret_by_its_name():
    secret = [".env", "api/.env.local", "prod.env", "id_ed25519", "tls/server.KEY", ".aws/credentials", "secrets.yml"]
    plain = [".env.example", ".env.sample", "id_rsa.pub", "secrets.py", "docs/secrets.md", "env.py", "key.txt", "env"]
    assert [path for path in secret + plain if is_secret_file(path)] == secret
