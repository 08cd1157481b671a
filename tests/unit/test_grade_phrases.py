"""The words that the command line and the Hall share for a grade."""

import pytest

from remit.adapters.grade_phrases import failed_checks, grade_facts, packet_facts
from remit.domain import Check, Seen, grade
from remit.domain.delegation.packet import Excerpt
from remit.domain.ranking.survey import Companion, PastCommit, Place
from tests.support.delegations import a_packet, changed

PLACES = (Place("a", "total", 10, 30, 0.6), Place("b", "tax", 1, 5, 0.1))


@pytest.mark.parametrize(
    ("paths", "measured", "words"),
    [
        (("a",), (True, False), "the change fell in 1 of 2 places: total (a:10)"),
        (("a",), (False, False), "the change fell in none of 2 places"),
        (("a",), (), "it is not known whether the change fell in any of 2 places"),
        ((), (), None),
    ],
)
def test_a_grade_says_whether_the_change_fell_in_its_places(paths, measured, words):
    seen = Seen(changed(*paths), places_changed=measured)
    facts = {fact.label: fact.text for fact in grade_facts(grade(a_packet(places=PLACES), seen), seen)}
    assert facts.get("places") == words


def test_an_excerpt_is_named_by_its_commit_and_lines():
    packet = a_packet(
        excerpts=(Excerpt("a", "total", 10, 18, "c0ffee" * 6, ""), Excerpt("b", "tax", 1, 5, None, "")),
        test_command="pytest test_a.py",
        similar_commits=(PastCommit("abcdef" * 6, "Round totals"),),
        companions=(Companion("CHANGES", "most commits change it"),),
    )
    assert [fact[:2] for fact in packet_facts(packet)] == [
        ("excerpt", "a:10-18 (total) at c0ffeec0ffee"),
        ("excerpt", "b:1-5 (tax) with uncommitted changes"),
        ("tests", "pytest test_a.py"),
        ("similar", "abcdefabcdef Round totals"),
        ("companion", "CHANGES: most commits change it"),
    ]


def test_output_is_shown_for_each_command_whose_latest_run_failed():
    lint, mended = Check("ruff", 1, output_tail="E501"), Check("pytest", 1, output_tail="1 failed")
    assert failed_checks(Seen((), checks=(mended, lint, Check("pytest", 0, output_tail="ok")))) == [lint]
