"""Watching a real worktree as a delegation does."""

import time

from remit.adapters.git.changes import GitChanges
from remit.adapters.git.places import GitPlaces

CART, PRICES, INVOICE = "shop/cart.py", "shop/prices.py", "billing/invoice.py"


def watch(repo, fences=()):
    """Takes a baseline, and gives a function that tells what has happened since."""
    changes, places = GitChanges(repo.root.parent / "scratch"), GitPlaces("here")
    time.sleep(0.02)  # Files are dated by a coarse clock.
    baseline = changes.baseline(places.locate(repo.root), fences)
    time.sleep(0.02)

    def since(where=repo):
        found = changes.since(places.locate(where.root), baseline, fences, baseline.snapshot)
        return {change.path: change.status for change in found.changes}, found

    return since


def certain(result):
    charged, found = result
    assert found.doubts == ()
    return charged
