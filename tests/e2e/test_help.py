"""`remit --help`."""

import subprocess
import sys

from remit.adapters.cli.root import COMMANDS, remit, summary_of


def test_each_summary_is_the_first_paragraph_of_the_commands_own_help():
    own = {name: remit.get_command(None, name).help.partition("\n\n")[0] for name in COMMANDS}
    assert {name: summary_of(name) for name in COMMANDS} == own


def test_help_leads_with_every_day_and_imports_no_command():
    code = "import sys, remit.adapters.cli.root as r; r.remit(['-h'], standalone_mode=False); print(*sys.modules)"
    shown = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True, check=True).stdout
    assert shown.split("\n\n")[4].startswith("Every day:\n  hall ")
    assert not {f"remit.adapters.cli.{module}" for module in COMMANDS.values()} & set(shown.split())
