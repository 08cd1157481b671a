"""Law 2. An import contract lets only the Hall import the owner's use cases."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = ("adapters", "domain", "projections", "scheduler", "service")
CONTRACT = "Only the Hall imports the owner's use cases"


def verdict(sources):
    linter = [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"]
    environment = os.environ | {"PYTHONPATH": str(sources), "COLUMNS": "200"}
    said = subprocess.run(linter, env=environment, capture_output=True, text=True).stdout
    return said.partition(CONTRACT)[2].split()[0]


def test_the_contract_holds_and_a_planted_import_breaks_it(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / "remit" / folder, ignore=shutil.ignore_patterns("__pycache__"))
    assert verdict(tmp_path) == "KEPT"
    (tmp_path / "remit/adapters/mcp/planted.py").write_text("from remit.service.owner import landing\n")
    assert verdict(tmp_path) == "BROKEN"


def test_only_the_owners_use_cases_hold_the_port_that_moves_a_target():
    users = (file for folder in FOLDERS for file in (ROOT / folder).rglob("*.py") if "app.landings" in file.read_text())
    assert {file.parent.relative_to(ROOT).as_posix() for file in users} == {"service/owner"}
