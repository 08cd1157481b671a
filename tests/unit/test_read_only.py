"""An agent that was told only to read is not at fault for changing nothing."""

import pytest

from remit.domain.delegation.read_only import told_only_to_read


@pytest.mark.parametrize(
    "task",
    [
        "Find where uploads are retried",
        "Please explain how the cart applies a discount, and write a short summary.",
        "Which modules import prices.py?",
        "Investigate the rounding bug and report back. Suggest how to fix it.",
        "We have a rounding bug. Do not modify any files.",
        "The total is wrong. Don’t edit or create anything, just tell me why.",
        "READ-ONLY: the uploader's error handling",
        "This is a read-only task. Count the retries.",
        "Go through the uploader without making changes",
    ],
)
def test_a_task_that_asks_only_for_reading(task):
    assert told_only_to_read(task, None)


@pytest.mark.parametrize(
    "task",
    [
        "Round the discount",
        "Find the rounding bug and fix it",
        "Review the uploader.\n- Add retries",
        "Investigate the crash. You should patch it too.",
        "Make the total read-only",
        "Update the README. No code changes.",
        "Read-only fields are lost on saving",
        "Fix the total. Do not modify any files outside shop/.",
        "Fix the total, with no changes to the API",
        "Fix the total and do not touch anything else.",
        "Summarize the API, then write a report to docs/api.md",
        "Fix the total without changing the tests",
    ],
)
def test_a_task_that_asks_for_a_change(task):
    assert not told_only_to_read(task, "editor")


def test_a_kind_that_cannot_edit_only_reads():
    assert told_only_to_read("Round the discount", "Explore")
