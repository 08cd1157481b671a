"""`go test`, on whole packages: a test that the agent adds is then run too."""

import posixpath
from collections.abc import Sequence

from remit.domain.narrow_tests.project import Project, ShellStep, split_at

MAX_PACKAGES = 3


def steps_for(project: Project, files: Sequence[str]) -> list[ShellStep]:
    module = project.nearest(files[0], "go.mod")
    folders = (posixpath.dirname(path) for path in files if project.nearest(path, "go.mod") == module)
    tested = [each for each in dict.fromkeys(folders) if any(name.endswith("_test.go") for name in project.names(each))]
    if module is None or not tested:
        return []
    program: list[str] | None = ["go", "test"]
    for step in project.steps_for(files[0]):
        if (found := split_at(step, ("go",), ("env",))) and found[1][:1] == ["test"]:
            options = project.options(step.folder, found[1][1:], without=("-run", "-coverprofile", "-covermode"))
            program = None if options is None else [*found[0], "test", *options]
            break
    packages = (posixpath.relpath(f"/{each}", f"/{module}") for each in tested[:MAX_PACKAGES])
    return (
        [ShellStep((*program, *(each if each == "." else f"./{each}" for each in packages)), module)] if program else []
    )
