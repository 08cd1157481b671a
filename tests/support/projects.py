"""Projects with installed packages, which real package managers can set up without a network."""

import io
import json
import os
import subprocess
import tarfile
import zipfile

from remit.adapters.git.gates import WorktreeGates
from remit.domain.gates import Gate
from remit.domain.toolchains import evident_gate


def gate(repo, command=None, setup=None, target=None):
    """Run a gate, by default the evident one, on what a checkout has committed."""
    root = repo.root.parent / "shop"
    command = command or evident_gate(
        lambda name: (root / name).read_text() if (root / name).is_file() else None,
        lambda name: os.listdir(root / name) if (root / name).is_dir() else [],
    )
    (folder := root.parent / "home/gates").mkdir(parents=True, exist_ok=True)
    return WorktreeGates(folder).run(str(repo.root), "HEAD", Gate(command, setup, target=target))


def shell(repo, command):
    """Run a command as a developer would. With `CI` set, package managers refuse to change a lock file."""
    variables = {name: value for name, value in os.environ.items() if name != "CI"}
    done = subprocess.run(command, shell=True, cwd=repo.root, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def contents(folder):
    """Each file and link under a folder, with what it holds."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {path: path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes() for path in paths}


def tarball(folder, name, version):
    """An npm package that exports its version, and has a program of its name that runs `test.js`."""
    files = {
        "package.json": json.dumps({"name": name, "version": version, "bin": {name: "run.js"}}),
        "index.js": f"module.exports = '{version}'",
        "run.js": "#!/usr/bin/env node\nrequire(process.cwd() + '/test.js')",
    }
    with tarfile.open(folder / f"{name}-{version}.tgz", "w:gz") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))


def wheel(folder, name, version):
    """A Python package with one module, which holds its version."""
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": f"VERSION = {version}\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    with zipfile.ZipFile(file := folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in (
            files | {f"{info}/RECORD": "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])}
        ).items():
            archive.writestr(path, text)
    return f"{name} @ {file.as_uri()}"
