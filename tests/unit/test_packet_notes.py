"""Which notes are worth reading, and which files they can bring into scope."""

from types import SimpleNamespace

import pytest

from remit.domain.delegation.companions import asked_for
from remit.domain.memory.events import Subject
from remit.domain.memory.packet_notes import NotePicker

TASK = "Round the discount to whole cents"
REPORT = f"{TASK}\nWhen a customer pays by card on a Monday, the receipt shows a long fraction that the bank rejects."


def picked(task, *texts, paths=()):
    claims = [SimpleNamespace(text=text, tier="project", evidence=(), subject=Subject(paths)) for text in texts]
    return [claim.text for claim in NotePicker(task, Subject(("prices.py",))).worth_reading(claims)]


def test_a_note_in_other_words_is_said_once_but_a_contradiction_stays():
    texts = [
        "Discounts are rounded down before tax.",
        "Before tax, a discount is rounded down",
        "Discounts are not rounded down before tax.",
    ]
    assert picked(TASK, *texts) == texts[::2]


def test_a_note_that_differs_in_one_word_or_number_is_new():
    texts = [f"The discount of a {what} is rounded after {days} days." for what in ("gift", "loan") for days in (7, 9)]
    assert picked(TASK, *texts, f"Always remember: {texts[0]}") == texts


def test_one_word_from_the_body_of_a_report_is_no_tie():
    texts = ["Deploys are frozen on Monday.", "The bank rejects a fraction.", "Discounts stack.", "prices.py is hot."]
    assert picked(REPORT, *texts) == texts[1:]


def test_a_note_about_other_files_needs_more_than_one_word():
    texts = ["Upload the whole file.", "Whole cents only."]
    assert picked(TASK, *texts, paths=("uploader.py",)) == texts[1:]


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Always add an entry to `CHANGES.md`.", {"CHANGES.md"}),
        ("Work on “Do not crash” also changed docs/api.md, which its packet had not predicted.", {"docs/api.md"}),
        ("Never edit CHANGES.md by hand.", set()),
        ("Update .github/workflows/ci.yml and deploy.py too.", set()),
        ("Update ../other/CHANGES.md and /etc/notes.txt", set()),
    ],
)
def test_a_note_can_ask_only_for_docs_and_changelogs_of_the_repository(text, files):
    assert asked_for(text) == files
