import re
import subprocess
import sys
from re import _parser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.masking import shapes
from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.refusals import Refusal
from remit.domain.secrets import admit, admit_command, holds_secret, mask, mask_values_of

BODY = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"
DRAWN = "".join(["Zx81k", "QpLm3", "9vTTa7"])
PREFIXES = ["ghp_", "gho_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-", "npm_", "hf_", "AIza"]
BEGIN, END = (f"-----{edge} OPENSSH PRIVATE KEY-----" for edge in ("BEGIN", "END"))


def test_each_shape_is_masked_once_and_the_text_around_it_stays():
    for shape in shapes.TUNED:
        results = [(secret, mask(text)) for text, secret in shapes.samples(shape, 6)]
        assert sum(shapes.is_caught(*result) for result in results) >= 5, shape
        for _, masked in results:
            assert (masked[:15], masked[-13:], mask(masked)) == ("It failed with\n", "\nand stopped.", masked)


@pytest.mark.parametrize(
    "place",
    [
        *("PGPASSWORD={} make test", "use ghp_{}.", "(token={})", "db?password={}&ssl=1", '{{"key":"{}","n":1}}'),
        *('-H "Authorization: Bearer {}" url', "Password={};Encrypt=true", "a\\nAPI_KEY={}\\nb", "`secret: {}`,"),
        '{{"url":"postgres://app:{}@db","owner":"a@b.c"}}',
        "https://ci:{}@registry.example.com/@shop/cart?by=a@b.c",
    ],
)
def test_only_the_secret_is_masked(place):
    assert mask(place.format(BODY)) == place.format("[masked]").replace("ghp_", "")


@pytest.mark.parametrize(
    "key", [f"{BEGIN}\n{BODY}\n{END}", f"{BEGIN}\\n{BODY}\\n{END}", f"{BEGIN}\r\n{BODY}\r\n{BODY}"]
)
def test_a_private_key_is_masked_even_without_its_last_line(key):
    assert mask(f"Here: {key}\nFix the login.") == "Here: [masked]\nFix the login."


@pytest.mark.parametrize("password", ["hunter2", "p@ss:word", "a/b?c#d", "12ab/x", "$3k%2F'q\"", "pä55", "7#kQ!2"])
def test_a_password_in_a_url_is_masked_whatever_its_characters(password):
    assert mask(f"postgres://app:{password}@db/shop") == "postgres://app:[masked]@db/shop"


@pytest.mark.parametrize("place", ["password = {}", "[db]\r\n\tuser = ops\r\n\tpassword = {}\r\n", "+db.password = {}"])
@pytest.mark.parametrize("password", ["swordfish", "dragon", "BlueHorse42"])
def test_a_word_is_a_password_in_a_file_of_settings(place, password):
    assert mask(place.format(password)) == place.format("[masked]")


@pytest.mark.parametrize("password", [DRAWN, "Marigold42", "trombone1987!"])
@pytest.mark.parametrize(
    "place",
    [
        *("pw: {}", "user: ops, PW={} ok", '{{"pw": "{}"}}', "pwd: {}", "pass: {}", "pswd = {}", "userPw: {}"),
        *("Try admin / {} there", "Log in as ops / {}.", "(ops@shop.io / {})", "Credentials: `ops` / `{}`"),
        *("signed in with admin/{}, then", "the creds are root:{}"),
        *("echo {} | docker login -u ci --password-stdin", "echo -n '{}'|helm registry login r --password-stdin"),
        *("printf '%s\\n' \"{}\" | gh auth login --with-token", "echo {} | sudo -S make", "echo 'ops:{}' | chpasswd"),
        *("echo {} | gh secret set DEPLOY", "podman login --password-stdin r.io <<< '{}'"),
        "echo {} | \\\n  docker login \\\n  --password-stdin",
    ],
)
def test_a_password_is_masked_after_an_abbreviation_or_a_user_and_in_a_pipe(place, password):
    assert mask(place.format(password)) == place.format("[masked]")


@pytest.mark.parametrize("key", [BODY, "9aa3d95b3bc440fa88ea12eaa4456161"])
@pytest.mark.parametrize(
    "place",
    [
        *("https://eth-mainnet.g.alchemy.com/v2/{}", "wss://mainnet.infura.io/ws/v3/{}", "'https://rpc.shop.io/v1/{}'"),
        *("https://a-b.quiknode.pro/{}/", "https://rpc.ankr.com/eth/{}", "https://a.io/trigger/b/with/key/{}?c=1"),
        "https://v6.exchangerate-api.com/v6/{}/latest/USD",
    ],
)
def test_a_key_in_the_path_of_an_api_is_masked(place, key):
    assert mask(place.format(key)) == place.format("[masked]")


