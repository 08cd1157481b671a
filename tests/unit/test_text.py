from remit.domain.text import escaped, escaped_line, printable_line, uncoloured


def test_colours_and_cursor_moves_are_removed():
    assert uncoloured("\x1b[1;31mred\x1b[m \x1b[38:5:2mgreen\x1b[0m\x1b[2K\x1b[?25l [1m") == "red green [1m"


def test_what_could_drive_a_terminal_or_reorder_a_diff_is_spelled_out():
    assert escaped("a\x1b[2J\u202eb\rc\r\nd\té") == "a\\x1b[2J\\u202eb\\rc\r\nd\té"


def test_a_name_with_a_line_break_stays_on_one_line():
    assert escaped_line("a\nb\té") == "a\\nb\\té"


def test_a_title_keeps_only_what_prints():
    assert printable_line(" \x1b[31mFix\x1b[0m\n\tthe\x00 \u202ecart ") == "Fix the cart"
