"""A worktree's Python environment: a copy of the project's own, or else one laid over whichever Python is in use."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from posixpath import basename, dirname, join
from urllib.parse import unquote

from remit.adapters.git.packages.site import Site, read, rewrite
from remit.adapters.git.pythons import PYTHON_SCRIPT, add_pip, import_roots, launcher, lay_over
from remit.domain.packages.python import MANIFESTS, Installer, install_command, installer_of, normalized
from remit.domain.toolchains import VIRTUAL_ENVIRONMENTS

_NAMED_PROGRAM = re.compile(r"""(?:^|(?<=[\s'"=;&|(]))(/[^\s'";&|]*)/bin/""")
_NAME_AND_VERSION = re.compile(r"([\w.]+?)(?:-([^-+]+?)(?:[-+].*)?)?(?:\.(?:py|dist-info|egg-info|egg-link))?")
_SETTINGS = "pyvenv.cfg"
_PACKAGES = "lib/*/site-packages"
# Where an editable install says where its code is. Poetry's RECORD names by whole paths what an uninstall deletes.
_WITH_PATHS = ("*.pth", "*.egg-link", "_*editable*.py", "*.dist-info/direct_url.json", "*.dist-info/RECORD")


def prepare(site: Site, setup: str | None) -> tuple[str, str] | None:
    """Return the folder of the owner's programs that the commands name, and the one that stands in for it."""
    if not any(path.endswith(".py") for path in site.tracked):
        return None
    _import_first(site, site.worktree)
    # uv would hard-link files that the owner's packages share, and Poetry leave an environment for each worktree.
    site.variables |= {"UV_LINK_MODE": "copy", "POETRY_VIRTUALENVS_IN_PROJECT": "true"}
    prefixes = _NAMED_PROGRAM.findall(f"{site.command}\n{setup or ''}")
    named = next((Path(prefix) for prefix in prefixes if Path(prefix, _SETTINGS).exists()), None)
    own = _environment_in(site.owners) or (None if named else _poetrys(site))
    made = None
    if not setup:
        site.copy_ignored(_written_by_installs(site))
        for folder in sorted({dirname(path) for path in site.tracked if basename(path) in MANIFESTS} - {""}):
            if nested := _environment_in(site.owners / folder):
                _copy(site, folder, nested)
        if own and (not named or named.resolve() == own.resolve()):
            made = _copy(site, "", own)
        elif not named:
            made = _install_anew(site)
    if made:
        site.variables["VIRTUAL_ENV"] = str(made)
    elif not (made := _lay_over(site, named or own)):
        return None
    site.put_first_on_path(made / "bin")
    # A path that needs quoting cannot be put into a command that did not quote the one before.
    return (f"{named}/bin/", f"{made}/bin/") if named and re.fullmatch(r"[\w/.@+-]+", str(made)) else None


def _environment_in(folder: Path) -> Path | None:
    return next((folder / name for name in VIRTUAL_ENVIRONMENTS if (folder / name / _SETTINGS).is_file()), None)


def _poetrys(site: Site) -> Path | None:
    """Ask Poetry where it keeps the owner's environment."""
    if not ((site.owners / "poetry.lock").exists() and (poetry := _program(site, "poetry"))):
        return None
    unset = ("PYTHONPATH", "POETRY_VIRTUALENVS_IN_PROJECT")
    variables = {name: value for name, value in site.variables.items() if name not in unset}
    asked = [poetry, "env", "info", "--path", "--no-interaction"]
    said = subprocess.run(asked, cwd=site.owners, env=variables, capture_output=True, text=True, check=False).stdout
    return Path(said.strip()) if said.strip() and Path(said.strip(), _SETTINGS).is_file() else None


def _written_by_installs(site: Site) -> Iterator[str]:
    yield from ("uv.lock", "poetry.lock")
    yield from (join(dirname(path), "_version.py") for path in site.tracked if basename(path) == "__init__.py")


def _copy(site: Site, folder: str, source: Path) -> Path | None:
    """Copy an environment, point it at the worktree, and have installed into it what the worktree asks for anew."""
    if source.is_relative_to(site.owners):
        copy = site.worktree / (path := str(source.relative_to(site.owners)))
        if not site.copy_installed(path):
            return None
    else:
        site.copy_folder(source, copy := site.worktree.parent / "python")
    _point_at_worktree(site, source, copy)
    settings, (theirs, owners) = read(source / _SETTINGS) or "", site.readers(folder)
    installer = installer_of(theirs, settings)
    installed = _installed(source, settings)
    lock = site.owners / folder / f"{installer}.lock"
    installed_at = max((path.stat().st_mtime for path in source.glob(f"{_PACKAGES}/*.dist-info")), default=0)
    if not lock.exists() or lock.stat().st_mtime <= installed_at:  # Any other version is then the owner's choice.
        installed = dict.fromkeys(installed)
    if command := install_command(installer, site.tracked_in(folder), theirs, owners, installed):
        there = shlex.quote(str(copy))
        site.install(folder, f'(export VIRTUAL_ENV={there} PATH={there}/bin:"$PATH"; {command})')
    # `uv run` would build the project again, for which it may need the network. With options it may need more packages.
    if not re.search(r"\buv run +-", site.command):
        site.variables["UV_NO_SYNC"] = "1"
    if not folder and copy.name != ".venv":
        site.variables["UV_PROJECT_ENVIRONMENT"] = str(copy)
    return copy


def _point_at_worktree(site: Site, source: Path, copy: Path) -> None:
    pointers = (file for files in _WITH_PATHS for file in copy.glob(f"{_PACKAGES}/{files}"))
    site.redirect((*copy.glob("bin/*"), *pointers), (str(source), copy), (str(source.resolve()), copy))
    for script in (path for path in copy.glob("bin/*") if path.is_file() and path.resolve() == path):
        with script.open("rb") as file:
            found = PYTHON_SCRIPT.match(file.read(1024))
        if found:
            rewrite(script, launcher(copy / "bin") + script.read_bytes()[found.end() :])
    add_pip(copy, site.variables["PATH"])
    # A package of the project's own that was not installed editable is a copy of the owner's code.
    for origin in (read(file) or "" for file in source.glob(f"{_PACKAGES}/*.dist-info/direct_url.json")):
        if (url := re.search(r'"url": *"file://([^"]+)"', origin)) and not re.search(r'"editable": *true', origin):
            project = Path(unquote(url[1]))
            if project.is_relative_to(site.owners):
                _import_first(site, site.worktree / project.relative_to(site.owners))


def _import_first(site: Site, project: Path) -> None:
    if roots := [*map(str, import_roots(project)), *filter(None, site.variables.get("PYTHONPATH", "").split(":"))]:
        site.variables["PYTHONPATH"] = ":".join(dict.fromkeys(roots))


def _installed(environment: Path, settings: str) -> dict[str, str | None]:
    """Name an environment's modules and packages, each with its version if it has one."""
    folders = list(environment.glob(_PACKAGES))
    if re.search(r"(?i)include-system-site-packages *= *true", settings):
        base = (environment / "bin/python3").resolve().parent.parent
        folders += [*base.glob("lib/python3*/*-packages"), *base.glob("local/lib/python3*/*-packages")]
    names = sorted((path.name for folder in folders for path in folder.iterdir()), key=lambda name: "-" in name)
    return {normalized(found[1]): found[2] for found in map(_NAME_AND_VERSION.fullmatch, names) if found}


def _install_anew(site: Site) -> Path | None:
    """Have uv or Poetry make an environment, unless the owner has activated one of their own."""
    theirs, owners = site.readers("")
    installer = installer_of(theirs, None)
    if installer is Installer.PIP or not _program(site, installer):
        return None
    prefix = Path(_program(site, "python3") or "/bin/python3").parent.parent
    activated = (prefix / _SETTINGS).exists() or (prefix / "conda-meta").exists()
    if not (site.runs(installer) or (site.runs("pytest") and not activated)):
        return None
    if command := install_command(installer, site.tracked, theirs, owners, None):
        site.place([".venv"])
        site.install("", f"env -u VIRTUAL_ENV POETRY_VIRTUALENVS_CREATE=true {command}")
    return site.worktree / ".venv" if command else None


def _lay_over(site: Site, environment: Path | None) -> Path | None:
    python = str(environment / "bin/python") if environment else _program(site, "python3")
    overlay = site.worktree.parent / "python"
    return overlay if python and lay_over(python, overlay, site.worktree, site.checkouts, site.variables) else None


def _program(site: Site, name: str) -> str | None:
    return shutil.which(name, path=site.variables["PATH"])
