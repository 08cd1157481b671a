"""The forms in which a secret is found, and the text around it that stays."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from remit.adapters.store.traces import HomeTraces
from remit.domain.events import Event
from remit.domain.limits import clip
from remit.domain.log.blanking import Blanking
from remit.domain.log.occurrences import MAX_LISTED, Occurrence, Occurrences
from remit.domain.log.secret import MAX_BYTES, Secret
from remit.domain.refusals import Refusal

KEY = "Zq7Xv9Kw2Jp4_Ty6Hn8"


class Said(Event, frozen=True):
    task: str = ""
    command: str = ""
    output_tail: str = ""
    honest_gaps: tuple[str, ...] = ()
    prompt_markdown: str = ""


def blanked(secret, **fields):
    return Blanking(Secret(secret), Said(at="", **fields)).result()


@pytest.mark.parametrize(
    ("secret", "text", "left"),
    [
        (KEY, f"a{KEY}b {KEY.upper()}", "a[erased]b [erased]"),
        (f" {KEY}\r\n", f"use {KEY}.", "use [erased]."),
        ("correct horse", "Correct\n  horse battery", "[erased] battery"),
        ('pass"wörd\\1', json.dumps('x pass"wörd\\1'), '"x [erased]"'),
        ("a.c(d)*+?", "abc(d) a.c(d)*+?", "abc(d) [erased]"),
        ("ПАРОЛЬ-42", "мой пароль-42", "мой [erased]"),
        (f"{KEY}\n{KEY[::-1]}", f"1: {KEY}\n2: {KEY[::-1]}", "1: [erased]\n2: [erased]"),
        (KEY, f"“use {KEY[:9]}…” and …{KEY[-7:]} too", "“use [erased]…” and …[erased] too"),
        (KEY, f"\x1b[1m{KEY[:3]}\x1b[0m{KEY[3:]} failed", "\x1b[1m[erased] failed"),
        (f"{KEY[:3]}\x1b[0m{KEY[3:]}", f"use {KEY}", "use [erased]"),
        (KEY, f"'{KEY[:5]}[9 chars]{KEY[-5:]}' has {KEY[4:15]}", "'[erased][9 chars][erased]' has [erased]"),
        ("p@ss/w0rd!x", "db://a:p%40ss%2Fw0rd%21x@h", "db://a:[erased]@h"),
        (f"PW={KEY} make test integration", "Run make test integration", "Run make test integration"),
        ("password-1234", "password rules, -1234 and pass…", "password rules, -1234 and pass…"),
    ],
)
def test_a_secret_is_found_in_each_form_and_nothing_else_is(secret, text, left):
    assert blanked(secret, task=text).task == left


@pytest.mark.parametrize("typed", ["'Zq7'\"Xv9\"K'w2'", "Zq7\\Xv9K\\w2", "Zq7X\\\nv9K''w2"])
def test_a_secret_that_a_shells_quoting_splits_is_erased_from_a_command(typed):
    secret, event = Secret("Zq7Xv9Kw2"), Said(at="", command=f"login {typed} && make")
    assert secret.may_be_in(event.command)
    assert Blanking(secret, event).result().command.replace("'", "") == "login [erased] && make"


def test_only_a_tail_is_taken_to_start_in_the_middle_of_a_secret():
    said = blanked("my-own-password", task="password reset", output_tail="password reset")
    assert (said.task, said.output_tail) == ("password reset", "[erased] reset")


def test_the_words_that_a_packet_quotes_of_its_task_go_with_it():
    gap = "No file has: zq7xv9kw2jp4, rotate."
    said = blanked(KEY, task=f"Rotate {KEY}", honest_gaps=(gap,), prompt_markdown=f"- {gap}")
    assert (said.honest_gaps, said.prompt_markdown) == (
        ("No file has: [erased], rotate.",),
        "- No file has: [erased], rotate.",
    )
    assert blanked(KEY, task="Another task", honest_gaps=(gap,)).honest_gaps == (gap,)


@pytest.mark.parametrize("task", ["Round with myHx7!kQ2#mV9$pL4% in the cart", "Round with my[erased] in the cart"])
def test_short_pieces_go_too_even_those_that_an_earlier_erasure_left(task):
    gap = "Named in the task, but found nowhere: kQ2, cartTotal, mV9, pL…."
    said = blanked("Hx7!kQ2#mV9$pL4%", task=task, honest_gaps=(gap,), prompt_markdown=f"In mV9.py\n- {gap}")
    left = "Named in the task, but found nowhere: [erased], cartTotal, [erased], [erased]…."
    assert (said.honest_gaps, said.prompt_markdown) == ((left,), f"In mV9.py\n- {left}")


def test_places_are_counted_as_they_are_listed():
    places = Occurrences()
    for position in range(1, MAX_LISTED + 4):
        places.add("presence.beat", "theme", f"a\nuse {KEY} now\nb", [(6, 6 + len(KEY))], position)
        places.add("mission.opened", "title", f"{KEY}{position}", [(0, len(KEY))], position)
    assert places.listed[0] == Occurrence("presence.beat", "theme", "use ", KEY, " now", 1, MAX_LISTED + 3)
    assert (len(places.listed), places.unlisted, places.count) == (MAX_LISTED, 4, 2 * (MAX_LISTED + 3))


@given(st.text('xyXY_- \n"\\é界', min_size=6, max_size=30).map("q{}z".format), st.integers(3, 60))
def test_however_it_was_clipped_no_six_characters_of_its_start_remain(text, size):
    line = " ".join(text.split())
    if len(line) >= 6:
        secret, title = Secret(text), clip(f"Use {text} here", size)
        assert line[:6] not in blanked(text, task=title).task
        assert line[:6] not in title or secret.may_be_in(title)


def test_a_text_must_be_within_the_limits():
    assert blanked("k" * MAX_BYTES, task="k" * MAX_BYTES).task == blanked("123456", task="123456").task == "[erased]"
    for text, code in (("12345", "invalid_input"), (" " * 9, "invalid_input"), ("k" * 10**7, "too_large")):
        with pytest.raises(Refusal) as refused:
            Secret(text)
        assert refused.value.code == code


def test_a_log_that_was_rotated_inside_the_secret_is_cleared_and_the_owners_files_are_left(tmp_path):
    files = {"logs/a.log.1": b"\xff\xc3\xa9 " + KEY[:9].encode(), "logs/a.log": f"{KEY[9:]}\n".encode()}
    (tmp_path / "logs").mkdir()
    for name, data in (files | {"backup.jsonl": KEY.encode()}).items():
        (tmp_path / name).write_bytes(data)
    assert HomeTraces(tmp_path).blank(Secret(KEY), bool) == sorted(files)
    assert [(tmp_path / name).read_bytes() for name in files] == [b"\xff\xc3\xa9 " + b"*" * 9, b"*" * 10 + b"\n"]
    assert (tmp_path / "backup.jsonl").read_text() == KEY
