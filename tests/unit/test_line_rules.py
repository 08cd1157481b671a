"""Comparing texts, and finding edits again, with no git and no log."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit.domain.lines import edits
from remit.domain.lines.authors import authors
from remit.domain.lines.differences import changed_stretches, source_of
from remit.domain.lines.digests import LineKey, lines_of
from remit.domain.lines.edits import FileEdit, between
from remit.domain.lines.events import EditSite, Writer
from remit.domain.lines.history import BlamedFile, DatedCommit
from remit.domain.lines.replacements import PatchHunk, Replacement, applied, patched

KEY, NOW = LineKey.of(b"k" * 32), "2026-01-01T00:00:00.000Z"
SITE = EditSite("/shop", "main", NOW, 100, ())
few_lines = st.lists(st.sampled_from(["", "}", "return None", "alpha()", "beta()", "gamma()"]), max_size=14)


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def written(agent, old, new):
    edit = FileEdit("/shop/a.py", between(text(old), text(new)))
    event = edits.digested(edit, "brn_1", "cln_1", Writer(agent), SITE, KEY)
    return [event] if event else []


def agents_of(lines, oldest_first, commit=None):
    file = BlamedFile(lines, [commit] * len(lines), ["a.py"], "/shop")
    found = authors(file, [], oldest_first[::-1], [KEY], lambda edit, commit: False)
    return [edit and edit.writer.agent for edit in found]


@given(few_lines, few_lines)
def test_the_changed_stretches_turn_the_old_text_into_the_new(old, new):
    result = list(old)
    for each in reversed(changed_stretches(old, new)):
        result[each.old_start : each.old_end] = new[each.start : each.end]
    assert result == new


@given(few_lines, few_lines)
def test_an_edit_is_never_given_a_line_that_it_kept(old, new):
    added = {index for each in changed_stretches(old, new) for index in range(each.start, each.end)}
    assert {index for index, agent in enumerate(agents_of(new, written("coder", old, new))) if agent} <= added


@given(few_lines, few_lines, few_lines, few_lines)
def test_edits_that_have_nothing_to_do_with_a_file_give_only_lines_that_they_added(first, second, third, today):
    found = agents_of(today, written("coder", first, second) + written("editor", second, third))
    assert all(
        line in {"coder": second, "editor": third}[agent] for line, agent in zip(today, found, strict=True) if agent
    )


def test_a_function_that_is_put_before_another_has_its_own_opening():
    second = ["/**", " * Second.", " */", "function second() {}"]
    first = ["/**", " * First.", " */", "function first() {}", ""]
    assert [each.added for each in between(text(second), text(first + second))] == [first]


def test_a_replacements_anchor_says_which_of_two_equal_lines_is_new():
    before = "start()\nstep()\nstop()\n"
    [[above]] = applied(before, [Replacement("start()\n", "start()\nstep()\n")])
    [[below]] = applied(before, [Replacement("stop()", "step()\nstop()")])
    assert (above.line, below.line) == (1, 2)


def test_a_patch_that_takes_a_line_out_and_puts_it_back_has_not_added_it():
    hunk = PatchHunk(["-def total():", "-    return 1", "+def total():", "+    return 2"])
    assert [each.added for each in patched([hunk])] == [["    return 2"]]


@pytest.mark.parametrize(("committed", "expected"), [(99, None), (100, "coder")])
def test_a_commit_that_is_older_than_an_edit_has_none_of_its_lines(committed, expected):
    assert agents_of(["alpha()"], written("coder", [], ["alpha()"]), DatedCommit("c", 1, committed)) == [expected]


def test_a_file_is_anothers_renamed_only_if_half_of_their_words_are_shared():
    gone = {"a": ["alpha()", "beta()", "}", ""], "b": ["gamma()", "}", ""]}
    assert (source_of(["alpha()", "delta()"], gone), source_of(["delta()", "}", ""], gone)) == ("a", None)


def test_lines_are_counted_as_git_counts_them():
    assert lines_of("\ufeffone\r\ntwo\x0cstill\rtwo\u2028\nthree") == ["one", "two\x0cstill\rtwo\u2028", "three"]


def test_a_large_file_that_a_person_has_changed_throughout_is_still_followed():
    random, lines = Random(0), [f"value_{number} = {number}" if number % 3 else "}" for number in range(6_000)]
    today = [f"other_{index}()" if random.random() < 0.05 else line for index, line in enumerate(lines)]
    pairs = zip(today, agents_of(today, written("coder", [], lines)), strict=True)
    assert all(agent == ("coder" if line.startswith("value") else None) for line, agent in pairs if line != "}")
