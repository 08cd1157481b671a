"""The demo's runner. It stands in for a coding agent, and makes the one fix that it knows, test first."""

import json
import subprocess
import sys
from pathlib import Path

from remit.adapters.demo.project import BROKEN, NAME, SOUND
from remit.domain.delegation.packet import packet_id_in

TEST = """
    def test_every_fourth_century_is(self):
        self.assertEqual(calendar.monthrange(2000, 2)[1], 29)
"""


def tests_pass() -> bool:
    return subprocess.run([sys.executable, "-B", "-m", "unittest"], check=False).returncode == 0


def main() -> None:
    packet_id = packet_id_in(sys.stdin.read())
    with open("tests/test_calendar.py", "a", encoding="utf-8") as tests:
        tests.write(TEST)
    failed_first = not tests_pass()
    source = Path(NAME, "calendar.py")
    source.write_text(source.read_text(encoding="utf-8").replace(BROKEN, SOUND), encoding="utf-8")
    status = "success" if failed_first and tests_pass() else "failure"
    finding = "monthrange takes the length of February from isleap, which had lost the 400-year rule."
    report = f"[remit {packet_id}]\nOUTCOME: {status}\nDEVIATIONS: none\nFINDINGS:\n- {finding}"
    print(json.dumps({"status": status, "output": report, "cost_usd": 0, "turns": 1}))


if __name__ == "__main__":
    main()
