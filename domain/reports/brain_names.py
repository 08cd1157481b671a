"""Which brains a report's `repo` can mean."""

import posixpath
import re
from collections.abc import Sequence

from remit.domain.brains.origins import normal_origin
from remit.domain.brains.state import Brain


def without_remark(repo: str) -> str:
    """Drop a closing remark: `shop` for `shop (worktree fix-cart)`."""
    return re.sub(r"\([^()]*\)$", "", repo.strip()).strip() or repo.strip()


def is_path(repo: str) -> bool:
    return repo.startswith(("/", "~"))


def named(brains: Sequence[Brain], repo: str) -> list[Brain]:
    """Find the brains that `repo` names: by id, name or folder, in any case; failing that, by the end of their origin.

    `shop` fits both `shop` and `shop-2`, since the author knew only the folder.
    """
    wanted, brains = repo.rstrip("/").casefold(), [brain for brain in brains if not brain.rejoined]
    if found := [brain for brain in brains if wanted in _names(brain)]:
        return found
    tail = normal_origin(wanted) if ":" in wanted else wanted.removesuffix(".git")
    return [brain for brain in brains if brain.origin and f"/{brain.origin.casefold()}".endswith(f"/{tail}")]


def _names(brain: Brain) -> set[str]:
    folders = (posixpath.basename(clone.root) for clone in brain.clones)
    return {name.casefold() for name in (brain.brain_id, brain.name, *folders)}
