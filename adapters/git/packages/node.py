"""A worktree's `node_modules`. Links will not do: a workspace's own packages would resolve to the owner's code."""

import os
from collections.abc import Iterator
from pathlib import Path
from posixpath import join, normpath

from remit.adapters.git.included import is_vacant
from remit.adapters.git.packages.site import Site, read
from remit.domain.packages import node
from remit.domain.toolchains import NODE_LOCKS, NodeManager, node_manager

_MODULES = "node_modules"
_BINARY_LOCK = "bun.lockb"
_PLUG_AND_PLAY = ".pnp.cjs"
# pnpm writes the checkout's path into these.
_WITH_PATHS = (".bin/*", ".pnpm/node_modules/.bin/*", ".modules.yaml", ".pnpm-workspace-state*.json")
_NESTED_SHIMS = (".pnpm/*/node_modules/*/node_modules/.bin/*", ".pnpm/*/node_modules/@*/*/node_modules/.bin/*")


def prepare(site: Site) -> None:
    for root, members in node.projects_in(site.tracked, site.readers("")[0]).items():
        if is_vacant(site.worktree, join(root, _MODULES)):
            _prepare_project(site, root, members)


def _prepare_project(site: Site, root: str, members: list[str]) -> None:
    (theirs, owners), tracked, folder = site.readers(root), site.tracked_in(root), site.owners / root
    manager = node_manager(owners, lambda name: os.listdir(folder / name) if (folder / name).is_dir() else ())
    site.copy_ignored(join(root, lock) for lock in NODE_LOCKS)
    installed = [member for member in members if (folder / member / _MODULES).is_dir()]
    changed = node.has_changed(members, tracked, theirs, owners)
    if (folder / _PLUG_AND_PLAY).exists() and _PLUG_AND_PLAY not in tracked:
        # Its map names the global cache by relative paths, so yarn has to write it anew, which takes no network.
        for part in ("cache", "unplugged"):
            site.copy_installed(join(root, ".yarn", part))
    elif installed:
        if not changed and _serves(site, root, members, manager):
            _copy(site, root, installed, manager)
            return
    else:  # Many a project has a `package.json` that its tests do not need.
        asks = any(manifest.required for member in members if (manifest := node.manifest_in(theirs, member)))
        settled = changed or not tracked.isdisjoint(NODE_LOCKS)
        if root or not (asks and settled and site.runs("node", "npx", *NodeManager)):
            return
    site.place(normpath(join(root, member, _MODULES)) for member in members)
    site.install(root, node.install_command(manager, tracked, theirs))


def _serves(site: Site, root: str, members: list[str], manager: NodeManager) -> bool:
    theirs, owners = site.readers(root)
    locks = (name for name, writer in NODE_LOCKS.items() if writer is manager and name != _BINARY_LOCK)
    lock = "".join(theirs(name) or "" for name in locks)
    for member in members:
        manifest = node.manifest_in(theirs, member)
        for name, spec in manifest.required.items() if manifest else ():
            if not node.serves(name, spec, next(_installed(site.owners, Path(root, member), name), None), lock):
                return False
    return not node.npm_is_behind(theirs, owners)


def _installed(checkout: Path, folder: Path, name: str) -> Iterator[node.Installed]:
    """Find a package as Node does, nearest first."""
    for above in (folder, *folder.parents):
        if (package := checkout / above / _MODULES / name).exists():
            linked = package.is_symlink() and _MODULES not in package.resolve().parts
            yield node.Installed(node.version_in(read(package / "package.json")), linked)


def _copy(site: Site, root: str, members: list[str], manager: NodeManager) -> None:
    for path in (normpath(join(root, member, _MODULES)) for member in members):
        if site.copy_installed(path) and manager is NodeManager.PNPM:
            site.redirect(
                file for files in (*_WITH_PATHS, *_NESTED_SHIMS) for file in (site.worktree / path).glob(files)
            )
    if manager is NodeManager.YARN:
        site.copy_ignored([join(root, ".yarn/install-state.gz")])
    if manager is NodeManager.PNPM:  # It goes by the dates of files, and would install again.
        site.variables["pnpm_config_verify_deps_before_run"] = "false"
