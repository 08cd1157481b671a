"""Rules for npm, pnpm, yarn and bun."""

import posixpath
import re
from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from remit.domain.toolchains import NODE_LOCKS, NodeManager, ReadFile
from remit.domain.values import Value

_SETTINGS = ("pnpm-workspace.yaml", ".yarnrc.yml")
_PATCHES = ("patches/", ".yarn/patches/")
_LOCAL = ("file:", "link:", "portal:", "workspace:")
_ARCHIVES = (".tgz", ".tar.gz", ".tar")
# husky, lefthook and their like install git hooks, which all worktrees share with the owner's checkout.
_WITHOUT_GIT_HOOKS = "CI=true HUSKY=0 SKIP_INSTALL_SIMPLE_GIT_HOOKS=1"
# pnpm and bun would hard-link each file to a store that the owner's packages are linked to as well.
_INSTALL = {
    NodeManager.NPM: "npm install --prefer-offline --no-audit --no-fund",
    NodeManager.PNPM: "pnpm install --prefer-offline --package-import-method=clone-or-copy",
    NodeManager.YARN: "yarn install --prefer-offline",
    NodeManager.BUN: "bun install --backend=copyfile",
}


class Manifest(Value, frozen=True, rename="camel"):
    """The parts of a `package.json` that decide what is installed."""

    name: str = ""
    dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    dev_dependencies: dict[str, str] = msgspec.field(default_factory=dict)
    optional_dependencies: Any = None
    peer_dependencies: Any = None
    overrides: Any = None
    resolutions: Any = None
    workspaces: list[str] | dict[str, list[str]] | None = None
    pnpm: Any = None
    bin: Any = None

    @property
    def required(self) -> dict[str, str]:
        optional = self.optional_dependencies or ()
        return {
            name: spec for name, spec in (self.dependencies | self.dev_dependencies).items() if name not in optional
        }


class Installed(Value, frozen=True):
    """A package in the owner's `node_modules`."""

    version: str | None
    linked: bool
    """Whether it is a link to source, rather than a copy."""


class _Versioned(Value, frozen=True):
    version: str | None = None


class _NpmLock(Value, frozen=True):
    packages: dict[str, _Versioned] = msgspec.field(default_factory=dict)


def projects_in(paths: Collection[str], read: ReadFile) -> dict[str, list[str]]:
    """Group the folders that have a `package.json` under the one that installs them: a workspace's root, or itself."""
    manifests = (path for path in paths if posixpath.basename(path) == "package.json" and "node_modules/" not in path)
    projects: dict[str, list[str]] = {}
    patterns: dict[str, list[str]] = {}
    for folder in sorted(map(posixpath.dirname, manifests), key=len):
        above = [(root, folder[len(root) :].lstrip("/")) for root in patterns if f"{folder}/".startswith(_inside(root))]
        root, member = next((pair for pair in above if _is_member(pair[1], patterns[pair[0]])), (folder, "."))
        projects.setdefault(root, []).append(member)
        if root == folder and (declared := _workspace_patterns(read, folder)):
            patterns[root] = declared
    return projects


def manifest_in(read: ReadFile, folder: str) -> Manifest | None:
    try:
        return msgspec.json.decode(
            read(posixpath.normpath(posixpath.join(folder, "package.json"))) or "", type=Manifest
        )
    except msgspec.DecodeError:
        return None


def has_changed(members: Iterable[str], paths: Collection[str], theirs: ReadFile, owners: ReadFile) -> bool:
    """Whether a worktree asks for other packages than the owner's checkout. `paths` are the files that it tracks.

    A manifest that cannot be read asks for nothing: the gate will say what is wrong with it.
    """
    files = (path for path in paths if path in NODE_LOCKS or path in _SETTINGS or path.startswith(_PATCHES))
    if any(theirs(path) != owners(path) for path in files):
        return True
    manifests = ((member, manifest_in(theirs, member), manifest_in(owners, member)) for member in members)
    return any(new != old and bool(old or new.required or member != ".") for member, new, old in manifests if new)


def serves(name: str, spec: str, installed: Installed | None, lock: str) -> bool:
    """Whether what the owner has will do for a dependency. It falls behind when a change lands and nobody installs."""
    if installed is None:
        return False
    if spec.startswith(_LOCAL) and not spec.endswith(_ARCHIVES):
        return installed.linked  # A copy of the project's own package holds the owner's code.
    if installed.linked or not installed.version or name not in lock or "/" in spec or "#" in spec:
        return True
    # Every lock file has a package's version on the line of its name, or on one of the next two.
    return bool(re.search(rf"{re.escape(name)}[\"'@/:](?:.*\n){{0,2}}.*{re.escape(installed.version)}\b", lock))


def npm_is_behind(theirs: ReadFile, owners: ReadFile) -> bool:
    """Whether npm's own record of what it installed has any package at another version than the lock file."""
    try:
        texts = (theirs("package-lock.json"), owners("node_modules/.package-lock.json"))
        wanted, installed = (msgspec.json.decode(text or "", type=_NpmLock).packages for text in texts)
    except msgspec.DecodeError:
        return False
    return any(wanted.get(path, package) != package for path, package in installed.items() if "node_modules/" in path)


def version_in(package_json: str | None) -> str | None:
    try:
        return msgspec.json.decode(package_json or "", type=_Versioned).version
    except msgspec.DecodeError:
        return None


def install_command(manager: NodeManager, paths: Collection[str], read: ReadFile) -> str:
    """Make the command that installs a project's packages, exactly as locked if its lock file is tracked."""
    locked = any(lock in paths for lock, writer in NODE_LOCKS.items() if writer is manager)
    command = _INSTALL[manager]
    if manager is NodeManager.YARN and (read(".yarnrc.yml") is not None or "__metadata:" in (read("yarn.lock") or "")):
        command = f"YARN_NM_MODE=classic yarn install --{'' if locked else 'no-'}immutable"
    elif locked:
        command = command.replace("install", "ci") if manager is NodeManager.NPM else f"{command} --frozen-lockfile"
    elif manager is NodeManager.PNPM:
        command += " --no-frozen-lockfile"
    return f"{_WITHOUT_GIT_HOOKS} {command}"


def _inside(folder: str) -> str:
    return f"{folder}/" if folder else ""


def _workspace_patterns(read: ReadFile, folder: str) -> list[str]:
    if settings := read(posixpath.join(folder, "pnpm-workspace.yaml")):
        listed = re.search(r"^packages:(.*?)(?=^\w|\Z)", re.sub(r"#.*", "", settings), re.M | re.S)
        return re.findall(r"[!\w.*@][\w.*@/-]*", listed[1] if listed else "")
    declared = manifest.workspaces if (manifest := manifest_in(read, folder)) else None
    return (declared.get("packages") if isinstance(declared, dict) else declared) or []


def _is_member(folder: str, patterns: Iterable[str]) -> bool:
    """The last pattern that fits decides, and one that starts with `!` excludes."""
    member = False
    for pattern in patterns:
        glob = re.escape(posixpath.normpath(pattern.removeprefix("!")) + "/")
        if re.fullmatch(glob.replace(r"\*\*/", "(?:.+/)?").replace(r"\*", "[^/]*"), f"{folder}/"):
            member = not pattern.startswith("!")
    return member
