"""Tables on a terminal that is too narrow for them."""

import re
import sys

import pytest

from remit.adapters.cli import screen


@pytest.fixture
def shown(monkeypatch, capsys):
    def shown(row, width):
        monkeypatch.setenv("COLUMNS", str(width))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        screen.table(("Name", "Cost", "Words"), [row])
        return re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out).splitlines()[1:]

    return shown


@pytest.mark.parametrize("width", [10, 24, 30])
def test_no_name_or_figure_is_cut(shown, width):
    assert shown(("msn_3f9c00112233", "$1,000.00", "Round it"), width) == ["msn_3f9c00112233  $1,000.00  Round it"]


def test_the_last_column_wraps_where_it_has_room(shown):
    assert shown(("msn_3f9c", "$1.00", "Round the discount to whole cents"), 40) == [
        "msn_3f9c  $1.00  Round the discount to",
        "                 whole cents",
    ]


def test_wide_letters_take_two_cells_and_a_long_word_is_folded(shown):
    assert shown(("注文", "$1.00", "割引を丸めて合計を出す x"), 25) == [
        "注文  $1.00  割引を丸めて",
        "             合計を出す x",
    ]


def test_the_lines_of_a_cell_stay_in_its_column(shown):
    assert shown(("a\nb", None, "one\r\n\ntwo"), 80) == ["a     unknown  one", "b", "               two"]
