import pytest

from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.ranking.survey import Precedent, Sufficiency
from remit.domain.refusals import Code, Refusal
from tests.support.repository import SHOP, Repository
from tests.support.surveys import BOILERPLATE, Surveyor

MORE = {
    "shop/retry.py": "from shop.uploader import upload\n\n\nclass Retrier:\n    def backoff(self):\n        pass\n",
    "billing/report.py": "from billing.invoice import render_invoice\n",
    "billing/prices.py": "RATE = 2\n",
    "tests/test_uploader.py": "def test_it():\n    pass\n",
    "CONTRIBUTING.md": BOILERPLATE,
    "CHANGELOG.md": "Round the discount of a price. Retry failed uploads.\n",
    "deploy/nginx.conf": "proxy_timeout 30;\n",
    **{f"shop/page{n}.py": f"def page{n}(upload):\n    return 'failed'\n" for n in range(10)},
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking")
    repo, surveyor = Repository.create(folder / "shop", SHOP | MORE), Surveyor(folder / "cache")
    return lambda task, **query: surveyor(repo, task, **query)


def paths(survey):
    return [anchor.path for anchor in survey.anchors]


def refusal(ask, task, **query):
    with pytest.raises(Refusal) as refused:
        ask(task, **query)
    return refused.value


def test_the_best_file_comes_first_with_its_reasons_and_symbols(ask):
    survey = ask("Round the result of `cart_total`")
    first = survey.anchors[0]
    assert (first.path, first.symbols[0].name, first.symbols[0].line) == ("shop/cart.py", "cart_total", 4)
    assert "defines cart_total" in first.why
    chances = [anchor.probability for anchor in survey.anchors]
    assert chances == sorted(chances, reverse=True)
    assert survey.sufficiency is not Sufficiency.GATHERING


def test_a_changelog_is_offered_only_when_it_is_the_task(ask):
    assert "CHANGELOG.md" not in paths(ask("Round the discount of a price"))
    assert paths(ask("Tidy the changelog"))[0] == "CHANGELOG.md"
    assert "CHANGELOG.md" not in paths(ask("Round the discount of a price. No changelog entry is needed."))


def test_dependents_and_tests_come_from_every_expected_change(ask):
    survey = ask("Change shop/uploader.py and billing/invoice.py")
    assert set(survey.expected_change) == {"shop/uploader.py", "billing/invoice.py"}
    assert set(survey.dependents) == {"shop/retry.py", "billing/report.py"}
    assert survey.tests == ("tests/test_uploader.py",)


def test_a_file_of_no_known_language_is_found_and_its_dependents_are_unknown(ask):
    survey = ask("Raise the proxy timeout")
    assert survey.expected_change[0] == "deploy/nginx.conf"
    assert any("Dependents are unknown" in gap and "nginx.conf" in gap for gap in survey.gaps)


@pytest.mark.parametrize(
    "trace",
    [
        'Traceback (most recent call last):\n  File "/srv/app/shop/cart.py", line 5, in run\n    go()\n'
        '  File "/srv/app/billing/invoice.py", line 2, in go\n    x()\n'
        '  File "/usr/lib/python3.11/site-packages/up/uploader.py", line 9, in upload\n    send(file)\nTypeError',
        "TypeError\n    at go (/srv/app/billing/invoice.py:2:1)\n    at run (/srv/app/shop/cart.py:5:3)",
        'File "C:\\work\\billing\\invoice.py", line 2, in go',
        "See https://example.org/shop/blob/main/billing/invoice.py#L2",
        "It is somewhere in billing.invoice.render_invoice",
    ],
)
def test_the_innermost_frame_of_the_repository_counts_most(ask, trace):
    assert paths(ask(f"It crashes\n\n{trace}"))[0] == "billing/invoice.py"


@pytest.mark.parametrize(
    "layout",
    [
        "{task}\n\n{rules}",
        "{rules}\n\n{task}",
        "{rules}\n\n## Your task\n\n{task}\n\n## Rules\n\n{rules}",
        "{rules} Task: {task} {rules}",
        "Read CONTRIBUTING.md before you start, and follow its rules.\n\n{rules}\n\n{task}\n\n{rules}",
    ],
)
def test_a_briefs_standing_instructions_do_not_bury_its_task(ask, layout):
    brief = layout.format(task="Give the retrier a longer backoff.", rules="\n\n".join([BOILERPLATE] * 12))
    assert paths(ask(brief))[0] == "shop/retry.py"


@pytest.mark.parametrize(
    ("words", "forbidden"),
    [
        ("Do not touch shop/prices.py.", ["shop/prices.py"]),
        ("DON’T EDIT `shop/prices.py` or **shop/cart.py**", ["shop/cart.py", "shop/prices.py"]),
        ("Never modify, move or delete the pricing module (shop/prices.py).", ["shop/prices.py"]),
        ("Do it without changing prices.py", ["billing/prices.py", "shop/prices.py"]),
        ("You must not change anything under billing/", ["billing/"]),
        ("Don't touch the tests.", ["tests/"]),
        ("Do not edit the README", ["README.md"]),
        ("Make no changes to tests/*.py", ["tests/*.py"]),
        ("Leave shop/prices.py alone.", ["shop/prices.py"]),
        ("shop/prices.py and shop/cart.py are off limits", ["shop/cart.py", "shop/prices.py"]),
        ("shop/prices.py must not be modified", ["shop/prices.py"]),
        (
            "\n\n## Do not touch\n\n- shop/prices.py: frozen\n- billing/\n\nSee shop/cart.py",
            ["billing/", "shop/prices.py"],
        ),
        ("\r\nOut of scope:\r\n* billing/invoice.py\r\n", ["billing/invoice.py"]),
        ("Do not touch shop/prices.py, fix shop/cart.py", ["shop/prices.py"]),
        ("Do not touch shop/prices.py and fix shop/cart.py instead", ["shop/prices.py"]),
        ("Fix shop/cart.py, shop/prices.py is off limits", ["shop/prices.py"]),
        ("Do not touch anything except shop/prices.py", []),
        ("Do not modify any file outside shop/", []),
        ("Do not change the signatures in shop/prices.py", []),
        ("Do not forget to edit shop/prices.py", []),
        ("Saving does not change shop/prices.py", []),
        ("The total never changes inside shop/cart.py", []),
    ],
)
def test_what_a_task_forbids_is_never_offered(ask, words, forbidden):
    survey = ask(f"Round the discount of a price in the cart. {words}")
    assert list(survey.forbidden) == forbidden
    assert not [path for path in paths(survey) if path.startswith(tuple(forbidden))]


@pytest.mark.parametrize(
    "seed", ["shop/retry.py", "retry.py", "Retrier", "Retrier.backoff", "shop.retry", "retry.py:4"]
)
def test_a_seed_pulls_its_file_to_the_top(ask, seed):
    first, second, *_ = ask("Round the discount of a price", seeds=(seed,)).anchors
    assert (first.path, first.why[0], second.path) == ("shop/retry.py", f"seed {seed}", "shop/prices.py")


def test_a_seed_that_does_not_exist_gets_near_names_or_a_gap(ask):
    refused = refusal(ask, "Round it", seeds=("shop/uplaoder.py", "cart_totl"))
    assert refused.code is Code.SEEDS_UNRESOLVABLE
    assert {"shop/uploader.py", "cart_total"} <= set(refused.evidence["suggestions"])
    assert any("cart_totl" in gap for gap in ask("Round it", seeds=("Retrier", "cart_totl")).gaps)


@pytest.mark.parametrize(
    "task", ["xqzv blorf wibnax", "the of and", "?!", "Fix the zorblax frobnicator", "c3k120gwfN x9Yz"]
)
def test_gibberish_is_refused_unless_a_scope_is_declared(ask, task):
    assert refusal(ask, task).code is Code.UNSCOPABLE
    survey = ask(task, scope=("billing",))
    assert survey.sufficiency is Sufficiency.GATHERING
    assert survey.expected_change[0].startswith("billing/")


def test_the_expected_change_is_never_fenced_or_out_of_scope(ask):
    task = "Round the discount in shop/prices.py"
    assert "shop/prices.py" not in paths(ask(task, fences=("shop/prices.py",), seeds=("discount",)))
    assert ask(task, scope=("shop/cart.py",), seeds=("discount",)).expected_change == ("shop/cart.py",)
    assert ask(task, scope=("shop/rounding.py",)).expected_change == ("shop/rounding.py",)
    assert refusal(ask, task, scope=("billing",), fences=("billing",)).code is Code.UNSCOPABLE


@pytest.mark.parametrize("task", ["Retry failed uploads", "A failed upload should be retried"])
def test_a_file_that_a_packet_missed_is_offered_for_the_same_task(ask, task):
    missed = ("deploy/nginx.conf",)
    lesson = Precedent("Retry failed uploads", ("shop/uploader.py", *missed), missed, weight=0.3)
    assert "deploy/nginx.conf" not in paths(ask(task))
    assert "deploy/nginx.conf" in paths(ask(task, precedents=(lesson,)))
    assert "deploy/nginx.conf" not in paths(ask("Round the discount", precedents=(lesson,)))
    assert "deploy/nginx.conf" not in paths(ask(task, precedents=(lesson,), fences=("deploy",)))


def test_a_doubtful_outcome_teaches_less(ask):
    def chance(weight):
        lesson = Precedent("Retry failed uploads", ("billing/prices.py",), ("billing/prices.py",), weight)
        anchors = ask("Retry failed uploads", precedents=(lesson,)).anchors
        return next(anchor.probability for anchor in anchors if anchor.path == "billing/prices.py")

    assert chance(1.0) > chance(0.4)


def test_history_finds_a_file_that_shares_no_word_with_the_task_even_after_a_move(repo, tmp_path):
    for number in range(3):
        repo.commit("Adjust the discount", {"limits.py": f"N = {number}\n", "shop/prices.py": f"discount = {number}\n"})
    repo.commit("Move", {"limits.py": None, "shop/limits.py": "N = 2\n"})
    anchors = Surveyor(tmp_path / "cache")(repo, "Cap the discount").anchors
    assert "changed by commits with similar messages" in {a.path: a.why for a in anchors}["shop/limits.py"]


@pytest.mark.parametrize("pattern", ["shop/zorblax.py", "later", "later/*.rs"])
def test_a_scope_that_does_not_exist_yet_is_the_expected_change_even_with_no_anchor(ask, pattern):
    survey = ask("zzz", scope=(pattern,))
    assert (survey.anchors, survey.expected_change) == ((), (pattern,))
    assert any("not there yet" in gap for gap in survey.gaps)


@pytest.mark.parametrize("unit", ["do not touch ", "- never edit:\n", "x is off limits, ", "a.b/", "   at a.py:1\n"])
def test_a_task_at_the_size_limit_is_answered_however_repetitive(ask, unit):
    assert "shop/prices.py" in paths(ask("Fix shop/prices.py\n\n" + unit * (MAX_TEXT_BYTES // len(unit) - 20)))
