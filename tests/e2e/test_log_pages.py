"""The move to PostgreSQL in docs/log.md, and the verifier in docs/log-format.md, are run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

from remit.service.owner.erasure import erase, preview
from tests.support.chains import a_days_work
from tests.support.command import PROGRAM
from tests.support.owner import Owner

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))


def shell(script, cwd, **variables):
    environment = os.environ | variables | {"PATH": f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["sh", "-ec", script], cwd=cwd, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_page_moves_a_log_to_postgresql_with_its_head(postgres, remit, repo):
    local = remit.with_env(REMIT_DATABASE_URL="")
    a_days_work(local)
    head = local("log", "head")
    shell(re.sub(r"postgresql://\S+", postgres.url, blocks("log.md", "sh")), repo.root, REMIT_DATABASE_URL="")
    assert remit("log", "head") == head


def test_the_sample_verifier_agrees_with_remit(remit, app):
    def verdict(export):
        program = [sys.executable, "-I", "-S", "-c", blocks("log-format.md", "python")]
        done = subprocess.run(program, input=export.encode(), capture_output=True)
        return (done.stdout + done.stderr).decode()

    a_days_work(remit)
    erase(app, "floats", preview(app, "floats").subject, Owner(app).stamp())
    export = remit.text("log", "export")
    assert verdict(export) == remit.text("log", "head")
    for forged in (export.replace("[erased]", "whole"), export.replace("Round discounts", "Drop discounts")):
        position = remit.refused("log", "verify", "--file", "-", stdin=forged)["evidence"]["position"]
        assert verdict(forged) == f"broken at {position}\n"
