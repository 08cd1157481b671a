"""What is read from a bug report's examples and traces."""

import pytest

from remit.domain.ranking.examples import prose_and_pasted, written_as_code
from remit.domain.ranking.frames import frames_in

TRACES = {
    "python": '  File "/a/outer.py", line 3, in run\n    go()\n  File "/a/cart.py", line 12, in total\n    x\nOSError',
    "ipython": "File ~/a/outer.py:3, in run(x)\n----> 3 go()\n\nFile ~/a/cart.py:12, in Cart.total(self)\n",
    "pytest": "a/outer.py:3: in run\n    go()\na/cart.py:12: in total\n    x\nE   OSError",
    "node": "TypeError\n    at Cart.total (/a/cart.js:12:5)\n    at run (/a/outer.js:3:1)",
    "java": "Oops\n\tat a.Cart.total(cart.java:12)\n\tat a.Outer.run(outer.java:3)",
    "csharp": "Oops\n   at A.Cart.total() in /a/cart.cs:line 12\n   at A.Outer.run() in /a/outer.cs:line 3",
    "go": "panic\n\na.(*Cart).total(0x1)\n\t/a/cart.go:12 +0x1d\na.run()\n\t/a/outer.go:3 +0x2",
    "rust": "   0: a::Cart::total\n             at ./a/cart.rs:12:5\n   1: a::run\n             at ./a/outer.rs:3:1",
    "ruby": "Oops\n\tfrom /a/cart.rb:12:in `total'\n\tfrom /a/outer.rb:3:in 'Outer#run'",
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("runtime", TRACES)
def test_a_traces_frames_are_read_innermost_first(runtime, ending):
    frames = frames_in(f"It crashes in cart.py\n{TRACES[runtime]}".replace("\n", ending))
    found = [(each.path.split("/")[-1].split(".")[0], each.line, each.words & {"total", "run"}) for each in frames]
    assert found == [("cart", 12, {"total"}), ("outer", 3, {"run"})]


@pytest.mark.parametrize(
    "text", ["Move what is in cart.py in total", "cart.py in particular is slow", "See cart.py:12"]
)
def test_a_sentence_about_a_file_is_no_frame(text):
    assert frames_in(text) == []


def test_examples_outputs_and_versions_are_told_from_prose():
    pasted = ["total is it", ">>> cart", "    indented", "cart = Cart(3)", "numpy: 1.26.4"]
    prose = ["The `total()` is 0.1 off", "- round prices", "```total``` fails"]
    text = "\n".join((prose[0], "```py", pasted[0], "```", "", *pasted[1:], *prose[1:]))
    assert prose_and_pasted(text) == (prose, pasted)


def test_a_plain_word_is_code_if_it_is_called_or_quoted_or_follows_a_dot():
    text = "The `cart` fails. Then total(3) and order.items give MAX_SIZE, not zero."
    assert written_as_code(text) == {"cart", "total", "items", "MAX_SIZE"}