@pytest.mark.parametrize("quote", ["'\\''", "'\"'\"'"])
def test_a_quote_inside_a_shells_word_does_not_end_the_secret(quote):
    assert mask(f"DB_PASSWORD='Hx7{quote}kQ2mV9' make") == "DB_PASSWORD='[masked]' make"


def test_a_command_is_refused_though_quoting_splits_its_secret():
    with pytest.raises(Refusal) as raised:
        admit_command(f"PGPASSWORD='{DRAWN[:5]}'\"{DRAWN[5:]}\" make test")
    assert raised.value.code == "holds_secret"
    assert DRAWN[5:] not in str(raised.value.document())


def test_an_everyday_password_is_a_real_one_on_a_remote_server():
    assert mask("mysql://app:secret@db.example.com/a") == "mysql://app:[masked]@db.example.com/a"


@pytest.mark.parametrize(
    "text",
    [
        *("the task-runner-with-a-very-long-name-indeed", "sk-learn and risk-assessment-for-the-whole-quarter"),
        *("http://localhost:8000/users/@me", "https://ci:$TOKEN@host/repo", "http://localhost:${PORT}/a@b"),
        *("http://localhost:3000?email=bob@example.com", '{"url":"http://db:5432","owner":"a@b.c"}'),
        *("highs_SolverOptionsConfiguration", "the bearer of bad_news_about_the_release_candidate"),
        *("password = get_password()", "token: str", "token: Optional[str] = None", "password=self.password"),
        *('api_key = os.environ["API_KEY"]', "login(user=name, password=entered)", "secret: Vec<u8>,"),
        *("TOKEN=${{ secrets.GITHUB_TOKEN }}", 'f"password={password}"', "API_KEY=<your key>", "max_tokens=128000"),
        *('{"key": "user_profile_2024"}', "auth: refresh the session", "PASSWORD_FILE=/run/secrets/db", "PWD=/srv/a1"),
        *('"password": "Enter your password"', "sorted(rows, key=itemgetter(1))", "the password is incorrect"),
        *("--- PASS: TestLogin2FA (0.01s)", "tests/test_token.py::test_expiry2 PASSED", "src/token.py:120: in parse"),
        *("KeyError: 'AWS_SECRET_ACCESS_KEY'", "password_hash: sha256", "if password == other1:", "mkdir -p build/x86"),
        *("src/password.py:120:5: E501", "secret.ts:1204:17 - error", "https://user:password@proxy.example.com"),
        *("Password: b64Pwd,", "session: SessionMixinProxy", "computedKey := argon2.IDKey(", "key: Ed25519PrivateKey"),
        *("    token = utf8Token", "    password = candidate", "read password: interrupted", "GET_TOKEN = 0xc080661a"),
        *("import { CryptoKeyUsage, JwtAlgorithmNotImplemented }", '"@inquirer/password": "^5.1.1"'),
        *('userToken = modwtsapi32.NewProc("WTSQueryUserToken")', 'print(f"password={password!r}")'),
        *("The password is base64-encoded", "no supported key: ecdsa-sha2-nistp256", '"Password": "Пароль"'),
        *("restored from key: Linux-node-5f2c8a1b9d3e4f60718293a4b5c6d7e8", f"{BODY * 2}/EAA{BODY}"),
        *('password = password.encode("latin1")', "private_key: MLDSA44PrivateKey,", "key = toJS.toJS(pair2, ctx)"),
        *("pr, pw := io.Pipe()", "pw = getpwnam(user2)", "DEBUG=pw:channel*,pw:browser* npx", "pw_gecos='build01'"),
        *("PASS: issue1234", "pass: mem2reg", "admin / dashboard", "root / shard01", "admin/Report2024"),
        *("sign in with Google / Office365", "credentials: config/prod2024", "ops@shop.io / ops1990"),
        *("ops@shop.io / 3fce3b5bb0236da2", "log in as admin / $ADMIN_PW2", "login: src/OAuth2Client.ts"),
        *('echo "$CR_PAT" | docker login --password-stdin', "echo $pw2abc | sudo -S ls", "echo build42 | sudo tee -S"),
        *("echo build42 | tee log; docker login --password-stdin", "cat key2.txt | docker login --password-stdin"),
        *(f"https://api.shop.io/v1/orders/{BODY}", f"https://ipfs.infura.io/ipfs/{BODY}", f"http://a/v2/{BODY}/disks"),
        *("https://mainnet.infura.io/v3/YOUR_INFURA_PROJECT_ID", "https://a.io/v2/ListObjectVersionsRequest"),
        "https://a.io/v3/0b9d6f1e-52c7-4a38-9e41-7c3d2f8a6b05",
        "{'PWD': '/tmp/h/.remit/gates/2a1649ecb4b690f2/tmptw3lnx53'}",
        f"if line == '{BEGIN}' or line == '{END}':",
        "https://github.com/acme/webhook/commit/3fce3b5bb0236da2df6d99672afb8a719642eca7",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@given(st.lists(st.sampled_from([*PREFIXES, BODY, BEGIN, END, "://a:", "@", " ", "\\n", "key=", '"'])).map("".join))
def test_a_distinctive_token_is_masked_whatever_stands_before_it(text):
    assert f"ghp_{BODY}" not in mask(f"{text}ghp_{BODY}")


def test_no_pattern_that_reads_a_whole_text_can_go_back_without_bound(monkeypatch):
    def endless(part):
        if not isinstance(part, list | tuple | _parser.SubPattern):
            return False
        repeats = len(part) == 2 and (part[0] is _parser.MAX_REPEAT or part[0] is _parser.MIN_REPEAT)
        return (repeats and part[1][1] is _parser.MAXREPEAT) or any(map(endless, part))

    text, used, finditer = "\n".join(next(shapes.samples(shape, 1))[0] for shape in shapes.TUNED), set(), re.finditer
    monkeypatch.setattr(re, "finditer", lambda pattern, text: used.add(pattern) or finditer(pattern, text))
    mask(text)
    assert len(used) > 20
    assert endless(_parser.parse("(a|b+)c"))
    assert [pattern for pattern in used if endless(_parser.parse(pattern))] == []


def test_text_with_no_sign_of_a_secret_compiles_no_pattern():
    program = f"""
import re
from remit.domain.secrets import known, mask, mask_values_of
mask_values_of({{"HOME": "/home/ops", "PWD": "/srv/shop", "SHOP_API_KEY": "{BODY}"}})
re._compile = None
mask("Round the discount in shop/prices.py,\\nand add a test.")
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_text_that_quotes_the_callers_own_environment_is_masked():
    mask_values_of({"DB_PASSWORD": DRAWN})
    try:
        assert admit(f"Log in with {DRAWN}", "task") == "Log in with [masked]"
    finally:
        mask_values_of({})


def test_a_file_holds_a_secret_only_beyond_doubt():
    assert holds_secret(f'password = "{DRAWN}"')
    assert not holds_secret('login(password="hunter2")')


@pytest.mark.parametrize("command", ["PGPASSWORD={} make test", "psql postgres://app:{}@localhost", "t --token {}"])
def test_a_command_that_holds_a_secret_is_refused_without_repeating_it(command):
    with pytest.raises(Refusal) as raised:
        admit_command(command.format(DRAWN))
    assert (raised.value.code, "--env" in raised.value.next_move) == ("holds_secret", True)
    assert DRAWN not in str(raised.value.document())


@pytest.mark.parametrize(
    "command",
    [
        "DATABASE_URL=postgres://postgres:postgres@localhost/test make test",
        "DATABASE_URL=mysql://shop:shop@db/shop REDIS=redis://:sesame@127.0.0.1 make test",
        "PGPASSWORD=postgres SECRET_KEY=test-secret-key API_TOKEN=dummy pytest -k test_password_reset",
        'PGPASSWORD="$(cat ~/.pw)" TOKEN=$CI_TOKEN SECRET="${SECRET:-x}" docker run -p 5432:5432 --env PASSWORD db',
        "pytest tests/test_token.py tests/auth2/test_keys.py -p no:cacheprovider",
    ],
)
def test_a_placeholder_or_a_reference_passes(command):
    assert admit_command(command) == command


def test_text_is_admitted_up_to_the_limit_in_bytes():
    assert admit("é" * (MAX_TEXT_BYTES // 2), "task")
    with pytest.raises(Refusal, match="limit"):
        admit("é" * (MAX_TEXT_BYTES // 2) + ".", "task")
