"""The demo's repository: modules of Python's own standard library, with one bug put in."""

import sysconfig
from pathlib import Path

from remit.domain.refusals import Code, Refusal

NAME = "toolbox"
MODULES = (
    *("base64", "bisect", "calendar", "colorsys", "csv", "difflib", "fnmatch", "fractions"),
    *("graphlib", "heapq", "pprint", "sched", "shlex", "statistics", "string", "textwrap"),
)
SOUND = "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"
BROKEN = "year % 4 == 0 and year % 100 != 0"

_CALENDAR_TESTS = """\
import unittest

from toolbox import calendar


class LeapYears(unittest.TestCase):
    def test_every_fourth_year_is_a_leap_year(self):
        self.assertEqual([calendar.isleap(year) for year in (2023, 2024)], [False, True])

    def test_a_century_is_not(self):
        self.assertEqual(calendar.monthrange(1900, 2)[1], 28)
"""
_COLOR_TESTS = """\
import unittest

from toolbox import colorsys


class Colors(unittest.TestCase):
    def test_red_has_hue_zero(self):
        self.assertEqual(colorsys.rgb_to_hsv(1, 0, 0), (0, 1, 1))
"""
HEX_FUNCTION = '''

def rgb_to_hex(r, g, b):
    """A color as it is written in CSS, such as #ff8000."""
    return "#" + "".join(f"{round(255 * part):02x}" for part in (r, g, b))
'''
HEX_TEST = """
    def test_orange_in_hex(self):
        self.assertEqual(colorsys.rgb_to_hex(1, 0.5, 0), "#ff8000")
"""


def files() -> dict[str, str]:
    library = Path(sysconfig.get_path("stdlib"))
    sources = (library / f"{name}.py" for name in MODULES)
    copied = {f"{NAME}/{source.name}": source.read_text(encoding="utf-8") for source in sources if source.exists()}
    calendar = copied.get(f"{NAME}/calendar.py", "")
    if SOUND not in calendar or f"{NAME}/colorsys.py" not in copied:
        message = "The demo copies the standard library's calendar.py and colorsys.py, and this Python's are unusual."
        raise Refusal(Code.CHECK_FAILED, message, "Run it with another build of Python.", library=str(library))
    return copied | {
        ".gitignore": "__pycache__/\n",
        f"{NAME}/__init__.py": "",
        f"{NAME}/calendar.py": calendar.replace(SOUND, BROKEN),
        "tests/__init__.py": "",
        "tests/test_calendar.py": _CALENDAR_TESTS,
        "tests/test_colorsys.py": _COLOR_TESTS,
    }
