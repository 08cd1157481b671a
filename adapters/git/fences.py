"""A packet's fences, as they apply inside one repository of a worktree."""

from itertools import takewhile

from remit.domain.paths import covering, is_glob
from remit.domain.values import Value

# Running the tests of a fenced folder must not be a breach, so these count only where a fence names them.
_BY_PRODUCT_FOLDERS = frozenset(
    {
        *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".venv", "venv"),
        *("node_modules", ".cache", ".next", ".turbo", ".gradle", "coverage", "htmlcov"),
        *("build", "_build", "dist", "obj", "out", "target"),
    }
)
_BY_PRODUCT_ENDINGS = (".pyc", ".o", ".class", ".log", ".swp", ".tsbuildinfo", ".egg-info", ".coverage", ".DS_Store")


class Fences(Value, frozen=True):
    """Its methods take paths from the repository's own root. A folder ends in a slash."""

    patterns: tuple[str, ...]
    prefix: str = ""
    """Where a nested repository lies in the worktree, with a closing slash."""

    def inside(self, repository: str) -> "Fences":
        return Fences(self.patterns, f"{self.prefix}{repository}/")

    def cover(self, path: str) -> bool:
        return covering(self.patterns, self.prefix + path) is not None

    def guard(self, path: str) -> bool:
        """Whether an ignored path is fenced. A by-product is so only by a fence that names it."""
        patterns, parts = self.patterns, (self.prefix + path).rstrip("/").split("/")
        for depth, part in reversed(list(enumerate(parts))):
            if is_by_product(part):
                above = "/".join(parts[:depth])
                patterns = tuple(each for each in patterns if not covering([each], f"{above}/any".lstrip("/")))
                break
        return covering(patterns, self.prefix + path) is not None

    def name_inside(self, folder: str) -> bool:
        """Whether a fence spells out the way into a folder."""
        return any(pattern.startswith(self.prefix + folder) for pattern in self.patterns)

    def could_match_inside(self, folder: str) -> bool:
        """Whether a glob could match a path in a folder, as far as its opening words tell."""
        way = (self.prefix + folder).split("/")[:-1]
        for pattern in filter(is_glob, self.patterns):
            parts = pattern.strip("/").split("/")
            spelled = takewhile(lambda part: not is_glob(part), parts)
            if all(mine == theirs for mine, theirs in zip(spelled, way, strict=False)):
                return True
        return False

    def reach(self, folder: str) -> bool:
        return self.cover(folder) or self.name_inside(folder) or self.could_match_inside(folder)


def is_by_product(name: str) -> bool:
    return name in _BY_PRODUCT_FOLDERS or name.endswith(_BY_PRODUCT_ENDINGS)
