"""Secrets are planted wherever text comes in, the whole loop runs, and none of them is kept."""

import subprocess
import sys

from tests.support.owner import Owner
from tests.support.reports import add
from tests.support.runners import FAULT, GATE, MEND, arm, eventually, repo, runners, says

__all__ = ["repo", "runners"]

# The first five have no shape, and are known only by their values.
PLANTED = {
    name: "".join(pieces)
    for name, pieces in {
        "AWS_SECRET_ACCESS_KEY": ("q7Lr2Vx9Tb", "/K4mWz8Hn+", "C3dYf6PsJ1", "gR5kXe0BuN"),
        "DB_PASSWORD": ("Hx7!kQ2#", "mV9$pL4%"),
        "url": ("Wn5tRb8y", "Gc2vZk6j"),
        "included": ("Jd4sYh7f", "Np3xQw9m"),
        "nested": ("Bg2kWy8c", "Hm6zRt3v"),
        "task": ("Ub6eKz1r", "Fm8cTy4d"),
        "report": ("Pv3gXa9n", "Ls5hDq2w", "Ek7jMz4c", "Ry1tBo6f", "Ui8x"),
        "gate": ("Zc9mHs2k", "Vf6pAe3y"),
        "answer": ("Tq8wLn4b", "Xr1dGj5s", "Ko7zCv2h"),
    }.items()
}
INCLUDED = ".env\nlib/local.ini\n"
FAILING_TEST = """
import os, unittest

class Environment(unittest.TestCase):
    def test_has_it(self):
        self.assertIn("MISSING", os.environ)

    def test_is_short(self):
        self.assertEqual("x" * 70 + os.environ["AWS_SECRET_ACCESS_KEY"] + "y" * 70, "x" * 70)

    def test_reads_its_settings(self):
        self.fail(open(".env").read().partition("=")[2] + os.environ["DATABASE_URL"].split(":")[2])
"""


def test_no_planted_secret_is_in_the_home_or_an_export(app, remit, repo, runners, home, tmp_path, monkeypatch):
    variables = {name: PLANTED[name] for name in ("AWS_SECRET_ACCESS_KEY", "DB_PASSWORD")}
    variables["DATABASE_URL"] = f"postgres://shop:{PLANTED['url']}@db/shop"
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    owner = Owner(app)
    repo.commit("Configure", {".gitignore": INCLUDED, ".worktreeinclude": INCLUDED, "check.py": FAILING_TEST})
    repo.write({".env": f"MAIL_PASSWORD={PLANTED['included']}\n", ".env.local": f"MAIL={PLANTED['included']}\n"})
    repo.write({"lib/local.ini": f"password={PLANTED['nested']}\n"})
    (tmp_path / "header").write_text(f"X-Api-Key: \x1b[1m{PLANTED['gate'][:5]}\x1b[0m{PLANTED['gate'][5:]}\n")
    noisy = f"cat {tmp_path}/header; {sys.executable} -B -m unittest check"
    remit("brain", "set", "--gate", f"{noisy}; {GATE}", *(f"--env={name}" for name in variables))
    owner.ratify()

    task = f"Mend {FAULT}. Log in with {PLANTED['DB_PASSWORD']} or password={PLANTED['task']}"
    delegation_id = remit("delegate", task)["delegation_id"]
    finding = f"The bucket takes {PLANTED['AWS_SECRET_ACCESS_KEY']}"
    graded = remit("debrief", delegation_id, "--outcome=success", "--verify", noisy, "--finding", finding)
    assert "'DB_PASSWORD': '[masked]'" in str(graded) + remit.text("log", "export")

    (tmp_path / "answer").write_text(subprocess.getoutput(says(f"Mended, with sk-{PLANTED['answer']}", 0.1)))
    runners.add("fixer", f"env >&2; cut -d= -f2 .env lib/local.ini >&2; {MEND}; cat {tmp_path}/answer", output="json")
    arm(owner, "fixer")
    add(remit, FAULT, "--snippet", f"git push https://ghp_{PLANTED['report']}@example.com/shop")
    (charter,) = remit("sweep")["charters"]
    eventually(lambda: remit("mission", "show", charter["mission_id"])["phase"] in ("merge_wait", "failed"))
    owner.land(charter["mission_id"])

    (home / "export.jsonl").write_text(remit.text("log", "export"))
    assert "Mended, with [masked]" in (home / "export.jsonl").read_text()
    assert "DB_PASSWORD=[masked]" in remit.text("mission", "logs", charter["mission_id"])
    pieces = [secret[at : at + 7] for secret in PLANTED.values() for at in range(len(secret) - 6)]
    found = subprocess.run(["grep", "-raioF", "-f", "-", home], input="\n".join(pieces), capture_output=True, text=True)
    assert (found.stdout, found.returncode) == ("", 1)
