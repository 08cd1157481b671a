"""Rules for pip, uv and Poetry."""

import re
import shlex
import tomllib
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import Any

from remit.domain.toolchains import ReadFile, made_by_uv
from remit.domain.values import Value

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_REQUIREMENTS_FILE = r"(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.txt"
_LOCKED = r'^name = "([^"]+)"\n(?:version = "([^"+]+))?'
_IN_SETUP = r"install_requires\s*=\s*(\[.*?\]\s*[,)]|.*?(?=^\S|\Z))"


class Installer(StrEnum):
    UV = "uv"
    POETRY = "poetry"
    PIP = "python3 -m pip"
    UV_PIP = "uv pip"


class _Kind(StrEnum):
    MAIN = "main"
    EXTRA = "extra"
    GROUP = "group"
    FILE = "file"


class _Declared(Value, frozen=True):
    lists: dict[tuple[_Kind, str], list[str]]
    """Each list of requirements, by its kind and name."""
    built: tuple[object, ...]
    """What else takes effect only when the project itself is installed again."""
    lock: str


def installer_of(read: ReadFile, pyvenv_cfg: str | None) -> Installer:
    """Name what manages an environment with these settings, or what would make one if there is none."""
    if read("uv.lock") is not None and (pyvenv_cfg is None or made_by_uv(pyvenv_cfg)):
        return Installer.UV
    if made_by_uv(pyvenv_cfg):
        return Installer.UV_PIP
    by_poetry = pyvenv_cfg is None or re.search(r"^virtualenv *=", pyvenv_cfg, re.M)
    return Installer.POETRY if read("poetry.lock") is not None and by_poetry else Installer.PIP


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def install_command(
    installer: Installer,
    paths: Collection[str],
    theirs: ReadFile,
    owners: ReadFile,
    installed: Mapping[str, str | None] | None,
) -> str | None:
    """Make the command that suits a copy of the owner's environment to a worktree, or None if it already does.

    `installed` has the owner's packages and their versions, and is None where there is no environment to copy.
    """
    try:
        wanted, before = (_declared(installer, paths, read) for read in (theirs, owners))
    except (tomllib.TOMLDecodeError, AttributeError, TypeError):  # The gate will say what is wrong with the file.
        return None
    used = [key for key in wanted.lists if _is_used(key, wanted, before, installed or {})]
    changed = any(wanted.lists[key] != before.lists.get(key, []) for key in used)
    same = not changed and (wanted.built, wanted.lock) == (before.built, before.lock)
    if installed is not None and same and not _is_behind(wanted, installed):
        return None
    # What the worktree no longer asks for has to go, or code that still imports it would pass.
    dropped = sorted((_all_names(before) - _all_names(wanted)).intersection(installed or ()))
    uninstall = (
        ["uv", "pip", "uninstall"] if installer.startswith("uv") else [*Installer.PIP.split(), "uninstall", "-y"]
    )
    steps = [[*uninstall, *dropped] if dropped else [], _install(installer, used, wanted, before)]
    return " && ".join(shlex.join(step) for step in steps if step) or None


def _install(installer: Installer, used: list[tuple[_Kind, str]], wanted: _Declared, before: _Declared) -> list[str]:
    extras, groups, files = ([name for of, name in used if of is kind] for kind in list(_Kind)[1:])
    if installer is Installer.UV:
        chosen = [*(f"--extra={name}" for name in extras), *(f"--group={name}" for name in groups)]
        return ["uv", "sync", "--inexact", *chosen]
    if installer is Installer.POETRY:
        chosen = [*(f"--extras={name}" for name in extras), *(f"--with={name}" for name in groups)]
        return ["poetry", "install", "--no-interaction", *chosen]
    named = [line for key in used if key[0] is not _Kind.FILE for line in wanted.lists[key]]
    named += [f"--requirement={file}" for file in files] + ["--editable=."] * (wanted.built != before.built)
    return [*installer.split(), "install", *named] if named else []


def _declared(installer: Installer, paths: Collection[str], read: ReadFile) -> _Declared:
    settings = tomllib.loads(read("pyproject.toml") or "")
    project, poetry = settings.get("project", {}), settings.get("tool", {}).get("poetry", {})
    tables: dict[_Kind, Mapping[str, Iterable[Any]]] = {
        _Kind.MAIN: {"": project.get("dependencies", ())},
        _Kind.EXTRA: project.get("optional-dependencies", {}),
        _Kind.GROUP: dict(settings.get("dependency-groups", {})),
    }
    built = [project.get("scripts"), project.get("entry-points"), poetry.get("scripts"), poetry.get("dependencies")]
    built += [re.findall(_IN_SETUP, read(name) or "", re.M | re.S) for name in ("setup.py", "setup.cfg")]
    if installer is Installer.POETRY:
        groups = {name: group.get("dependencies", ()) for name, group in poetry.get("group", {}).items()}
        tables[_Kind.GROUP] = {**tables[_Kind.GROUP], **groups}
        tables[_Kind.EXTRA] = {**tables[_Kind.EXTRA], **poetry.get("extras", {})}
    elif installer is not Installer.UV:
        files = (path for path in paths if re.fullmatch(_REQUIREMENTS_FILE, path))
        tables[_Kind.FILE] = {file: re.sub(r"(?m)(^|\s)#.*", "", read(file) or "").splitlines() for file in files}
    lists = {
        (kind, name): sorted(line.strip() for line in lines if isinstance(line, str) and line.strip())
        for kind, table in tables.items()
        for name, lines in table.items()
    }
    lock = read(f"{installer}.lock") if installer in (Installer.UV, Installer.POETRY) else None
    return _Declared(lists, tuple(built), lock or "")


def _is_used(key: tuple[_Kind, str], wanted: _Declared, before: _Declared, installed: Collection[str]) -> bool:
    """Whether the tests need a list: it is the main one, the owner has installed it, or nothing else brings pytest."""
    if key in ((_Kind.MAIN, ""), (_Kind.FILE, "requirements.txt")):
        return True
    if (had := _names(before.lists.get(key, ()))) and had.issubset(installed):
        return True
    first = next((other for other, lines in wanted.lists.items() if "pytest" in _names(lines)), None)
    return not installed and key == first


def _is_behind(wanted: _Declared, installed: Mapping[str, str | None]) -> bool:
    """Whether the owner lacks what their own checkout asks for, as when a change lands and nobody installs."""
    locked = {(normalized(name), version) for name, version in re.findall(_LOCKED, wanted.lock, re.M)}
    versioned = {name for name, version in locked if version}
    if any(version and name in versioned and (name, version) not in locked for name, version in installed.items()):
        return True
    main = [*wanted.lists[_Kind.MAIN, ""], *wanted.lists.get((_Kind.FILE, "requirements.txt"), ())]
    return not _names(main).issubset(installed)


def _all_names(declared: _Declared) -> set[str]:
    locked = {normalized(name) for name, _ in re.findall(_LOCKED, declared.lock, re.M)}
    return locked.union(*(_names(line.partition(";")[0] for line in lines) for lines in declared.lists.values()))


def _names(requirements: Iterable[str]) -> set[str]:
    """Name the packages that are required on every platform."""
    found = (re.match(r"[A-Za-z0-9][\w.-]*(?=$|[ \[(<>=!~@])", line) for line in requirements if ";" not in line)
    return {normalized(name[0]) for name in found if name}
