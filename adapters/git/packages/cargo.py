"""A folder for cargo's output that keeps the compiled dependencies from one worktree to the next.

Cargo tells a changed file by its date, and takes two worktrees' packages for the same. So one worktree has a folder at
a time, and only one that was checked out after the last was done with it.
"""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from posixpath import basename, dirname, join

from remit.adapters.git.folders import remove
from remit.adapters.git.included import ignored, is_vacant
from remit.adapters.git.packages.site import Site, read
from remit.adapters.git.spares import FREE, lend, spares_of


def prepare(site: Site) -> None:
    manifests = [path for path in site.tracked if basename(path) == "Cargo.toml"]
    if not manifests:
        return
    site.copy_ignored(join(dirname(path), "Cargo.lock") for path in manifests)
    output = _take_folder(site)
    texts = "\n".join(read(site.worktree / path) or "" for path in manifests)
    _forget(output, set(re.findall(r"""^\s*name\s*=\s*["']([\w-]+)""", texts, re.M)))
    site.variables |= {"CARGO_TARGET_DIR": str(output), "CARGO_BUILD_BUILD_DIR": str(output)}
    if "Cargo.toml" in manifests and is_vacant(site.worktree, "target") and ignored(site.worktree, ["target/debug"]):
        site.place(["target"])
        (site.worktree / "target").mkdir()
        for profile in ("debug", "release"):  # For scripts that run `target/debug/NAME`.
            (site.worktree / "target" / profile).symlink_to(output / profile)


def _take_folder(site: Site) -> Path:
    """Take a free folder by taking its token. The folder stays where it is, since build scripts record its path."""
    place = site.worktree.parent
    spares, token = spares_of(place, site.owners / "target"), place / "cargo"
    checked_out_at = (site.worktree / ".git").stat().st_mtime_ns
    for free in spares.glob(f"*{FREE}"):
        with suppress(OSError):
            if free.stat().st_mtime_ns < checked_out_at:
                free.rename(token)
                # It may have been taken, used and freed again since it was looked at.
                if token.stat().st_mtime_ns < checked_out_at:
                    os.utime(output := free.with_suffix(""))
                    break
                token.rename(free)
    else:
        output = Path(tempfile.mkdtemp(dir=spares))
        token.mkdir(exist_ok=True)
    lend(place, token, output.with_suffix(FREE))
    return output


def _forget(output: Path, packages: set[str]) -> None:
    """Delete the programs and generated files of the project's own packages, which this tree may no longer make."""
    remove(output / "tmp")  # Tests keep their own files there.
    for profile in (cache.parent for pattern in ("*", "*/*") for cache in output.glob(f"{pattern}/.fingerprint")):
        built = (path for part in (".fingerprint", "build") for path in profile.glob(f"{part}/*"))
        programs = (path for path in (*profile.iterdir(), *profile.glob("examples/*")) if path.is_file())
        for path in (*(path for path in built if path.name.rpartition("-")[0] in packages), *programs):
            remove(path)
