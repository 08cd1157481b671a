"""A brain that is armed with a scripted runner."""

import sys

from tests.support.runners import arm

FIXER = """\
import sys
assert "failing test first" in sys.stdin.read()
open("tests/test_prices.py", "w").write("from shop.prices import discount\\nassert discount(5, 120) == 0\\n")
open("shop/prices.py", "w").write("def discount(price, percent):\\n    return max(0, price - price * percent / 100)\\n")
"""


def arm_fixer(remit, owner, folder):
    """Arm `shop` with a real gate, and a runner that mends the discount, test first."""
    remit("brain", "set", "--gate", f'for t in tests/test_*.py; do PYTHONPATH=. {sys.executable} "$t" || exit 1; done')
    (folder / "fixer.py").write_text(FIXER)
    (folder / "fixer.toml").write_text(f'name = "fixer"\ncommand = ["{sys.executable}", "{{spec_dir}}/fixer.py"]\n')
    remit("runner", "add", folder / "fixer.toml")
    arm(owner, "fixer")
