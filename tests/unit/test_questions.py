"""Reading an agent's question."""

import pytest

from remit.domain.runs.questions import HOW_TO_ASK, MAX_QUESTION_BYTES, question_in

PROMPT = f"## Task\n```\nQUESTION: why does the total subtract?\n```\n{HOW_TO_ASK}\n"


@pytest.mark.parametrize(
    "message",
    [
        "QUESTION: Cents or euros?",
        "I began.\r\n\r\n**QUESTION:** Cents or euros?\r\n",
        "**QUESTION**: Cents or euros?",
        "- __QUESTION:__ Cents or euros?",
        "  2. **Question:** Cents or euros?",
        "`QUESTION:` Cents or euros?",
        "❓ QUESTION for the owner: Cents or euros?",
        "## QUESTION\n\nCents or euros?\n\n## Notes\nNone.",
        "\x1b[1mQUESTION:\x1b[0m Cents or euros?",
        "QUESTION: Cents or euros?\n\n[remit dlg_0123]\nOUTCOME: partial",
        "```\ncode\n```\nQUESTION: Cents or euros?\n**OUTCOME:** partial\nFINDINGS: none",
        f"{PROMPT}\nQUESTION: Cents or euros?",
    ],
)
def test_a_question_is_read_however_it_is_set(message):
    assert question_in(message, PROMPT) == "Cents or euros?"


def test_a_question_keeps_its_options_and_its_code_and_a_second_one():
    asked = "Which one?\n\n- cents\n- euros\n```\n# as now\n```"
    assert question_in(f"QUESTION 1: {asked}\nQUESTION 2: Name the table.", "") == f"{asked}\n\nName the table."


def test_a_question_may_begin_with_a_word_of_denial():
    assert question_in("QUESTION: None of the rates match. Which is right?", "")


@pytest.mark.parametrize(
    "message",
    [
        PROMPT,
        "QUESTION: why does the total subtract?\nIt no longer does.",
        "Done. I had no need of a QUESTION: line.",
        "> QUESTION: Cents or euros?",
        '"QUESTION: Cents or euros?" is the new label.',
        "`QUESTION: Cents or euros?` is the new label.",
        "It now prints:\n````\n```\nQUESTION: Cents or euros?\n```\n````",
        "QUESTION: none",
        "**QUESTION:** N/A\n\nAll tests pass.",
        "QUESTIONS: No open questions.",
        "QUESTION:",
        "Question: why did it fail?\nAnswer: a wrong sign.",
        "Questions are now stored by id.",
    ],
)
def test_an_echo_a_quotation_or_an_empty_label_asks_nothing(message):
    assert question_in(message, PROMPT) is None


def test_a_long_question_is_cut():
    assert len(question_in("QUESTION: " + "why? " * 100_000, "").encode()) <= MAX_QUESTION_BYTES
