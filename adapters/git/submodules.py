"""Reading `.gitmodules`, and asking a submodule's repository, whose worktree may not be there."""

from remit.adapters.git import program as git


def declared(root: str, commit: str | None = None) -> dict[str, str]:
    """The name of each submodule, by its path: as a commit has them, or else as the worktree does."""
    source = ("--blob", f"{commit}:.gitmodules") if commit else ("--file", ".gitmodules")
    listed = git.run(root, "config", "-z", *source, "--get-regexp", r"\.path$", ok=(0, 1, 128)).stdout
    pairs = (entry.partition("\n") for entry in git.fields(listed))
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in pairs}


def ask(git_dir: str, *arguments: str) -> str | None:
    """As `lookup`, in the repository that has this git directory."""
    return git.lookup("/", f"--git-dir={git_dir}", "--work-tree=/", *arguments)


def has_commit(git_dir: str, commit: str) -> bool:
    return ask(git_dir, "cat-file", "-e", f"{commit}^{{commit}}") is not None
