"""The large files that a landing needs. A commit holds only pointers to them, and Remit downloads none."""

import hashlib
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from remit.adapters.git import program as git
from remit.adapters.git.file_versions import contents, sizes
from remit.adapters.git.tree_changes import filtered_changes, index_of
from remit.domain.limits import MAX_NAMED_PATHS
from remit.domain.refusals import Code, Refusal

_MAX_POINTER_BYTES = 1024
_POINTER = re.compile(rb"version https://\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\n")


def copy(root: str, clone: str, commit: str, since: str | None) -> None:
    """Copy what another clone has of the objects that these commits brought, in every version, as a push needs."""
    source, store = _store(clone), _store(root)
    if source == store or not source.is_dir():
        return
    listing = ("rev-list", "--objects", "--no-object-names", commit, *([f"^{since}"] if since else []), "--")
    for name in _objects_named(root, git.text(root, *listing).split()).values():
        if (source / name).is_file() and not (store / name).is_file():
            (store / name).parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=store.parent) as folder:
                draft = Path(shutil.copy(source / name, folder))
                with draft.open("rb") as content:
                    if hashlib.file_digest(content, "sha256").hexdigest() == name.name:
                        draft.replace(store / name)


def require(root: str, old: str, onto: str, new: str, scratch_dir: Path) -> None:
    """Refuse unless the repository has each object that `new` brings: the candidate's, and the upstream's."""
    settings = git.lookup(root, "config", "--get-regexp", r"^(filter\.lfs\.(process|smudge)|lfs\.fetch(in|ex)clude)$")
    if not settings or "filter.lfs" not in settings:
        return
    # An owner who leaves some of them on the server needs only the candidate's, which may be nowhere else.
    since = onto if "--skip" in settings or "lfs.fetch" in settings else old
    with index_of(root, new, scratch_dir) as index:
        large = [change for change, name in filtered_changes(root, since, new, index).items() if name == "lfs"]
    store, names = _store(root), _objects_named(root, (change.new_id for change in large if change.new_id))
    if missing := [each.name for each in large if each.new_id in names and not (store / names[each.new_id]).is_file()]:
        message = f"{root} lacks the Git LFS content of {missing[0]}. Nothing was changed."
        next_move = "Get it with `git lfs fetch --all`, after `git lfs push` in the clone that made it. Then land."
        raise Refusal(Code.CONTENT_MISSING, message, next_move, paths=missing[:MAX_NAMED_PATHS])


def _store(repository: str) -> Path:
    common_dir = Path(git.common_dir(repository))
    return common_dir / (git.lookup(repository, "config", "--type=path", "lfs.storage") or "lfs") / "objects"


def _objects_named(root: str, ids: Iterable[str]) -> dict[str, Path]:
    """Of these git objects, the pointers, each with the place of its content in a store."""
    small = {blob: size for blob, size in sizes(root, map(str.encode, ids)).items() if size < _MAX_POINTER_BYTES}
    named = {blob: found[1].decode() for blob, text in contents(root, small).items() if (found := _POINTER.match(text))}
    return {blob.decode(): Path(oid[:2], oid[2:4], oid) for blob, oid in named.items()}
