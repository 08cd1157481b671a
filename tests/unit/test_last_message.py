import pytest

from remit.domain.delegation.last_message import LastMessage, read_last_message

ID = "dlg_0123456789ab"
WHOLE = LastMessage(ID, "success", ("Also edited `setup.py`",), ("Retries live in `__init__.py`", "The cache is lazy"))


@pytest.mark.parametrize(
    "text",
    [
        "[remit {id}]\nOUTCOME: success\nDEVIATIONS: {d}\nFINDINGS:\n- {a}\n- {b}\n",
        "Done!\r\n\r\n**[remit {id}]**\r\n**OUTCOME:** Success\r\n**DEVIATIONS**: {d}\r\n"
        "**FINDINGS:**\r\n1. {a}\r\n2. {b}",
        "## [remit {id}]\n\n### Outcome\n\n✅ **Success**\n\n### Deviations\n\n"
        "{d}\n\n### Findings\n\n* {a}\n\n* {b}\n\nBye!",
        "`[Remit {id}]`\n- outcome: SUCCESS - all 9 tests pass, none fail\n"
        "- deviations: {d}\n- findings:\n  - {a}\n  - {b}",
        "[remit {id}]\n\x1b[1mOUTCOME:\x1b[0m success\n\x1b[1mDEVIATIONS:\x1b[0m {d}\nFINDINGS:\n• {a}\n• {b}",
        "```\n[remit {id}]\nOUTCOME: success\nDEVIATIONS: {d}\nFINDINGS: - {a}\n- {b}\n```\nAnything else?",
        "> [remit {id}] OUTCOME: success DEVIATIONS: {d}\n> FINDING 1: {a}\n> FINDING 2: {b}",
        "## Findings\n- early\n\nOutcome: failure\n\n"
        "[remit {id}]\nOUTCOME: success\nDEVIATIONS: {d}\nFINDINGS: {a}\n- {b}",
        "OUTCOME: `success`\nDEVIATIONS:\n- {d}\nFINDINGS:\n"
        "- {a}\n- The cache\n  is lazy\nLet me know!\n\n[remit {id}]",
        "[remit {id}]\n| Outcome | success |\n| Deviations | {d} |\n| Finding | {a} |\n| Finding | {b} |",
    ],
)
def test_the_protocol_is_read_however_a_model_dresses_it(text):
    filled = text.format(id=ID, d=WHOLE.deviations[0], a=WHOLE.findings[0], b=WHOLE.findings[1])
    assert read_last_message(filled) == WHOLE


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("Partial success", "partial"),
        ("completed partially", "partial"),
        ("Success (partial)", "partial"),
        ("success; partial uploads now resume", "success"),
        ("success, partial uploads now resume", "success"),
        ("not a success", "failure"),
        ("❌ failed, no success", "failure"),
        ("unsuccessful", "failure"),
        ("success | failure | partial", None),
        ("hard to say", None),
    ],
)
def test_an_outcome_is_its_opening_words_and_never_guessed(words, outcome):
    assert read_last_message(f"OUTCOME: {words}").outcome == outcome


@pytest.mark.parametrize(
    "words",
    [
        *("none", "None.", "_n/a_", "- (none)", "No findings", "none — all as expected", "-", "No."),
        *("None (nothing surprising)", "none worth noting", "None: all in scope", "Nothing notable to report."),
    ],
)
def test_saying_that_there_is_nothing_is_no_finding(words):
    assert read_last_message(f"OUTCOME: success\nFINDINGS: {words}\nThanks for the task!").findings == ()


@pytest.mark.parametrize(
    "finding",
    ["None of the tests use it", "`None` (not False) is returned", "Nothing new is cached", "<b> is kept, as is <i>"],
)
def test_a_finding_may_look_like_no_finding(finding):
    assert read_last_message(f"FINDINGS: {finding}").findings == (finding,)


def test_a_farewell_on_the_next_line_is_no_finding():
    assert read_last_message("FINDINGS: It is lazy.\nLet me know if you need more.").findings == ("It is lazy.",)


def test_only_three_findings_are_kept():
    assert read_last_message("FINDINGS:\n- a\n- b\n- c\n- d").findings == ("a", "b", "c")


def test_prose_about_an_outcome_states_none():
    assert read_last_message("The outcome was a success.\nFindings show that it works.") == LastMessage()
