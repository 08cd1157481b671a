"""`cargo test`, on the module that holds a file's own tests, and on the targets that hold the others."""

import posixpath
import re
import tomllib
from collections.abc import Sequence

import msgspec

from remit.domain.narrow_tests.project import Project, ShellStep, split_at
from remit.domain.values import Value

_A_TEST = r"#\[(?:\w+::)?test\b"
_CONDITION = r"(?s)#!\[cfg\((.*?)\)\]"
_FEATURE = r'feature\s*=\s*"([\w-]+)"'
_NEEDS_RUSTFLAGS = r"\b(?!(?:all|any|test|unix|feature|target_\w+|panic)\b)[a-z_]+"


class _Target(Value, frozen=True, rename="kebab"):
    name: str = ""
    path: str | None = None
    required_features: tuple[str, ...] = ()
    autotests: bool = True


class _Manifest(Value, frozen=True):
    package: _Target | None = None
    lib: _Target | None = None
    bin: tuple[_Target, ...] = ()
    test: tuple[_Target, ...] = ()
    features: dict[str, object] = msgspec.field(default_factory=dict)


def steps_for(project: Project, files: Sequence[str]) -> list[ShellStep]:
    return [step for path in files if (step := _step(project, path))]


def _step(project: Project, path: str) -> ShellStep | None:
    if (crate := project.nearest(path, "Cargo.toml")) is None:
        return None
    try:
        manifest = msgspec.convert(tomllib.loads(project.text(crate, "Cargo.toml")), _Manifest)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError):
        return None
    text, inner = project.text("", path), path.removeprefix(f"{crate}/")
    conditions = re.sub(r"not\((?:[^()]|\([^()]*\))*\)", "", " ".join(re.findall(_CONDITION, text)))
    if manifest.package is None or re.search(_NEEDS_RUSTFLAGS, re.sub('"[^"]*"', "", conditions)):
        return None
    is_integration = inner.startswith("tests/")
    if not is_integration and not re.search(_A_TEST, text):
        return None
    target = _integration(project, crate, manifest, inner) if is_integration else _unit(project, crate, manifest, inner)
    # By convention `full` turns on all that a crate's tests need.
    needed = ["full"] if "full" in manifest.features else list(dict.fromkeys(re.findall(_FEATURE, conditions)))
    needed += (name for each in manifest.test if target and each.name in target for name in each.required_features)
    features = _gates_features(project, path) or (["--features", ",".join(needed)] if needed else [])
    return ShellStep(("cargo", "test", *features, *target), crate) if target else None


def _integration(project: Project, crate: str, manifest: _Manifest, path: str) -> list[str] | None:
    declared = {each.path or f"tests/{each.name}.rs": each.name for each in manifest.test}
    folder, name = posixpath.split(path.removesuffix(".rs"))
    is_automatic = manifest.package is not None and manifest.package.autotests
    if path in declared or (is_automatic and folder == "tests"):
        return ["--test", declared.get(path, name)]
    if is_automatic and folder.count("/") == 1:
        declared[f"{folder}/main.rs"] = posixpath.basename(folder)
    for root, target in declared.items():
        if root == path:
            return ["--test", target]
        if posixpath.dirname(root) == folder and re.search(rf"\bmod {re.escape(name)};", project.text(crate, root)):
            return ["--test", target, f"{name}::"]
    return None


def _unit(project: Project, crate: str, manifest: _Manifest, path: str) -> list[str] | None:
    """A module is named by its path from the folder of its crate's root file."""
    roots = {each.path: ["--bin", each.name] for each in manifest.bin if each.path}
    roots.setdefault("src/main.rs", ["--bins"])
    roots[(manifest.lib and manifest.lib.path) or "src/lib.rs"] = ["--lib"]
    if path in roots:
        return roots[path]
    for root, target in reversed(roots.items()):
        folder = posixpath.dirname(root)
        modules = path.removeprefix(f"{folder}/").removesuffix(".rs").removesuffix("/mod").split("/")
        if path.startswith(folder) and re.search(rf"\bmod {re.escape(modules[0])}\b", project.text(crate, root)):
            return [*target, f"{'::'.join(modules)}::"]
    return None


def _gates_features(project: Project, path: str) -> list[str]:
    found = (split_at(step, ("cargo",)) for step in project.steps_for(path))
    return ["--all-features"] if any(each and "--all-features" in each[1] for each in found) else []
