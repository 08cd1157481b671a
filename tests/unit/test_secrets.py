import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.refusals import Refusal
from remit.domain.secrets import admit, admit_command, mask

BODY = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"
PREFIXES = ["ghp_", "gho_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "xoxb-", "npm_", "hf_", "AIza"]
BEGIN, END = (f"-----{edge} OPENSSH PRIVATE KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize(
    "secret", [*(prefix + BODY[:35] for prefix in PREFIXES), "AKIA" + "Q" * 16, f"eyJ{BODY}.eyJ{BODY}.{BODY}"]
)
def test_a_well_known_token_is_masked(secret):
    assert mask(f"KEY={secret}, then push") == "KEY=[masked], then push"


@pytest.mark.parametrize(
    "key", [f"{BEGIN}\n{BODY}\n{END}", f"{BEGIN}\\n{BODY}\\n{END}", f"{BEGIN}\r\n{BODY}\r\n{BODY}"]
)
def test_a_private_key_is_masked_even_without_its_last_line(key):
    assert mask(f"Here: {key}\nFix the login.") == "Here: [masked]\nFix the login."


@pytest.mark.parametrize("password", ["hunter2", "p@ss:word"])
def test_a_password_in_a_url_is_masked(password):
    assert mask(f"postgres://app:{password}@db/shop") == "postgres://app:[masked]@db/shop"


@pytest.mark.parametrize(
    "text",
    [
        "the task-runner-with-a-very-long-name-indeed",
        "sk-learn and risk-assessment-for-the-whole-quarter",
        "http://localhost:8000/users/@me",
        "https://ci:$TOKEN@host/repo",
        "the bearer of bad_news_about_the_release_candidate",
    ],
)
def test_ordinary_words_are_left_alone(text):
    assert mask(text) == text


@given(st.lists(st.sampled_from([*PREFIXES, BODY, BEGIN, END, "://a:", "@", " ", "\\n"])).map("".join))
def test_a_distinctive_token_is_masked_whatever_stands_before_it(text):
    assert f"ghp_{BODY}" not in mask(f"{text}ghp_{BODY}")


def test_a_command_that_holds_a_secret_is_refused_without_repeating_it():
    with pytest.raises(Refusal) as raised:
        admit_command(f"TOKEN=ghp_{BODY} make test")
    assert raised.value.code == "holds_secret"
    assert BODY not in str(raised.value.document())


def test_text_is_admitted_up_to_the_limit_in_bytes():
    assert admit("é" * (MAX_TEXT_BYTES // 2), "task")
    with pytest.raises(Refusal, match="limit"):
        admit("é" * (MAX_TEXT_BYTES // 2) + ".", "task")
