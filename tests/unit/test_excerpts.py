"""How a place's opening lines are cut, masked and put under their captions."""

import pytest

from remit.domain.delegation.excerpts import caption, openings_of, with_code, without_code
from remit.domain.delegation.packet import ANCHORS_HEADING
from remit.domain.markdown import verbatim
from remit.domain.ranking.survey import Place


def opening(lines):
    (found,) = openings_of([Place("a.py", "f", 1, len(lines), 0.5)], lambda path: lines, lambda path: None)
    return found


def shown(lines):
    return [row.text for row in opening(lines).rows]


def test_a_long_docstring_gives_way_to_the_code():
    lines = ["def f():", '    """Do it.', *["    More."] * 50, '    """', "    return 1"]
    assert shown(lines) == [*lines[:3], "    [lines 4-52 left out]", *lines[-2:]]
    assert opening(lines).excerpt().end_line == 54


def test_a_long_string_that_is_no_docstring_stays():
    lines = ["def f():", '    query = """', *["    SELECT"] * 8, '    """']
    assert shown(lines) == lines


def test_a_secret_is_masked_even_where_the_excerpt_or_its_line_ends_inside_it():
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
    key = ['  "-----BEGIN PRIVATE KEY-----" +', *[f'  "{body}" +'] * 60, '  "-----END PRIVATE KEY-----"']
    text = "\n".join(shown(["def f():", f"  {'x' * 145} = 'ghp_{'a1' * 18}'", *key]))
    assert "ghp_" not in text
    assert body not in text


def test_a_long_line_is_cut():
    assert shown(["def f():", "x" * 100_000])[1] == "x" * 160 + "…"


def test_a_place_inside_one_that_is_shown_is_not_shown_again():
    places = [Place("a.py", "f", 1, 3, 0.5), Place("a.py", "f.g", 2, 3, 0.4), Place("a.py", "h", 4, 4, 0.3)]
    found = openings_of(places, lambda path: ["def f():", " def g():", "  pass", "def h(): pass"], lambda path: None)
    assert [each.place.name for each in found] == ["f", "h"]


def test_code_goes_only_under_remits_own_caption_and_only_once():
    lines = ["def f():", "    return 1"]
    excerpt = opening(lines).excerpt()
    quoted = verbatim(f"{caption(excerpt)}\n{verbatim('the task has this')}\n{caption(excerpt)}")
    stored = f"# Remit packet dlg_1\n{quoted}\n{caption(excerpt)}\n"
    given = with_code(stored, [excerpt], lambda path: lines)
    assert given == f"{stored}```\ndef f():\n    return 1\n```\n"
    assert with_code(given, [excerpt], lambda path: lines) == given
    assert without_code(given) == stored


@pytest.mark.parametrize("preface", ["See:\n```python\nx = 1\n```\n", "Never closed:\n```\nx = 1\n"])
def test_a_fence_before_the_packet_neither_hides_a_caption_nor_keeps_its_code(preface):
    lines = ["def f():", "    return 1"]
    excerpt = opening(lines).excerpt()
    stored = f"{preface}# Remit packet dlg_1\n{verbatim('Mend f')}\n{caption(excerpt)}\n\n{verbatim('The gate said')}\n"
    given = with_code(stored, [excerpt], lambda path: lines)
    assert f"{caption(excerpt)}\n```\ndef f():" in given
    assert without_code(given) == stored


@pytest.mark.parametrize("heading", ["# Remit packet dlg_1", ANCHORS_HEADING])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_code_is_taken_out_of_any_prompt_however_it_was_saved(heading, end):
    lines = ["def f():", "    return 1"]
    excerpt = opening(lines).excerpt()
    stored = f"{heading}\n{caption(excerpt)}\n\n## Scope\n"
    given = with_code(stored, [excerpt], lambda path: lines)
    assert without_code(given.replace("\n", end)) == stored.replace("\n", end)
