"""docs/library.md is run as it is written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from remit import domain, projections

PAGE = (Path(__file__).parents[2] / "docs/library.md").read_text()
HEAVY = ("click", "eventsourcing", "remit.adapters", "remit.service", "sqlite3", "subprocess")


def test_the_library_page_prints_what_it_says_without_a_database_or_an_adapter(remit, repo, tmp_path):
    remit("delegate", "Round the discount", "--path", "shop/prices.py", "--fence", "billing")
    repo.write({"shop/prices.py": "changed\n"})
    remit("debrief", "--outcome", "success")
    repo.write({"billing/rounding.py": "CENTS = 2\n"})
    repo.git("add", "-A")
    (tmp_path / "change.diff").write_text(repo.git("diff", "--cached"))
    (tmp_path / "log.jsonl").write_text(remit.text("log", "export"))

    program = "".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
    program += f"import sys\nassert not sys.modules.keys() & {set(HEAVY)}"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", "".join(re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)))


@pytest.mark.parametrize("package", [domain, projections])
def test_every_exported_name_loads_and_is_described(package):
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__
    others = [name for name in package.__all__ if not hasattr(getattr(package, name), "topic")]
    assert [name for name in others if f"`{name}" not in PAGE] == []
