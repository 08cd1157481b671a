"""The demo's plan, and its runner. That stands in for a coding agent, and knows the code for each of three tasks."""

import json
import sys
from typing import NamedTuple

from remit.domain.delegation.packet import packet_id_in

PLAN = """\
title = "Readable palettes"

[[task]]
key = "parse"
title = "Read a CSS color"
paths = ["toolbox/colorsys.py"]

[[task]]
key = "luma"
title = "Measure how bright a color is"
paths = ["toolbox/colorsys.py"]

[[task]]
key = "palette"
title = "Choose black or white text for a background"
paths = ["tests/test_palette.py", "toolbox/palette.py"]
after = ["parse", "luma"]
"""


class Solution(NamedTuple):
    additions: dict[str, str]
    finding: str


_PALETTE_TESTS = """\
import unittest

from toolbox.palette import text_on


class Text(unittest.TestCase):
    def test_text_stands_out(self):
        self.assertEqual([text_on("#ffff00"), text_on("#000080")], ["#000000", "#ffffff"])
"""
_PALETTE = """\
from toolbox.colorsys import hex_to_rgb, luma


def text_on(background):
    return "#000000" if luma(*hex_to_rgb(background)) > 0.5 else "#ffffff"
"""
_PARSE = "\n\ndef hex_to_rgb(css):\n    return tuple(part / 255 for part in bytes.fromhex(css[1:]))\n"
_LUMA = "\n\ndef luma(r, g, b):\n    return rgb_to_yiq(r, g, b)[0]\n"
SOLUTIONS = {
    "Read a CSS": Solution({"toolbox/colorsys.py": _PARSE}, "hex_to_rgb gives parts from 0 to 1, as colorsys does."),
    "Measure how": Solution({"toolbox/colorsys.py": _LUMA}, "luma is the Y of YIQ, from 0 to 1."),
    "Choose black": Solution(
        {"toolbox/palette.py": _PALETTE, "tests/test_palette.py": _PALETTE_TESTS}, "Text turns black above half."
    ),
}


def main() -> None:
    prompt = sys.stdin.read()
    # Its own task comes first in the prompt, and then those that it builds on.
    solution = SOLUTIONS[min((words for words in SOLUTIONS if words in prompt), key=prompt.index)]
    for path, text in solution.additions.items():
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)
    report = f"[remit {packet_id_in(prompt)}]\nOUTCOME: success\nDEVIATIONS: none\nFINDINGS:\n- {solution.finding}"
    print(json.dumps({"status": "success", "output": report, "cost_usd": 0, "turns": 1}))


if __name__ == "__main__":
    main()
