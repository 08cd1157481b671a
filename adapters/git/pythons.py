"""A Python environment for one worktree, laid over the owner's.

It sees the owner's packages, takes the project's code from the worktree, and keeps what is installed into it.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from remit.domain.packages.python import MANIFESTS

# Run by the owner's interpreter, which may be older than Remit's.
_MAKE = """
import json, site, sys, sysconfig, venv
venv.create(sys.argv[1], symlinks=True)
shared = sys.prefix == sys.base_prefix
print(json.dumps([
    [site.getusersitepackages()] * shared + site.getsitepackages(),
    [site.getuserbase() + "/bin"] * shared + [sysconfig.get_path("scripts")],
    sys.executable,
]))
"""
PYTHON_SCRIPT = re.compile(rb"#!(?:/bin/sh\n'''exec' ['\"]?)?(/[^\n]*?)/python[\d.]*\b[^\n]*\n(?:' '''\n)?")
_MAX_SHEBANG = 127
_NO_BYTECODE = "import sys; sys.dont_write_bytecode = True"  # It would be written among the owner's packages.


def import_roots(worktree: Path) -> list[Path]:
    """Where an installable project keeps its packages, unless putting that first would hide the standard library."""
    if not any((worktree / name).exists() for name in MANIFESTS):
        return []
    source = worktree / "src"
    roots = [source, worktree] if source.is_dir() and not (source / "__init__.py").exists() else [worktree]
    return [root for root in roots if not _modules(root) & sys.stdlib_module_names]


def lay_over(python: str, overlay: Path, worktree: Path, checkouts: Sequence[str], environment: dict[str, str]) -> bool:
    """Make `overlay`, in which whatever pointed into one of `checkouts` points into `worktree`."""
    made = subprocess.run(
        [python, "-IB", "-c", _MAKE, overlay], cwd=worktree, env=environment, capture_output=True, check=False
    )
    if made.returncode:
        return False
    sites, scripts, executable = json.loads(made.stdout.splitlines()[-1])
    own_site = next(overlay.glob("lib/*/site-packages"))
    _link_packages([Path(site) for site in sites if Path(site).is_dir()], own_site, worktree, checkouts)
    for folder in map(Path, scripts):
        _link_scripts(folder, Path(executable).parent, overlay / "bin")
    add_pip(overlay, environment.get("PATH"))
    return True


def add_pip(environment: Path, search_path: str | None) -> None:
    """Give an environment a `pip` if it has none, since the next on the PATH would install into its own Python."""
    for name in ("pip", "pip3"):
        if not (environment / "bin" / name).exists() and (pip := shutil.which(name, path=search_path)):
            line = shlex.join([pip, "--python", str(environment / "bin/python")])
            _write_program(environment / "bin" / name, f'#!/bin/sh\nexec {line} "$@"\n'.encode())


def launcher(programs: Path) -> bytes:
    """The start of a script that the Python in `programs` runs. A shebang takes no space, and no long path."""
    python = str(programs / "python")
    if shlex.quote(python) == python and len(python) + 3 <= _MAX_SHEBANG:
        return f"#!{python}\n".encode()
    return f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''\n".encode()


def _modules(folder: Path) -> set[str]:
    return {file.stem for file in folder.glob("*.py")} | {file.parent.name for file in folder.glob("*/__init__.py")}


def _link_packages(sites: list[Path], own_site: Path, worktree: Path, checkouts: Sequence[str]) -> None:
    """Link the installed packages, and redirect editable ones: a path in a `.pth` file, or a module that it imports."""
    roots = "|".join(map(re.escape, sorted(checkouts, key=len, reverse=True)))
    inside = re.compile(rf"(?:{roots})(?=[/'\"]|$)(?!/\.?venv/)", re.M)

    def redirected(text: str) -> str:
        return inside.sub(lambda _: str(worktree), text)

    paths, imports = list(map(str, import_roots(worktree))), []
    for site in sites:
        paths.append(str(site))
        for file in sorted(site.glob("*.pth")):
            for line in redirected(file.read_text("utf-8-sig", "replace")).splitlines():
                if line.startswith(("import ", "import\t")):
                    imports.append(line)
                elif line.strip() and not line.startswith("#"):
                    paths.append(str(site / line.rstrip()))
        for finder in site.glob("_*editable*.py"):
            if not (own_site / finder.name).exists():
                (own_site / finder.name).write_text(redirected(finder.read_text("utf-8", "replace")), "utf-8")
    paths.sort(key=lambda path: not Path(path).is_relative_to(worktree))
    (own_site / "remit.pth").write_text("\n".join([_NO_BYTECODE, *paths, *imports, ""]), "utf-8")


def _link_scripts(folder: Path, interpreters: Path, own: Path) -> None:
    """Copy scripts such as `pytest` with the overlay's interpreter, since their own would leave the overlay."""
    in_environment = (folder.parent / "pyvenv.cfg").exists()
    for script in folder.glob("*"):
        if (own / script.name).exists() or not script.is_file():
            continue
        try:
            with script.open("rb") as file:
                found = PYTHON_SCRIPT.match(file.read(1024))
        except PermissionError:
            continue
        if found and Path(found[1].decode(errors="replace")).resolve() in (interpreters.resolve(), folder.resolve()):
            _write_program(own / script.name, launcher(own) + script.read_bytes()[found.end() :])
        elif in_environment:
            (own / script.name).symlink_to(script)


def _write_program(file: Path, text: bytes) -> None:
    file.write_bytes(text)
    file.chmod(0o755)
